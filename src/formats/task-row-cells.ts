import { isSetupError } from "../core/errors.js";
import { isObject, own, preview } from "../core/json.js";
import { jsonIn, looksLikeJson, plainValue, refuse, Written } from "./task-cells.js";
import { type Column, columnNamed } from "./task-columns.js";
import type { ReadOptions, TaskRow } from "./task-file.js";
import { fill, type Values } from "./task-placeholders.js";
import type { TaskSheet } from "./task-sheet.js";

/** What all rows of a file share. */
export interface RowSource {
  sheet: TaskSheet;
  options: ReadOptions;
  hasPlaceholders: boolean;
}

/** The cells of one row, and what was wrong with them. */
export class RowCells implements Values {
  problems: TaskRow["problems"];

  constructor(
    readonly raw: Record<string, unknown>,
    readonly columns: Column[],
    readonly source: RowSource,
  ) {}

  names(): string[] {
    return this.columns.map(({ heading }) => heading);
  }

  get(name: string): unknown {
    const column = columnNamed(name, this.columns);
    if (column) return this.written(this.valueIn(column), column.heading) ?? null;
    return own(isObject(this.raw.data) ? this.raw.data : undefined, name);
  }

  /** Undefined for an empty cell. */
  valueIn({ name }: Column): unknown {
    const value = this.raw[name];
    return typeof value === "string" ? value.trim().normalize("NFC") || undefined : (value ?? undefined);
  }

  filled(value: unknown): unknown {
    return this.source.hasPlaceholders ? fill(value, this) : value;
  }

  /** In a table everything is text, whatever it stands for. */
  written(value: unknown, heading?: string): unknown {
    const { sheet, options } = this.source;
    if (sheet.format !== "table" || typeof value !== "string") return value;
    return new Written(value, sheet.isNumber?.(value) ? "." : options.decimal, heading);
  }

  /** Data is never refused: a spelling with two meanings stays text. */
  asData(value: unknown): unknown {
    if (this.source.sheet.format === "yaml" && typeof value === "object") return JSON.parse(JSON.stringify(value));
    if (!(value instanceof Written)) return value;
    try {
      return looksLikeJson(value.text) ? jsonIn(value.text) : plainValue(value);
    } catch {
      return value.text;
    }
  }

  note(error: unknown, heading: string | undefined): void {
    if (!isSetupError(error)) throw error;
    this.problems ??= [];
    for (const { place, message, remedy } of error.problems)
      this.problems.push({ heading: place ?? heading, message, remedy });
  }
}

export function structureIn(value: unknown): unknown {
  if (looksLikeJson(value)) return jsonIn(value);
  if (typeof value === "object" && !(value instanceof Written)) return value;
  const remedy = 'Write JSON; or, if the column means something else, map it to "data" in `columns`.';
  return refuse(`${preview(value, 40)} is neither a list nor an object.`, remedy);
}

export function objectIn(value: unknown): object {
  const given = structureIn(value);
  return isObject(given) ? given : refuse(`${preview(given, 40)} is not valid here.`, "Give an object.");
}
