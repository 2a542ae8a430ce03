// Every eval file imports the package, and few of them call these, so the store and the gate load on first use.
import type { Baseline } from "../core/baseline.js";
import type { Plan } from "../core/plan.js";
import type { RunResult } from "../core/result.js";
import type { Trial } from "../core/trial.js";
import type { VariantTable } from "../core/variants.js";
import type { CompareTrialsOptions, TrialComparison } from "../judges/options.js";
import type { Suite } from "../suites/suite.js";
import type { BaselineOptions, GateOptions, PlanOptions, RunOptions } from "./library-options.js";

/** Runs a fixed number of trials of each task, in this process. */
export async function run(suite: Suite, options: GateOptions = {}): Promise<RunResult> {
  return (await import("./library.js")).run(suite, options);
}

/** Runs as many trials as the verdict against the baseline needs. */
export async function gate(suite: Suite, options: GateOptions = {}): Promise<RunResult> {
  return (await import("./library.js")).gate(suite, options);
}

/** Runs the suite and freezes the result, which is plain JSON. */
export async function baseline(suite: Suite, options: BaselineOptions = {}): Promise<Baseline> {
  return (await import("./library.js")).baseline(suite, options);
}

/** Runs the suite's agent and all its variants, interleaved, and compares them. */
export async function runVariants(
  suite: Suite,
  options: Omit<RunOptions, "variant" | "tier"> = {},
): Promise<{ runs: RunResult[]; table: VariantTable }> {
  return (await import("./library.js")).runVariants(suite, options);
}

/** What a gate against this baseline can detect, and the trials, money and time to expect. It runs no trial. */
export async function plan(suite: Suite, options: PlanOptions): Promise<Plan> {
  return (await import("./library.js")).plan(suite, options);
}

/** The trials behind a result of `run()` or `gate()`, with their transcripts and grades. */
export async function trialsOf(
  result: Pick<RunResult, "id">,
  options: Pick<RunOptions, "store"> = {},
): Promise<Trial[]> {
  return (await import("./library.js")).trialsOf(result, options);
}

/** Asks a model, in both orders, which of two trials is better. Rejects with an InfraError if it gets no answer. */
export async function compareTrials(
  first: Pick<Trial, "transcript" | "reply">,
  second: Pick<Trial, "transcript" | "reply">,
  options: CompareTrialsOptions,
): Promise<TrialComparison> {
  return (await import("../suites/compare-trials.js")).compareTrials(first, second, options);
}
