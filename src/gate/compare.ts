import type { Policy } from "../core/policy.js";
import type { RunResult } from "../core/result.js";
import type { Run } from "../core/run.js";
import type { TrialSummary } from "../core/trial.js";
import { baselineOf } from "./baseline.js";
import { resultOf } from "./result.js";
import { isSequential } from "./task-trials.js";

export interface StoredRun {
  run: Run;
  trials: TrialSummary[];
}

/** Judges `candidate` with `base` as its baseline. A `policy` takes the place of both runs' own. */
export function compareRuns(base: StoredRun, candidate: StoredRun, policy?: Policy): { run: Run; result: RunResult } {
  const inForce = policy ?? candidate.run.policy;
  // The baseline holds what the rules in force need, and keeps its own policy to show a weakening.
  const baseline = { ...baselineOf({ ...base.run, policy: inForce }, base.trials), policy: policy ?? base.run.policy };
  const run = { ...asFixedSize(candidate.run), policy: inForce, baseline };
  return { run, result: resultOf(run, candidate.trials) };
}

/** A gate's trials were chosen for another baseline, and a nightly run that is compared on request may block. */
function asFixedSize(run: Run): Run {
  if (isSequential(run)) return { ...run, trialsPerTask: null };
  return run.tier === "nightly" ? { ...run, kind: run.kind === "gate" ? "run" : run.kind, tier: undefined } : run;
}
