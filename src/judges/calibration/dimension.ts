import type { DimensionAgreement } from "../../core/calibration.js";
import { agreementOf, FIGURES, type PairStratum } from "../../stats/agreement.js";
import { agreementIntervals } from "../../stats/agreement-intervals.js";
import { sumOf } from "../../stats/sums.js";
import { type DecidingFigure, shortfallOf } from "./bar.js";

/** Short enough to read in a diff, and alike on every machine. */
export function rounded(value: number, digits: number): number {
  return Number(value.toFixed(digits)) || 0;
}

/** `flaw` says why the sample cannot calibrate, whatever its figures. */
export function measureDimension(
  about: { name: string; decidedBy: DecidingFigure; unknown: number; flaw?: string },
  strata: PairStratum[],
): DimensionAgreement {
  const { name, decidedBy, unknown, flaw } = about;
  const n = sumOf(strata, ({ pairs }) => pairs.length);
  const figures = agreementOf(strata);
  const intervals = agreementIntervals(strata);
  for (const figure of FIGURES) {
    const [value, interval] = [figures[figure], intervals[figure]];
    if (value !== null) figures[figure] = rounded(value, 10);
    if (value === null || !interval) delete intervals[figure];
    else intervals[figure] = [rounded(interval[0], 4), rounded(interval[1], 4)];
  }
  const why = shortfallOf({ n, ...figures }, decidedBy) ?? flaw;
  return { name, n, unknown, decidedBy, ...figures, intervals, calibrated: why === undefined, why };
}

const DOUBTFUL = 0.6;

/** Notes on dimensions that clear the bar, but might by luck. */
export function doubtsAbout(dimensions: DimensionAgreement[]): string[] {
  return dimensions.flatMap(({ name, calibrated, decidedBy = "kappa", intervals }) => {
    const [low = 1] = intervals[decidedBy] ?? [];
    if (!calibrated || low >= DOUBTFUL) return [];
    return `"${name}" clears the bar, but its interval reaches down to ${low.toFixed(2)}. More labels would narrow it.`;
  });
}
