import { existsSync } from "node:fs";
import type { LabelSet } from "../core/labels.js";
import { formatLabelSet, readLabelSet } from "../formats/labels-format.js";
import { suiteFileOf } from "./calibration-file.js";
import { replaceFile } from "./replace-file.js";

export function labelsPathOf(baseDir: string, suiteName: string): string {
  return suiteFileOf(baseDir, suiteName, "labels.jsonl");
}

export async function readLabels(file: string): Promise<LabelSet> {
  return existsSync(file) ? readLabelSet(file) : { draws: [], labels: [] };
}

/** Reads the file anew, so that labels which came in meanwhile stay. */
export async function updateLabels(file: string, change: (set: LabelSet) => LabelSet): Promise<LabelSet> {
  const set = change(await readLabels(file));
  await replaceFile(file, formatLabelSet(set), "Make the folder writable.");
  return set;
}
