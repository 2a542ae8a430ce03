import { type ErrorRates, fixedStrength } from "./boundaries.js";
import type { TallyPair } from "./exact-test.js";
import { smallestWhere } from "./search.js";
import { meanOf } from "./sums.js";
import { fitSpread, type RateSpread, type TaskRate, taskRate, varianceAfterLoss } from "./task-rates.js";

/** The noise in a sum of differences between tasks' pass rates before and after. */
export interface Noise {
  /** The variance that the test for "no change" will find, when the fall is at the edge of blocking. */
  unchanged: number;
  /** The variance that counts against passing a real drop. */
  regressed: number;
}

export const NO_NOISE: Noise = { unchanged: 0, regressed: 0 };

export function addNoise(sum: Noise, part: Noise, times: number): Noise {
  return {
    unchanged: sum.unchanged + times * part.unchanged,
    regressed: sum.regressed + times * part.regressed,
  };
}

// Counts of rare failures are skewed. Taking the variance part of the way from the hypothesis to what is observed
// makes them nearly normal. The shares of the drop at which that happens:
const AT_EDGE = 0.6;
const AT_REGRESSED = 0.8;

/** The share of its passes that each task loses, if the mean falls by `drop`. */
export function lossOf(drop: number, { mean }: RateSpread): number {
  return Math.min(1, drop / mean);
}

export function regressedVariance(task: TaskRate, loss: number): number {
  return varianceAfterLoss(task, AT_REGRESSED * loss);
}

/** What one task adds to the noise, with this many new trials. */
export function noiseOf(task: TaskRate, trials: number, loss: number): Noise {
  const { variance, rate, trials: before } = task;
  const [all, step] = [before + trials, 1 / before + 1 / trials];
  const added = varianceAfterLoss(task, AT_EDGE * loss) - variance;
  return {
    unchanged: step * (variance + (added * (all + trials)) / (3 * all)) + (AT_EDGE * loss * rate) ** 2 / (all - 1),
    regressed: variance / before + regressedVariance(task, loss) / trials,
  };
}

/** How many standard errors lie between no change and a summed fall. An exact test gives away `halfStep`. */
export function strengthOf(fall: number, noise: Noise, halfStep = 0): number {
  return (AT_EDGE * fall - halfStep) / Math.sqrt(noise.unchanged) + ((1 - AT_EDGE) * fall) / Math.sqrt(noise.regressed);
}

/** The smallest drop for which `resolves`, rounded up to a tenth of a point; null if there is none. */
export function smallestDrop(resolves: (drop: number) => boolean): number | null {
  if (!resolves(1)) return null;
  return Math.min(1, Math.ceil(1000 * smallestWhere(resolves, 0, 1, 0.0003)) / 1000);
}

/** The smallest fall in mean pass rate that one exact test on trials like these finds with the given power. */
export function detectableDrop(pairs: readonly TallyPair[], rates: ErrorRates): number | null {
  // Both runs together tell how flaky the tasks are, even with one trial in each.
  const pooled = fitSpread(
    pairs.map(({ before, after }) => ({ passed: before.passed + after.passed, trials: before.trials + after.trials })),
  );
  const spread = { ...pooled, mean: fitSpread(pairs.map(({ before }) => before)).mean };
  const kinds = new Map<string, { task: TaskRate; trials: number; count: number }>();
  for (const { before, after } of pairs) {
    const key = `${before.passed}/${before.trials}/${after.trials}`;
    const kind = kinds.get(key) ?? { task: taskRate(before, spread), trials: after.trials, count: 0 };
    kinds.set(key, { ...kind, count: kind.count + 1 });
  }
  const halfStep = meanOf(pairs, ({ before, after }) => 1 / before.trials + 1 / after.trials) / 2;
  const needed = fixedStrength(rates);
  return smallestDrop((drop) => {
    let noise = NO_NOISE;
    for (const { task, trials, count } of kinds.values()) {
      noise = addNoise(noise, noiseOf(task, trials, lossOf(drop, spread)), count);
    }
    return strengthOf(drop * pairs.length, noise, halfStep) >= needed;
  });
}
