// Every eval file imports the package, and few of them call these, so the store and the gate load on first use.
import type { Baseline } from "../core/baseline.js";
import type { RunResult } from "../core/result.js";
import type { Trial } from "../core/trial.js";
import type { Suite } from "../suites/suite.js";
import type { GateOptions, RunOptions } from "./library.js";

export type { GateOptions, RunOptions };

/** Runs a fixed number of trials of each task, in this process. */
export async function run(suite: Suite, options: RunOptions = {}): Promise<RunResult> {
  return (await import("./library.js")).run(suite, options);
}

/** Runs as many trials as the verdict against the baseline needs. */
export async function gate(suite: Suite, options: GateOptions): Promise<RunResult> {
  return (await import("./library.js")).gate(suite, options);
}

/** Runs the suite and freezes the result, which is plain JSON. */
export async function baseline(suite: Suite, options: RunOptions = {}): Promise<Baseline> {
  return (await import("./library.js")).baseline(suite, options);
}

/** The trials behind a result of `run()` or `gate()`, with their transcripts and grades. */
export async function trialsOf(
  result: Pick<RunResult, "id">,
  options: Pick<RunOptions, "store"> = {},
): Promise<Trial[]> {
  return (await import("./library.js")).trialsOf(result, options);
}
