import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { exportHeader, exportLine } from "../../formats/export.js";
import { findRun } from "../find-run.js";
import type { StoreOptions } from "../options.js";
import type { StoredRun } from "../outcome.js";
import { writeOutput } from "../print.js";

export default async function exportRun(name: string, options: StoreOptions & { out?: string }): Promise<number> {
  const stored = await findRun(name, options);
  if (options.out) await writeExport(stored, options.out);
  else await pipeline(exportLines(stored), process.stdout, { end: false }).catch(unlessReaderLeft);
  return 0;
}

export function writeExport(stored: StoredRun, file: string): Promise<void> {
  writeOutput(file, "");
  return pipeline(exportLines(stored), createWriteStream(file));
}

async function* exportLines({ run, trials, store }: StoredRun): AsyncGenerator<string> {
  yield `${exportHeader(run, trials.length)}\n`;
  for await (const trial of store.trials(run.id)) yield `${exportLine(trial)}\n`;
}

function unlessReaderLeft(error: NodeJS.ErrnoException): void {
  if (error.code !== "EPIPE") throw error;
}
