import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { SetupError } from "../core/errors.js";
import { isObject, preview } from "../core/json.js";

/** The option `fixture`, which is a path from the eval file or a `file:` URL. */
export function fixturePath(fixture: unknown, baseDir: string, kind: "file" | "folder", example: string): string {
  const text = fixture instanceof URL ? fixture.href : fixture;
  if (typeof text === "string" && text.startsWith("file:")) return fileURLToPath(text);
  if (typeof text === "string" && text !== "" && !text.includes("://")) return resolve(baseDir, text);
  throw badOption("fixture", `It must name a ${kind}, but is ${preview(text)}.`, `Give the path of ${example}.`);
}

export function badOption(place: string, message: string, remedy: string): SetupError {
  return new SetupError({ place, message, remedy });
}

/** Values are never shown, since variables and headers hold secrets. */
export function checkedTexts(place: string, texts: unknown = {}): Record<string, string> {
  if (!isObject(texts)) throw badOption(place, "It is not an object.", "Give a text for each name.");
  const name = Object.keys(texts).find((key) => typeof texts[key] !== "string");
  if (name === undefined) return texts as Record<string, string>;
  throw badOption(`${place}.${name}`, "It is not text.", "If it comes from a variable, check that this is set.");
}
