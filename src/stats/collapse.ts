import type { TallyPair } from "./exact-test.js";
import type { Tally } from "./reliability.js";

/** A task that has collapsed either never passes or passes this often; the two are weighed as below. */
const RARE_PASS = 0.15;
const NEVER_WEIGHT = 0.6;

/** At most one failure in ten trials. */
export function isReliable({ passed, trials }: Tally): boolean {
  return trials - passed <= Math.floor(trials / 10);
}

/** A tally less the failures that were pooled into it since its last pass, which may be a collapse themselves. */
export function atLastPass({ passed, trials, failing = 0 }: Tally & { failing?: number }): Tally {
  return { passed, trials: trials - failing };
}

/**
 * How much likelier these results are if a reliable task collapsed than if it had one pass rate throughout, even
 * the rate that fits them best. For an unchanged task this ever reaches 1/x with a chance of at most x, however often
 * it is looked at (Ville's inequality).
 */
export function evidenceOfCollapse({ before: pooled, after }: TallyPair): number {
  const before = atLastPass(pooled);
  if (!isReliable(before)) return 0;
  let logBefore = -Math.log(Math.floor(before.trials / 10) + 1);
  for (let failure = 0; failure < before.trials - before.passed; failure++) {
    logBefore -= Math.log((before.trials - failure) / (failure + 1));
  }
  const ifCollapsed =
    (after.passed === 0 ? NEVER_WEIGHT : 0) + (1 - NEVER_WEIGHT) * Math.exp(logChance(after, RARE_PASS));
  const both = { passed: before.passed + after.passed, trials: before.trials + after.trials };
  return Math.exp(logBefore + Math.log(ifCollapsed) - logChance(both, both.passed / both.trials));
}

function logChance({ passed, trials }: Tally, rate: number): number {
  return (passed > 0 ? passed * Math.log(rate) : 0) + (passed < trials ? (trials - passed) * Math.log(1 - rate) : 0);
}
