import type { Tally } from "./reliability.js";
import { clamp, sumOf } from "./sums.js";

/** What a baseline says about one task's true pass rate. */
export interface TaskRate {
  /** The baseline's trials of the task. */
  trials: number;
  rate: number;
  /** Of one trial. */
  variance: number;
}

/** A beta distribution of pass rates across a suite's tasks. */
export interface RateSpread {
  mean: number;
  /** How many trials' worth of weight the mean has in the estimate of one task. */
  weight: number;
}

/** Fits the spread by moments. With one trial a task, it assumes the worst: that every task is flaky. */
export function fitSpread(tallies: readonly Tally[]): RateSpread {
  const perTask = sumOf(tallies, ({ trials }) => trials) / tallies.length;
  const passes = perTask * sumOf(tallies, ({ passed, trials }) => passed / trials);
  const mean = (passes + 0.5) / (perTask * tallies.length + 1);
  const repeated = tallies.filter(({ trials }) => trials > 1);
  const within = sumOf(repeated, ({ passed, trials }) => (passed * (trials - passed)) / (trials * (trials - 1)));
  const flakiness = clamp((within + 0.1) / (repeated.length * mean * (1 - mean) + 0.1), 0.1, 0.98);
  return { mean, weight: flakiness / (1 - flakiness) };
}

/** Shrinks a task's tally towards the suite, so that ten passes in ten are not taken for certainty. */
export function taskRate({ passed, trials }: Tally, { mean, weight }: RateSpread): TaskRate {
  const rate = (passed + weight * mean) / (trials + weight);
  return { trials, rate, variance: (rate * (1 - rate) * (trials + weight)) / (trials + weight + 1) };
}

/**
 * The variance of one trial once every task has lost this share of its passes, and never less than before.
 * Of the ways to lose a given number of points, this one adds the most noise, so a test is sized for it.
 */
export function varianceAfterLoss({ rate, variance }: TaskRate, loss: number): number {
  return Math.max(variance, (1 - loss) * (variance + loss * (rate - variance)));
}
