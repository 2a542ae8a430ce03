import type { DimensionAgreement } from "../../core/calibration.js";
import { agreementOf, FIGURES, type PairStratum } from "../../stats/agreement.js";
import { agreementIntervals } from "../../stats/agreement-intervals.js";
import { sumOf } from "../../stats/sums.js";
import { type DecidingFigure, shortfallOf } from "./bar.js";

/** Short enough to read in a diff, and alike on every machine. */
export function rounded(value: number, digits: number): number {
  return Number(value.toFixed(digits)) || 0;
}

/** `flaw` says why the sample cannot calibrate, whatever its figures. The interval must lie above `ruleOut`. */
export function measureDimension(
  about: { name: string; decidedBy: DecidingFigure; unknown: number; flaw?: string; ruleOut?: number },
  strata: PairStratum[],
): DimensionAgreement {
  const { name, decidedBy, unknown, flaw, ruleOut = -1 } = about;
  const n = sumOf(strata, ({ pairs }) => pairs.length);
  const figures = agreementOf(strata);
  const intervals = agreementIntervals(strata);
  for (const figure of FIGURES) {
    const [value, interval] = [figures[figure], intervals[figure]];
    if (value !== null) figures[figure] = rounded(value, 10);
    if (value === null || !interval) delete intervals[figure];
    else intervals[figure] = [rounded(interval[0], 4), rounded(interval[1], 4)];
  }
  const [low = 1] = intervals[decidedBy] ?? [];
  const doubt =
    low < ruleOut
      ? `The labels do not rule out a poor judge: the interval reaches down to ${low.toFixed(2)}. Label more with --count, or add trials of the rarer kind and use --repick.`
      : undefined;
  const why = shortfallOf({ n, ...figures }, decidedBy) ?? flaw ?? doubt;
  return { name, n, unknown, decidedBy, ...figures, intervals, calibrated: why === undefined, why };
}

const DOUBTFUL = 0.6;
const NOTABLE_LENIENCY = 0.1;

/** Notes on dimensions that clear the bar, but might by luck, or because r overlooks a steady offset. */
export function doubtsAbout(dimensions: DimensionAgreement[]): string[] {
  return dimensions.flatMap(({ name, calibrated, decidedBy = "kappa", intervals, leniency, truePositiveRate }) => {
    if (!calibrated) return [];
    const [low = 1] = intervals[decidedBy] ?? [];
    // Only scores from 0 to 1 have a true-positive rate.
    const offset = decidedBy === "pearson" && truePositiveRate !== null ? (leniency ?? 0) : 0;
    return [
      low < DOUBTFUL && `its interval reaches down to ${low.toFixed(2)}. More labels would narrow it.`,
      Math.abs(offset) >= NOTABLE_LENIENCY &&
        `it scores ${Math.abs(offset).toFixed(2)} ${offset > 0 ? "higher" : "lower"} than the labels on average, which r does not see.`,
    ].flatMap((doubt) => (doubt ? `"${name}" clears the bar, but ${doubt}` : []));
  });
}
