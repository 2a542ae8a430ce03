import { relative } from "node:path";
import { isSetupError, type Problem } from "../../core/errors.js";
import type { SuiteInfo } from "../../core/suite-info.js";
import type { Task } from "../../core/task.js";
import type { Host } from "../../runner/host.js";
import { fingerprint } from "../../suites/fingerprint.js";
import { prepareSuite } from "../../suites/prepare.js";
import type { PreparedSuite } from "../../suites/prepared.js";
import { suite as defineSuite } from "../../suites/suite.js";
import type { Place } from "./editor.js";

/** A hash of each field, by which an edit is verified. Tasks may hold functions, and cannot leave their process. */
export type Fields = Record<string, string>;

export interface SuiteDigest {
  info: SuiteInfo;
  /** The eval file's folder. */
  baseDir: string;
  tasks: (Place & { fields: Fields })[];
  columns?: unknown;
  /** What would be wrong with the suite if it also had the candidate. */
  problems: Problem[];
}

/** Loads the suite anew from its files. */
export type LoadDigest = (candidate?: Task) => Promise<SuiteDigest>;

export async function digestSuite({ suite }: Host, { candidate }: { candidate?: Task }): Promise<SuiteDigest> {
  return {
    info: suite.outline.info,
    baseDir: relative(".", suite.baseDir),
    tasks: Array.from(suite.tasks.values(), ({ task, line }, position) => ({
      id: task.id,
      position,
      line,
      fields: fieldsOf(task),
    })),
    problems: candidate ? await problemsWith(suite, candidate) : [],
  };
}

export function fieldsOf(task: Partial<Task>): Fields {
  const given = Object.entries(task).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([field, value]) => [field, fingerprint(value)]));
}

export function differingFields(a: Fields, b: Fields): string[] {
  return Object.keys({ ...a, ...b }).filter((field) => a[field] !== b[field]);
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
