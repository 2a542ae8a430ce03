import { SetupError } from "../../core/errors.js";
import { measurePairs } from "../../judges/calibration/measure-pairs.js";
import { oneLine } from "../../reports/text.js";
import type { CalibrateOptions } from "../calibrate/options.js";
import { present } from "../calibrate/present.js";

export default async function calibrate(names: string[], options: CalibrateOptions): Promise<number> {
  const { pairs: file, by, labels, labelledBy } = options;
  if (by !== undefined && file === undefined) throw misused("--by needs --pairs.");
  if (labelledBy !== undefined && labels === undefined) throw misused("--labelled-by needs --labels.");
  if (file === undefined) return (await import("../calibrate/judges.js")).calibrateJudges(names, options);

  if (names.length > 0) throw misused(`--pairs reads one file and no run, but "${names[0]}" was given too.`);
  const groups = await (await import("../../formats/pairs-table.js")).readPairs(file, by);
  return present([measurePairs(file, groups)], ({ line }) => `${oneLine(file, 200)}:${line}`, options, {});
}

function misused(message: string): SetupError {
  return new SetupError({ message, remedy: "See: npx trialgate calibrate --help" });
}
