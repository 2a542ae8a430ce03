import type { TallyPair } from "./exact-test.js";
import { skewedTail } from "./normal.js";
import type { Tally } from "./reliability.js";
import { meanOf, sumOf } from "./sums.js";

/** A summary of one task's values. */
export interface Moments {
  count: number;
  mean: number;
  /** The root of the mean squared distance from the mean. */
  deviation: number;
}

export interface MomentsPair {
  before: Moments;
  after: Moments;
}

/** Costs have a long tail, and so do the misses of a score. A summary does not keep its length, so this is assumed. */
const SKEW = 2;

export function momentsOf(values: readonly number[]): Moments {
  const mean = meanOf(values, (value) => value);
  return { count: values.length, mean, deviation: Math.sqrt(meanOf(values, (value) => (value - mean) ** 2)) };
}

export function momentsOfTally({ passed, trials }: Tally): Moments {
  return { count: trials, mean: passed / trials, deviation: Math.sqrt(passed * (trials - passed)) / trials };
}

/** For values that are all 0 or 1. */
export function tallyOfMoments({ count, mean }: Moments): Tally {
  return { passed: Math.round(count * mean), trials: count };
}

export function pool(a: Moments, b: Moments): Moments {
  const count = a.count + b.count;
  const mean = (a.count * a.mean + b.count * b.mean) / count;
  const squares = sumOf([a, b], (part) => part.count * (part.deviation ** 2 + (part.mean - mean) ** 2));
  return { count, mean, deviation: Math.sqrt(squares / count) };
}

/** The variance of one task's difference in means, if its values were dealt at random between the two runs. */
export function varianceOfChange({ before, after }: MomentsPair): number {
  const { count, deviation } = pool(before, after);
  return ((deviation ** 2 * count) / (count - 1)) * (1 / before.count + 1 / after.count);
}

/** The same for a difference in pass rates. */
export function varianceOfRateChange({ before, after }: TallyPair): number {
  return varianceOfChange({ before: momentsOfTally(before), after: momentsOfTally(after) });
}

/** The one-sided p-value, by the same dealing, for a rise (1) or a fall (-1) in the sum of the means. */
export function chanceOfShift(pairs: readonly MomentsPair[], direction: 1 | -1): number {
  const thirdCumulant = sumOf(pairs, ({ before, after }) => {
    const { count, mean } = pool(before, after);
    if (count < 3) return 0;
    const cubes = sumOf([before, after], (part) => {
      const offset = direction * (part.mean - mean);
      return part.count * (SKEW * part.deviation ** 3 + 3 * offset * part.deviation ** 2 + offset ** 3);
    });
    return (
      (cubes * count ** 2 * (before.count - after.count)) /
      ((before.count * after.count) ** 2 * (count - 1) * (count - 2))
    );
  });
  const shift = direction * sumOf(pairs, ({ before, after }) => after.mean - before.mean);
  return skewedTail(shift, sumOf(pairs, varianceOfChange), thirdCumulant);
}
