import { relative } from "node:path";
import { isSetupError, type Problem } from "../../core/errors.js";
import { copyAsJson } from "../../core/json.js";
import type { SuiteInfo } from "../../core/suite-info.js";
import type { Task } from "../../core/task.js";
import type { TaskMapping } from "../../formats/task-options.js";
import type { Host } from "../../runner/host.js";
import { fingerprint } from "../../suites/fingerprint.js";
import { prepareSuite } from "../../suites/prepare.js";
import type { PreparedSuite } from "../../suites/prepared.js";
import { suite as defineSuite } from "../../suites/suite.js";
import { taskFileOf } from "../../suites/task-rows.js";
import type { Place } from "./editor.js";

/** A hash of each field, by which an edit is verified. Tasks may hold functions, and cannot leave their process. */
export type Fields = Record<string, string>;

export interface SuiteDigest {
  info: SuiteInfo;
  /** The suite's `trials`. */
  trials: number;
  /** The eval file's folder. */
  baseDir: string;
  tasks: (Place & { fields: Fields })[];
  mapping: TaskMapping;
  /** What would be wrong with the suite if it also had the candidate. */
  problems: Problem[];
}

/** Loads the suite anew from its files. */
export type LoadDigest = (candidate?: Task) => Promise<SuiteDigest>;

export async function digestSuite({ suite }: Host, { candidate }: { candidate?: Task }): Promise<SuiteDigest> {
  return {
    info: suite.outline.info,
    trials: suite.outline.trials,
    baseDir: relative(".", suite.baseDir),
    tasks: Array.from(suite.tasks.values(), ({ task, line }, position) => ({
      id: task.id,
      position,
      line,
      fields: fieldsOf(task),
    })),
    mapping: copyAsJson(taskFileOf(suite) ?? {}) as TaskMapping,
    problems: candidate ? await problemsWith(suite, candidate) : [],
  };
}

/** Ways to write the same, such as `mustPass: false` and nothing, give the same. */
export function fieldsOf({ expect, ...rest }: Partial<Task>): Fields {
  const ofExpect = Object.entries(expect ?? {}).map(([key, value]) => [
    `expect.${key}`,
    key === "says" && value !== undefined ? [value].flat() : value,
  ]);
  const isGiven = ([field, value]: unknown[]): boolean =>
    value !== undefined && value !== false && value !== "" && !(field === "tags" && String(value) === "");
  const given = [...Object.entries(rest), ...ofExpect].filter(isGiven);
  return Object.fromEntries(given.map(([field, value]) => [field, fingerprint(value)]));
}

/** Those of the wanted fields that are missing or different. */
export function lackedBy(fields: Fields, wanted: Fields): string[] {
  return Object.keys(wanted).filter((field) => fields[field] !== wanted[field]);
}

async function problemsWith({ options, tasks, outline, baseDir }: PreparedSuite, candidate: Task): Promise<Problem[]> {
  const all = [...Array.from(tasks.values(), ({ task }) => task), candidate];
  try {
    const { fixture } = await prepareSuite({ ...defineSuite(outline.info.suite, { ...options, tasks: all }), baseDir });
    await fixture.dispose?.();
    return [];
  } catch (error) {
    if (isSetupError(error)) return error.problems;
    throw error;
  }
}
