import { join, resolve } from "node:path";
import type { Note } from "../core/result.js";
import type { PreparedSuite } from "../suites/prepared.js";
import type { Suite } from "../suites/suite.js";
import type { Lane } from "./lane.js";
import { Recordings, safeName } from "./recordings.js";
import type { RunSettings } from "./run-settings.js";
import { keepRecordingsIn, recordingsBeside, startRecording, withRecordings } from "./traffic.js";

export interface LibraryTraffic {
  settings: RunSettings;
  /** When recording, it gives the step that follows the last trial. */
  start(lanes: Lane[]): (() => Note[]) | undefined;
  close(): void;
}

/** How many runs in this process rely on each stand-in key. */
const borrowers = new Map<string, { count: number; key: string; before: string | undefined }>();

/** Finds the recordings of a suite that the library runs, and what they make of its settings. */
export function openRecordings(
  suite: Suite,
  prepared: PreparedSuite,
  given: RunSettings,
  folder?: string,
): LibraryTraffic {
  const recordings = folder === undefined ? usualRecordings(suite) : new Recordings(resolve(folder));
  keepRecordingsIn(prepared, recordings);
  const { settings, keys } = withRecordings(recordings, given);
  return {
    settings,
    start: (lanes) => (settings.record ? startRecording(recordings, lanes, prepared.outline.variants) : undefined),
    close: settings.replay ? borrow(keys) : () => {},
  };
}

/** The command line's, if the suite was made in an eval file. */
function usualRecordings({ name, baseDir, file = "" }: Suite): Recordings {
  return /\.eval\.\w+$/.test(file)
    ? recordingsBeside(file)
    : new Recordings(join(baseDir, `${safeName(name)}.recordings`));
}

/** Sets these variables until the last replay that runs at the same time is done. */
function borrow(keys: Record<string, string>): () => void {
  for (const [name, key] of Object.entries(keys)) {
    borrowers.set(name, { count: 0, key, before: process.env[name] });
    process.env[name] = key;
  }
  const held = [...borrowers];
  for (const [, loan] of held) loan.count += 1;
  return () => {
    for (const [name, loan] of held) {
      if (--loan.count > 0) continue;
      borrowers.delete(name);
      if (process.env[name] !== loan.key) continue;
      if (loan.before === undefined) delete process.env[name];
      else process.env[name] = loan.before;
    }
  };
}
