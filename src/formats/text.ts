import { isUtf8 } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { messageOf, SetupError } from "../core/errors.js";
import { parseJson } from "./json-text.js";

const MAX_MEGABYTES = 256;
/** The most that is held as one text: a whole file, or one line of a file that is streamed. */
export const MAX_TEXT_BYTES = MAX_MEGABYTES * 1024 * 1024;

/** Reads UTF-8, UTF-16 with a byte order mark, and Windows-1252. */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, isUtf8(bytes) ? "utf-8" : "windows-1252");
}

export async function readTextFile(file: string): Promise<string> {
  if ((await sizeOf(file)) > MAX_TEXT_BYTES) throw tooLarge(file);
  return decodeText(await readFile(file).catch((error) => Promise.reject(unreadable(file, error))));
}

export async function readJsonFile(file: string): Promise<unknown> {
  return parseJson(await readTextFile(file), file);
}

/** In bytes. Refuses a path that is not an ordinary file. */
export async function sizeOf(file: string): Promise<number> {
  const stats = await stat(file).catch((error) => Promise.reject(unreadable(file, error)));
  if (stats.isFile()) return stats.size;
  throw new SetupError(
    stats.isDirectory()
      ? { file, message: "This is a folder, not a file.", remedy: "Name a file inside it." }
      : { file, message: "This is a pipe or device, not a file.", remedy: "Save its content to a file and name that." },
  );
}

export function unreadable(file: string, error: unknown): SetupError {
  return new SetupError(
    (error as NodeJS.ErrnoException).code === "ENOENT"
      ? { file, message: "There is no such file.", remedy: "Check the path." }
      : { file, message: `The file cannot be read: ${messageOf(error)}`, remedy: "Check its path and permissions." },
  );
}

export function tooLarge(file: string, line?: number): SetupError {
  const message = `The ${line ? "line" : "file"} is larger than the limit of ${MAX_MEGABYTES} MB.`;
  return new SetupError({ file, line, message, remedy: "Split it into smaller files." });
}
