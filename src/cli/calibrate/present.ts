import type { Disagreement, Measurement } from "../../core/labels.js";
import { calibrationReport } from "../../reports/calibration.js";
import { print, printJson, terminalStyle } from "../print.js";
import type { CalibrateOptions } from "./options.js";

/** Prints the report, and gives the exit code. */
export function present(
  measurements: Measurement[],
  whereIs: (disagreement: Disagreement) => string,
  { json, disagreements }: CalibrateOptions,
  about: object,
): number {
  const calibrated = measurements.every((each) => each.calibrated);
  if (json) printJson({ calibrated, ...about, ...documentOf(measurements, whereIs) });
  else {
    const options = { ...terminalStyle(), disagreements, whereIs };
    print(measurements.map((each) => calibrationReport(each, options)).join("\n"));
  }
  return calibrated ? 0 : 1;
}

function documentOf(measurements: Measurement[], whereIs: (disagreement: Disagreement) => string): object {
  return {
    dimensions: measurements.flatMap(({ dimensions, calibration }) =>
      dimensions.map((dimension) => ({ ...dimension, grader: calibration?.judge })),
    ),
    judges: measurements.flatMap(({ calibrated, calibration }) => {
      if (!calibration) return [];
      const { judge, fingerprint, versions, labelledBy, sample } = calibration;
      return { name: judge, fingerprint, versions, labelledBy, calibrated, sample };
    }),
    notes: measurements.flatMap(({ notes, calibration }) =>
      notes.map((message) => ({ grader: calibration?.judge, message })),
    ),
    disagreements: measurements.flatMap(({ disagreements, calibration }) =>
      disagreements.map((each) => ({ grader: calibration?.judge, ...each, command: each.trial && whereIs(each) })),
    ),
  };
}
