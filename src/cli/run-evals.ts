import { existsSync } from "node:fs";
import { join } from "node:path";
import { isSetupError, type Problem, SetupError } from "../core/errors.js";
import type { Run } from "../core/run.js";
import type { Report } from "../reports/report.js";
import type { Lane } from "../runner/lane.js";
import { checkSelection, isSelected } from "../runner/new-run.js";
import type { Pool } from "../runner/pool.js";
import { lanesFor } from "../runner/resume.js";
import { openStore, storeLocation } from "../store/open.js";
import { loadSqlite } from "../store/sqlite.js";
import type { Store } from "../store/store.js";
import type { SuiteOutline } from "../suites/prepared.js";
import { findEvalFiles } from "./eval-files.js";
import { startPool } from "./loaded-eval.js";
import type { EvalOptions } from "./options.js";
import { conclude, type StoredRun, showReport, withRemarks } from "./outcome.js";
import { inform, makeFolder, writeOutput } from "./print.js";
import { interruption, runLanes } from "./run-lanes.js";
import { sendWorkerOutputTo } from "./workers.js";

/** What `run`, `baseline` and `gate` each do in their own way. */
export interface EvalCommand {
  /** May refuse the set of eval files. */
  checkFiles?(files: string[]): Promise<void>;
  /** The runs to make of one suite. It is asked of every suite before the first trial, so it may refuse for free. */
  plan(outline: SuiteOutline, file: string): Promise<Run[]>;
  /** Called as each run ends. */
  finish(ended: StoredRun): Promise<Report>;
  /** Called after the last. */
  conclude?(reports: Report[], store: Store): Promise<void>;
}

interface LoadedEval {
  file: string;
  runs: Run[];
  /** Kept for the first file only, so that many files do not mean many idle processes. */
  pool?: Pool;
}

/** Checks every eval file, then runs them one after another. Resolves to the exit code. */
export async function runEvals(paths: string[], given: EvalOptions, command: EvalCommand): Promise<number> {
  // In `--resume refunds.eval.ts` the value is a file, not a run.
  const resumesFile = typeof given.resume === "string" && existsSync(given.resume);
  const options = resumesFile || given.resume === "latest" ? { ...given, resume: true as const } : given;
  const files = await findEvalFiles(resumesFile ? [...paths, String(given.resume)] : paths);
  if (options.baseline && files.length > 1) {
    throw new SetupError({ message: "--baseline is for one suite, and there are several.", remedy: "Name one file." });
  }

  await command.checkFiles?.(files);
  sendWorkerOutputTo(inform);
  const evals = await loadAll(files, options, command);
  // Now, so that a path which cannot be written costs no trial, and no stale report outlives a crash.
  for (const file of [options.markdown, options.junit]) if (file !== undefined) writeOutput(file, "");
  if (options.export !== undefined) makeFolder(options.export);
  const store = await openStore(storeLocation(options.store));
  try {
    const work = [];
    for (const loaded of evals) work.push({ ...loaded, lanes: await lanesOf(loaded.runs, store, options) });
    // All headers first, so that after a kill --resume finds the suites that had not begun.
    // A suite's own agent goes in after its variants, so that it is the `latest`.
    for (const { run } of work.flatMap(({ lanes }) => lanes.toReversed())) await store.saveRun(run);

    const signal = interruption();
    const reports: Report[] = [];
    for (const { file, runs, pool, lanes } of work) {
      if (!signal.aborted) {
        const executor = pool ?? (await startPool(file, options.concurrency));
        await runLanes(lanes, runs[0]?.suite ?? file, { executor, store, signal }).finally(() => executor.close());
      }
      for (const { run, trials, remark } of lanes) {
        const ended = { run, trials: [...trials.values()], store };
        if (options.export)
          await (await import("./commands/export.js")).writeExport(ended, join(options.export, `${run.id}.jsonl`));
        const report = withRemarks(await command.finish(ended), {
          notes: remark ? [{ rule: "resumed", message: remark }] : [],
        });
        // The table of variants speaks for a challenger that has nothing to report.
        if (!run.challenger || lanes.length === 1 || report.result.verdict !== "pass") showReport(report, options);
        reports.push(report);
      }
    }
    if (signal.aborted) inform("Stopped. Every trial that had ended is stored; to go on, add --resume.");
    await command.conclude?.(reports, store);
    return await conclude(reports, options);
  } finally {
    await Promise.all([evals[0]?.pool?.close(), store.close()]);
  }
}

/** The suites that have a selected task. Throws one SetupError for all that is wrong in all files. */
async function loadAll(files: string[], options: EvalOptions, command: EvalCommand): Promise<LoadedEval[]> {
  const evals: LoadedEval[] = [];
  const outlines: SuiteOutline[] = [];
  const problems: Problem[] = [];
  for (const file of files) {
    try {
      const pool = await startPool(file, options.concurrency, loadSqlite);
      const { outline } = pool;
      const twin = outlines.find(({ info }) => info.suite === outline.info.suite);
      if (twin) {
        const message = `${twin.info.file} also has a suite named "${twin.info.suite}".`;
        problems.push({ file, message, remedy: "Rename one of them, since runs are kept by suite name." });
      }
      outlines.push(outline);
      if (outline.info.tasks.some((task) => isSelected(task, options))) {
        const runs = await command.plan(outline, file);
        for (const { variant } of runs) await pool.checkAgent(variant);
        evals.push({ file, runs, pool: evals.length === 0 ? pool : undefined });
      }
      if (evals[0]?.pool !== pool) await pool.close();
    } catch (error) {
      if (!isSetupError(error)) throw error;
      problems.push(...error.problems.map((problem) => ({ ...problem, file: problem.file ?? file })));
    }
  }
  if (problems.length > 0) throw new SetupError(problems);
  checkSelection(
    outlines.map(({ info }) => info),
    options,
  );
  for (const { info, warnings } of outlines)
    for (const warning of warnings) inform(`warning: ${info.file}: ${warning}`);
  return evals;
}

async function lanesOf(runs: Run[], store: Store, options: EvalOptions): Promise<Lane[]> {
  const lanes = await lanesFor(runs, store, options, options.resume);
  const isNew = lanes[0]?.run === runs[0];
  if (options.resume && isNew) inform(`There is no run of "${runs[0]?.suite}" to resume, so a new one starts.`);
  return lanes;
}
