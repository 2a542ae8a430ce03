import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Calibration } from "../core/calibration.js";

/** A file of the suite's own beside its eval file. What a file name cannot hold is percent-encoded. */
export function suiteFileOf(baseDir: string, suiteName: string, ending: string): string {
  const name = suiteName.replace(/[\p{Cc}%/\\:*?"<>|]/gu, (char) => `%${char.charCodeAt(0).toString(16)}`);
  return join(baseDir, `${name}.${ending}`);
}

export function calibrationPathOf(baseDir: string, suiteName: string): string {
  return suiteFileOf(baseDir, suiteName, "calibration.json");
}

/** The committed measurements of a suite's judges. */
export async function readCalibrations(baseDir: string, suiteName: string): Promise<Calibration[]> {
  const file = calibrationPathOf(baseDir, suiteName);
  if (!existsSync(file)) return [];
  const [{ readJsonFile }, { parseCalibrations }] = await Promise.all([
    import("../formats/text.js"),
    import("../formats/calibration-format.js"),
  ]);
  return parseCalibrations(await readJsonFile(file), file);
}

export async function writeCalibrations(file: string, calibrations: Calibration[]): Promise<void> {
  const [{ replaceFile }, { formatCalibrations }] = await Promise.all([
    import("./replace-file.js"),
    import("../formats/calibration-format.js"),
  ]);
  await replaceFile(file, formatCalibrations(calibrations), "Make the folder writable.");
}
