import { suggest } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { plainValue, refuse, Written } from "./task-cells.js";
import { PLACEHOLDER } from "./task-sheet.js";

/** The values of one row. */
export interface Values {
  names(): string[];
  /** Undefined if the row has no such column, and null if its cell is empty. */
  get(name: string): unknown;
}

const WHOLE = new RegExp(`^${PLACEHOLDER.source}$`, "u");

/** Fills in each placeholder, once: what comes from a cell is not searched again. */
export function fillText(text: string, values: Values): string {
  if (!text.includes("{{")) return text;
  return text.replace(PLACEHOLDER, (all, isEscaped, name) => {
    if (isEscaped) return all.slice(1);
    const value = valueFor(name, values);
    if (value instanceof Written) return String(plainValue(value));
    return typeof value === "object" ? JSON.stringify(value) : String(value);
  });
}

/** Fills every text inside a value. One that is nothing but a placeholder takes the type of its cell. */
export function fill(value: unknown, values: Values): unknown {
  if (typeof value === "string" || value instanceof Written) {
    const text = String(value);
    if (!text.includes("{{")) return value;
    const [, isEscaped, name] = WHOLE.exec(text) ?? [];
    return name && !isEscaped ? valueFor(name, values) : fillText(text, values);
  }
  if (Array.isArray(value)) return value.map((item) => fill(item, values));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, fill(part, values)]));
}

function valueFor(name: string, values: Values): unknown {
  const value = values.get(name);
  if (value === null) refuse(`{{${name}}} is empty in this row.`, "Fill in its cell.");
  if (value !== undefined) return value;
  const remedy = `${suggest(name, values.names())} For the braces themselves, write \\{{${name}}}.`;
  return refuse(`There is no column for {{${name}}}.`, remedy);
}
