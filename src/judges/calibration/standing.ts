import type { Calibration } from "../../core/calibration.js";
import type { Dimension, JudgeInfo } from "../../core/judge.js";
import { decidingFigureOf, shortfallOf } from "./bar.js";

/** Calibrated or not, by the figures of this very judge. */
export function standingOf(
  judge: Pick<JudgeInfo, "name" | "fingerprint" | "dimensions">,
  calibrations: Calibration[],
): Pick<JudgeInfo, "standing" | "why" | "calibration"> {
  const ofName = calibrations.filter((each) => each.judge === judge.name);
  const calibration = ofName.find(({ fingerprint }) => fingerprint === judge.fingerprint);
  if (!calibration) {
    const why =
      ofName.length > 0
        ? "Its model, rubric or settings have changed since it was calibrated."
        : "It has not been measured against labels.";
    return { standing: "uncalibrated", why };
  }
  const why = judge.dimensions.flatMap((dimension) => whyNot(dimension, calibration) ?? []).join(" ");
  return why ? { standing: "uncalibrated", why, calibration } : { standing: "calibrated", calibration };
}

function whyNot(dimension: Dimension, { dimensions }: Calibration): string | undefined {
  const measured = dimensions.find(({ name }) => name === dimension.name);
  const lead = `"${dimension.name}" is not calibrated.`;
  if (!measured) return `${lead} It has not been measured.`;
  // The stored `calibrated` can refuse a dimension, but only the figures can admit it.
  const why = shortfallOf(measured, decidingFigureOf(dimension)) ?? measured.why;
  return why === undefined && measured.calibrated ? undefined : `${lead} ${why ?? ""}`.trim();
}
