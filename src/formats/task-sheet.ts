import type { JsonObject } from "../core/json.js";

/** One row of a file, before it is understood. */
export interface TaskRecord {
  /** By column; or just the question. */
  cells: unknown;
  line?: number;
}

/** What the reader of any format gives. */
export interface TaskSheet {
  format: "json" | "yaml" | "table" | "list";
  records: TaskRecord[];
  /** The names of the `{{placeholders}}` anywhere in the file. */
  placeholders(): string[];
  /** A table's headings as they are written, by the names that its cells have. */
  header?: { line: number; headings: Record<string, string> };
  /** What stands beside the list in a JSON or YAML document. */
  settings?: JsonObject;
  /** In a workbook: whether this spelling comes from a cell that holds a number, and not a text. */
  isNumber?(text: string): boolean;
}

/** Where an object keeps its list of tasks. ai-agent-evals calls it `data`. */
export function listKeyOf(document: JsonObject): string | undefined {
  return ["tasks", "data", "tests", "questions"].find((key) => Array.isArray(document[key]));
}

/** A backslash before it keeps it as it is. */
export const PLACEHOLDER = /(\\?)\{\{\s*(?:item\.)?([\p{L}_][\p{L}\p{M}\p{N}_. -]{0,80}?)\s*\}\}/gu;

export function placeholdersIn(text: string): string[] {
  if (!text.includes("{{")) return [];
  return Array.from(text.matchAll(PLACEHOLDER), ([, , name]) => name as string);
}
