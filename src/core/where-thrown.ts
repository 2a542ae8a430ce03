import { dirname, isAbsolute, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf } from "./errors.js";

const OWN_FOLDER = dirname(fileURLToPath(import.meta.url));
const FRAME = /^\s+at (?:async )?(?:.*? \()?(.+):(\d+):\d+\)?$/gm;

/** The innermost place in the user's own code that an error passed through. */
export function whereThrown(error: unknown): { file: string; line: number } | undefined {
  for (const [, location = "", line] of String((error as Error | null | undefined)?.stack).matchAll(FRAME)) {
    const path = location.startsWith("file:") ? fileURLToPath(location) : location;
    const isUsers = isAbsolute(path) && !path.startsWith(OWN_FOLDER) && !path.includes("node_modules");
    if (isUsers) return { file: relative(".", path), line: Number(line) };
  }
  return undefined;
}

/** An error's message, followed by the place in the user's code if there is one. */
export function describeThrown(error: unknown): string {
  const place = whereThrown(error);
  return place ? `${messageOf(error)} (${place.file}:${place.line})` : messageOf(error);
}
