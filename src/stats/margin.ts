import type { ErrorRates } from "./boundaries.js";
import type { Tally } from "./reliability.js";
import { sumOf } from "./sums.js";
import { isFlaky } from "./task-rates.js";

/**
 * The error rates to design for, so that the promised ones hold. Power, and the boundaries of several looks, rest on
 * a normal curve and on variances from the baseline. Those are less sure with few flaky tasks, with few trials of
 * each, and far out in the tail.
 * The factors were set by simulation. A single look is an exact test, and needs no margin for false blocks.
 */
export function withMargin({ falseBlock, miss }: ErrorRates, baseline: Tally[], severalLooks: boolean): ErrorRates {
  const flaky = sumOf(baseline, (tally) => Number(isFlaky(tally)));
  const shortness =
    sumOf(baseline, ({ trials }) => Math.max(0, 1 / Math.max(3, trials) - 0.1)) / (baseline.length || 1);
  // In steps, so that suites which are nearly the same share one calibration.
  const stepped = (factor: number): number => Math.floor(50 * factor) / 50;
  return {
    falseBlock: severalLooks
      ? falseBlock * stepped(0.87 - (falseBlock < 0.03 ? 0.08 : 0) - 0.6 * shortness)
      : falseBlock,
    miss: miss * stepped(0.91 - 0.6 / Math.sqrt(Math.max(10, flaky)) - 0.8 * shortness),
  };
}
