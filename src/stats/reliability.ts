import { Z_95 } from "./normal.js";
import { meanOf, sumOf } from "./sums.js";

/** How many of one task's scored trials passed. */
export interface Tally {
  passed: number;
  trials: number;
}

export function rateOf({ passed, trials }: Tally): number {
  return passed / trials;
}

/** For k = 1 to `maxK`, the unbiased chance that k trials all pass: C(passed, k) / C(trials, k). */
export function passHatK({ passed, trials }: Tally, maxK: number): number[] {
  const chances: number[] = [];
  for (let drawn = 0; drawn < maxK; drawn++) {
    chances.push(((chances[drawn - 1] ?? 1) * Math.max(0, passed - drawn)) / (trials - drawn));
  }
  return chances;
}

/** For k = 1 to `maxK`, the unbiased chance that at least one of k trials passes. */
export function passAtK({ passed, trials }: Tally, maxK: number): number[] {
  return passHatK({ passed: trials - passed, trials }, maxK).map((allFail) => 1 - allFail);
}

/**
 * A 95% Wilson interval for the mean of one share a task. Trials of a task resemble each other, so the effective
 * sample lies between the number of tasks and `maxSample`, by how much the tasks differ. One imagined task of the
 * greatest spread is added, which keeps the width when all tasks agree.
 */
export function meanInterval(shares: readonly number[], maxSample: number): [low: number, high: number] {
  const mean = meanOf(shares, (share) => share);
  const spread = sumOf(shares, (share) => (share - mean) ** 2);
  const greatestSpread = shares.length * mean * (1 - mean);
  const sample = Math.min(maxSample, (shares.length * (greatestSpread + 1)) / (spread + 1));
  const pull = Z_95 ** 2 / sample;
  const centre = (mean + pull / 2) / (1 + pull);
  const margin = Math.sqrt(pull * (mean * (1 - mean) + pull / 4)) / (1 + pull);
  return [mean === 0 ? 0 : centre - margin, mean === 1 ? 1 : centre + margin];
}
