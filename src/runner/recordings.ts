import { hash } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { isFolder } from "../core/is-file.js";
import type { TrialKey } from "../core/trial.js";
import { decodeText } from "../formats/text.js";
import { restored, type ShortRequest, shortened } from "../models/traffic/deltas.js";
import type { Exchange, RecordedRequest } from "../models/traffic/exchange.js";
import { damaged, readChecked, writeWhole } from "./recording-files.js";

/** `variant` is missing for the suite's own agent. */
export interface RecordingKey extends TrialKey {
  variant?: string | undefined;
}

export interface TrialRecording extends RecordingKey {
  seed: number;
  /** The limit, in seconds, that the trial ran into. */
  timedOutAfter?: number | undefined;
  exchanges: Exchange[];
}

/** What must be known of a folder of recordings before the eval file is loaded. */
export interface RecordingsIndex {
  seed: number;
  trials: number;
  /** The variables that held the keys, by name. */
  keys: string[];
}

const INDEX = "index.json";
const FORMATS = { trial: "trialgate-recording", index: "trialgate-recordings" };
const TRIAL_FILE = /^[\w~-]+-\d+(?:@[\w~-]+)?\.json$/;

const body = { json: z.unknown().optional(), lines: z.array(z.string()).optional() };
const trialSchema = z.object({
  seed: z.int(),
  timedOutAfter: z.number().optional(),
  exchanges: z.array(
    z.object({
      request: z.object({
        method: z.string(),
        url: z.string(),
        ...body,
        like: z.int().optional(),
        append: z.object({}).catchall(z.array(z.unknown())).optional(),
      }),
      response: z
        .object({
          status: z.int().min(101).max(599).optional(),
          headers: z.object({}).catchall(z.string()).optional(),
          ...body,
          events: z.array(z.object({ data: z.string().optional() })).optional(),
          base64: z.string().optional(),
        })
        .optional(),
    }),
  ),
});
const indexSchema = z.object({ seed: z.int(), trials: z.int().min(1), keys: z.array(z.string().regex(/^[^=\0]+$/)) });

/** One suite's folder of recordings: a file for each trial, and an index. */
export class Recordings {
  constructor(readonly folder: string) {}

  fileOf({ task, index, variant }: RecordingKey): string {
    return join(this.folder, `${safeName(task)}-${index}${variant === undefined ? "" : `@${safeName(variant)}`}.json`);
  }

  trialFiles(): string[] {
    const names = isFolder(this.folder) ? readdirSync(this.folder) : [];
    return names.filter((name) => TRIAL_FILE.test(name)).map((name) => join(this.folder, name));
  }

  read(key: RecordingKey): TrialRecording | undefined {
    const file = this.fileOf(key);
    const stored = readChecked<TrialRecording>(file, FORMATS.trial, trialSchema);
    const requests: RecordedRequest[] = [];
    for (const exchange of stored?.exchanges ?? []) {
      const request = restored(exchange.request as ShortRequest, requests);
      if (!request) throw damaged(file, `Request ${requests.length} is \`like\` one that does not come before it.`);
      exchange.request = request;
      requests.push(request);
    }
    return stored;
  }

  write(recording: TrialRecording): void {
    const requests = recording.exchanges.map(({ request }) => request);
    const exchanges = recording.exchanges.map(({ response }, at) => ({ request: shortened(requests, at), response }));
    writeWhole(this.fileOf(recording), FORMATS.trial, { ...recording, exchanges });
  }

  readIndex(): RecordingsIndex | undefined {
    return readChecked(join(this.folder, INDEX), FORMATS.index, indexSchema);
  }

  writeIndex({ seed, trials, keys }: RecordingsIndex): void {
    writeWhole(join(this.folder, INDEX), FORMATS.index, { seed, trials, keys: [...new Set(keys)].sort() });
  }

  /** Leaves alone any file that is no recording, whatever its name. */
  removeAllBut(keys: RecordingKey[]): void {
    const wanted = new Set(keys.map((key) => this.fileOf(key)));
    for (const file of this.trialFiles()) {
      if (!wanted.has(file) && decodeText(readFileSync(file)).includes(`"${FORMATS.trial}"`)) rmSync(file);
    }
  }
}

/** A name that every file system takes, and tells from any other, also where letter case does not count. */
export function safeName(text: string): string {
  if (/^[a-z\d][a-z\d_-]{0,59}$/.test(text)) return text;
  const readable = text
    .toLowerCase()
    .replace(/[^a-z\d_]+/g, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 50);
  return `${readable || "_"}~${hash("sha256", JSON.stringify(text), "hex").slice(0, 10)}`;
}
