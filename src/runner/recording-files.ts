import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type * as z from "zod";
import { messageOf, SetupError } from "../core/errors.js";
import { formatPath, isObject } from "../core/json.js";
import { parseJson } from "../formats/json-text.js";
import { decodeText } from "../formats/text.js";

const MAX_MEGABYTES = 64;
const MAX_BYTES = MAX_MEGABYTES * 1024 * 1024;
const LINE_WIDTH = 100;

export function shownPath(path: string): string {
  return relative(".", path) || ".";
}

export function readChecked<T>(file: string, format: string, schema: z.ZodType): T | undefined {
  const size = statSync(file, { throwIfNoEntry: false })?.size;
  if (size === undefined) return undefined;
  if (size > MAX_BYTES) throw tooLarge(file);
  let value: unknown;
  try {
    value = parseJson(decodeText(readFileSync(file)), shownPath(file));
  } catch (error) {
    const [problem] = (error as Partial<SetupError>).problems ?? [];
    throw damaged(file, problem?.message ?? messageOf(error), problem?.line);
  }
  if (!isObject(value) || value.format !== format) throw damaged(file, "This is not one of Trialgate's recordings.");
  if (value.version !== 1) {
    throw new SetupError({
      file: shownPath(file),
      message: `This recording is of version ${value.version}, which this release cannot read.`,
      remedy: "Upgrade Trialgate.",
    });
  }
  const [issue] = schema.safeParse(value).error?.issues ?? [];
  if (issue) throw damaged(file, `${formatPath(issue.path as string[])} is wrong: ${issue.message}.`);
  return value as T;
}

/** In one step, so that a kill never leaves half a file. */
export function writeWhole(file: string, format: string, content: object): void {
  const text = `${layout(JSON.parse(JSON.stringify({ format, version: 1, ...content })), "")}\n`;
  if (Buffer.byteLength(text) > MAX_BYTES) throw tooLarge(file);
  const draft = join(dirname(file), `.${basename(file)}.${randomBytes(4).toString("hex")}.tmp`);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(draft, text);
    renameSync(draft, file);
  } catch (error) {
    const message = `It cannot be written: ${messageOf(error)}`;
    throw new SetupError({ file: shownPath(file), message, remedy: "Make the folder writable." });
  }
}

/** Indented JSON, with short values and each event of a stream on one line. */
function layout(value: unknown, indent: string, name?: string): string {
  const line = JSON.stringify(value);
  if (typeof value !== "object" || value === null || (indent && line.length <= LINE_WIDTH)) return line;
  const inner = `${indent}  `;
  const parts = Array.isArray(value)
    ? value.map((item) => (name === "events" ? JSON.stringify(item) : layout(item, inner)))
    : Object.entries(value).map(([key, field]) => `${JSON.stringify(key)}: ${layout(field, inner, key)}`);
  return `${line[0]}\n${inner}${parts.join(`,\n${inner}`)}\n${indent}${line.at(-1)}`;
}

export function damaged(file: string, message: string, line?: number): SetupError {
  return new SetupError({
    file: shownPath(file),
    line,
    message,
    remedy: "Restore the file, or record it again with --record.",
  });
}

function tooLarge(file: string): SetupError {
  return new SetupError({
    file: shownPath(file),
    message: `One trial's recording may hold at most ${MAX_MEGABYTES} MB.`,
    remedy: "List the host that sends so much in the suite's replay.live, or give the task less to fetch.",
  });
}
