import { hash } from "node:crypto";
import jsTokens from "js-tokens";
import { isObject } from "../core/json.js";

/** A short hash of any value. Key order does not count, and a function counts by its settings or its source. */
export function fingerprint(value: unknown, leftOut: readonly string[] = []): string {
  return hash("sha256", canonical(value, leftOut), "hex").slice(0, 12);
}

/** Baselines store hashes of this text, so it must never change. Strings carry their length in place of escapes. */
function canonical(value: unknown, leftOut?: readonly string[]): string {
  if (typeof value === "string") return `${value.length}"${value}`;
  if (typeof value === "function") {
    const hasSettings = "settings" in value && value.settings !== undefined;
    return `f${canonical(hasSettings ? value.settings : canonicalSource(value))}`;
  }
  if (Array.isArray(value)) return `[${value.map((item) => canonical(item))}]`;
  if (value instanceof Map || value instanceof Set) return canonical([...value]);
  if (value instanceof Date) return canonical(value.toJSON());
  if (!isObject(value) || value instanceof RegExp || value instanceof URL) return String(value);
  let text = "{";
  for (const key of Object.keys(value).sort()) {
    if (value[key] !== undefined && !leftOut?.includes(key)) text += `${key.length}"${key}${canonical(value[key])},`;
  }
  return `${text}}`;
}

const sources = new Map<string, string>();

/** The same function reads differently after each formatter, compiler and test runner; this is what they all keep. */
function canonicalSource(fn: object): string {
  const source = String(fn);
  let result = sources.get(source);
  if (result === undefined) {
    const tokens = [...jsTokens(source.replace(/\(0, ?__vi\w+__\.(\w+)\)|__vi\w+__\./g, "$1"))];
    result = tokens
      .map((token, at) => canonicalToken(token, tokens[at - 1]?.value === "."))
      .join("")
      .replace(/,(?=[)\]}])/g, "")
      .replace(/\((\w+ )\)=>/g, "$1=>")
      // Bundlers spell out `{ after }` as `{ after: after2 }` when they rename.
      .replace(/\b(\w+) :\1 /g, "$1 ");
    sources.set(source, result);
  }
  return result;
}

function canonicalToken({ type, value }: { type: string; value: string }, isProperty: boolean): string {
  if (type === "IdentifierName") return `${isProperty ? value : value.replace(/(?<=[a-z])[2-9]$/i, "")} `;
  if (type === "StringLiteral") return `"${value.slice(1, -1)}"`;
  if (type === "NumericLiteral") return String(Number(value.replaceAll("_", "")));
  return /Comment|WhiteSpace|LineTerminator/.test(type) || value === ";" ? "" : value;
}
