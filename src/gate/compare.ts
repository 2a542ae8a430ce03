import type { Policy } from "../core/policy.js";
import type { RunResult } from "../core/result.js";
import type { Run } from "../core/run.js";
import type { TrialSummary } from "../core/trial.js";
import { baselineOf } from "./baseline.js";
import { resultOf } from "./result.js";

export interface StoredRun {
  run: Run;
  trials: TrialSummary[];
}

/** Judges `candidate` with `base` as its baseline. A `policy` takes the place of both runs' own. */
export function compareRuns(base: StoredRun, candidate: StoredRun, policy?: Policy): { run: Run; result: RunResult } {
  const baseline = baselineOf({ ...base.run, policy: policy ?? base.run.policy }, base.trials);
  const run = { ...candidate.run, policy: policy ?? candidate.run.policy, baseline };
  return { run, result: resultOf(run, candidate.trials) };
}
