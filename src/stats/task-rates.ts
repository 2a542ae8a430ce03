import { rateOf, type Tally } from "./reliability.js";
import { clamp, meanOf, sumOf } from "./sums.js";

/** What a baseline says about one task's true pass rate. */
export interface TaskRate extends Tally {
  rate: number;
  /** Of one trial. */
  variance: number;
}

/** A beta distribution of pass rates across a suite's tasks, with corrections where the baseline departs from it. */
export interface RateSpread {
  mean: number;
  /** How many trials' worth of weight the mean has in the estimate of one task. */
  weight: number;
  /** Factors on the chance that a task which always passed fails, and that one which never did passes. */
  slips: { always: number; never: number };
}

/** Added to the counts of tasks that slipped once, seen and expected, so that a few say little. */
const SLIP_PRIOR = 2;

/** Fits the spread by moments. With one trial a task, it assumes the worst: that every task is flaky. */
export function fitSpread(tallies: readonly Tally[]): RateSpread {
  const total = sumOf(tallies, ({ trials }) => trials);
  const mean = (total * meanOf(tallies, rateOf) + 0.5) / (total + 1);
  const repeated = tallies.filter(({ trials }) => trials > 1);
  const within = sumOf(repeated, ({ passed, trials }) => (passed * (trials - passed)) / (trials * (trials - 1)));
  const flakiness = clamp((within + 0.1) / (repeated.length * mean * (1 - mean) + 0.1), 0.1, 0.98);
  const weight = flakiness / (1 - flakiness);
  const slips = {
    always: slipsOf(tallies, ({ passed, trials }) => trials - passed, 1 - mean, weight),
    never: slipsOf(tallies, ({ passed }) => passed, mean, weight),
  };
  return { mean, weight, slips };
}

export function isFlaky({ passed, trials }: Tally): boolean {
  return passed > 0 && passed < trials;
}

/** As in Good-Turing estimation: the tasks that slipped once tell how often those that never did will slip. */
function slipsOf(tallies: readonly Tally[], slips: (tally: Tally) => number, share: number, weight: number): number {
  let [once, expected] = [SLIP_PRIOR, SLIP_PRIOR];
  for (const tally of tallies) {
    if (tally.trials < 3) continue;
    if (slips(tally) === 1) once++;
    if (slips(tally) === 0) expected += (tally.trials * weight * share) / (weight * (1 - share) + tally.trials - 1);
  }
  return Math.max(0.5, once / expected);
}

/** Shrinks a task's tally towards the suite, so that ten passes in ten are not taken for certainty. */
export function taskRate({ passed, trials }: Tally, { mean, weight, slips }: RateSpread): TaskRate {
  const shrunk = (passes: number): number => (passes + weight * mean) / (trials + weight);
  let rate = shrunk(passed);
  if (passed === 0) rate = Math.min(shrunk(1), rate * slips.never);
  if (passed === trials) rate = Math.max(shrunk(trials - 1), 1 - (1 - rate) * slips.always);
  const variance = (rate * (1 - rate) * (trials + weight)) / (trials + weight + 1);
  return { passed, trials, rate, variance };
}

/**
 * The variance of one trial once every task has lost this share of its passes, and never less than before.
 * Of the ways to lose a given number of points, this one adds the most noise, so a test is sized for it.
 */
export function varianceAfterLoss({ rate, variance }: TaskRate, loss: number): number {
  return Math.max(variance, (1 - loss) * (variance + loss * (rate - variance)));
}
