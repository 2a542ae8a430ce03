import { copyFileSync, mkdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { exportsIn, type KeptRun, prune } from "../../ci/kept-runs.js";
import { isSetupError, SetupError } from "../../core/errors.js";
import type { Run, RunKind } from "../../core/run.js";
import { readExport } from "../../formats/export-reader.js";
import type { Store } from "../../store/store.js";
import { importFile } from "../import-file.js";
import { inform } from "../print.js";

/**
 * Puts the runs that earlier jobs kept into the store, and drops any that is damaged. It takes only one kind of run,
 * because the baselines' cache may be open to every branch, and a plain run from it could be added to a baseline.
 */
export async function restoreRuns(folder: string, kind: RunKind, store: Store): Promise<KeptRun[]> {
  const kept: KeptRun[] = [];
  for (const file of exportsIn(folder).sort()) {
    try {
      if ((await readExport(file))?.run.kind !== kind) {
        throw new SetupError({
          file,
          message: `It is no export of "trialgate ${kind}".`,
          remedy: "Put no other files here.",
        });
      }
      kept.push({ file, run: (await importFile(file, store)).run });
    } catch (error) {
      if (!isSetupError(error)) throw error;
      inform(`warning: A kept run is dropped. ${error.message}`);
      rmSync(file);
    }
  }
  if (kept.length > 0) inform(`Runs restored from ${folder}: ${kept.length}.`);
  return kept;
}

/** Adds this job's runs, whose exports are in `from`, to those that were restored from `folder`. */
export function keepRuns(runs: Run[], from: string, folder: string, restored: KeptRun[], keep: number): Promise<void> {
  mkdirSync(folder, { recursive: true });
  const added = runs.map((run) => ({ run, file: join(folder, `${run.id}.jsonl`) }));
  for (const { file } of added) copyFileSync(join(from, basename(file)), file);
  return prune([...restored, ...added], keep);
}
