import { readFileSync } from "node:fs";
import type { CheckFinding } from "../../core/check.js";
import type { Grade } from "../../core/grade.js";
import type { PreparedSuite } from "../../suites/prepared.js";
import { withoutPrivateData } from "../lint/words.js";

export const fault = (rule: string, message: string): CheckFinding => ({ rule, level: "fault", message });
export const advice = (rule: string, message: string): CheckFinding => ({ rule, level: "advice", message });

export function quoted(names: Iterable<string>): string {
  return Array.from(names, (name) => `"${name}"`).join(", ");
}

/** Anyone's text, closed so that another sentence can follow. */
export function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

export function graderBreaks({ reason = "" }: Grade, on: string): string {
  return `On ${on}: ${sentence(reason)} Make it return a grade whatever the agent does.`;
}

/** Gives a finding about a task the file and line of that task. */
export function placer({ outline: { info }, tasks }: PreparedSuite): (finding: CheckFinding) => CheckFinding {
  const inline = info.file && !info.taskFile ? linesOfIds(readFileSync(info.file, "utf8")) : undefined;
  const home = info.taskFile ?? info.file;
  return (finding) => {
    const { task, file = home, line } = finding;
    if (task === undefined || file !== home) return finding;
    return { ...finding, file, line: line ?? tasks.get(task)?.line ?? inline?.get(task) };
  };
}

/** A report goes to CI logs, and quotes ids, arguments and what tools said. */
export function masked({ task, message, ...rest }: CheckFinding): CheckFinding {
  return {
    ...rest,
    ...(task !== undefined && { task: withoutPrivateData(task) }),
    message: withoutPrivateData(message),
  };
}

/** Later ones win, since a start state with ids of its own tends to precede the tasks. */
function linesOfIds(source: string): Map<string | undefined, number> {
  const lines = new Map<string | undefined, number>();
  for (const [at, text] of source.split("\n").entries()) {
    for (const [, , id] of text.matchAll(/\bid["']?\s*:\s*(["'`])(.*?)\1/g)) lines.set(id, at + 1);
  }
  return lines;
}
