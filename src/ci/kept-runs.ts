import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../core/groups.js";
import type { Run } from "../core/run.js";
import { baselinePathOf, readBaseline } from "../suites/baseline-file.js";

/** An exported run in the folder that a CI cache carries from job to job. */
export interface KeptRun {
  file: string;
  run: Run;
}

export function exportsIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => name.endsWith(".jsonl")).map((name) => join(folder, name));
}

/**
 * Deletes all but `keep` runs of each suite and variant, and every run of a suite that is gone.
 * The baseline runs that the baseline names stay first, since reports take passing trials from them; then the newest.
 */
export async function prune(kept: KeptRun[], keep: number): Promise<void> {
  for (const group of groupBy(kept, ({ run }) => JSON.stringify([run.suite, run.variant])).values()) {
    const newestFirst = group.toSorted((a, b) => b.run.createdAt.localeCompare(a.run.createdAt));
    const evalFile = newestFirst[0]?.run.file ?? "";
    const baseline = await readBaseline(baselinePathOf(evalFile)).catch(() => undefined);
    const rank = ({ run }: KeptRun): number => (run.kind === "baseline" && baseline?.runs.includes(run.id) ? 0 : 1);
    const surplus = newestFirst.sort((a, b) => rank(a) - rank(b)).slice(existsSync(evalFile) ? keep : 0);
    for (const { file } of surplus) rmSync(file);
  }
}
