import { git } from "../../ci/git.js";
import type { Baseline } from "../../core/baseline.js";
import { isSetupError } from "../../core/errors.js";
import { weakenings } from "../../gate/changes.js";
import { checkRefresh } from "../../gate/refresh.js";
import type { Annotation } from "../../reports/annotations.js";
import { baselineAtRef } from "../baseline-at-ref.js";
import { baselineOnDisk } from "../find-baseline.js";

/** Deleting or lowering a baseline file does not help a pull request, but would set the standard for every later one. */
export async function baselineEdits(base: string): Promise<Annotation[]> {
  const touched = git(["diff", "--name-only", "-z", "--relative", "--no-renames", base, "--", "*.baseline.json"]);
  const edits: Annotation[] = [];
  for (const file of touched.split("\0").filter(Boolean)) {
    const before = committedBaseline(base, file);
    if (!before) continue;
    const after = await baselineOnDisk(file);
    const messages = after
      ? loweringsOf(file, before, after)
      : [`${file} was removed, so the suite "${before.suite}" would no longer be held to it.`];
    for (const message of messages) edits.push({ level: "error", title: `${before.suite} (weakened)`, message, file });
  }
  return edits;
}

function loweringsOf(file: string, before: Baseline, after: Baseline): string[] {
  const tasks = Object.entries(after.tasks).map(([id, task]) => ({ ...task, id }));
  return [
    ...checkRefresh(before, after).findings.map(({ message }) => `${file} was lowered. ${message}`),
    ...weakenings(before, { ...after, tasks }).map((change) => `${file} asks less than it did: ${change}.`),
  ];
}

/** Undefined for a file that is new, or is another tool's. */
function committedBaseline(commit: string, file: string): Baseline | undefined {
  try {
    return baselineAtRef(commit, file);
  } catch (error) {
    if (isSetupError(error)) return undefined;
    throw error;
  }
}
