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
  /** In YAML: whether a value is used again elsewhere. */
  hasAliases?: boolean;
  /** What the file holds and is not read. */
  warnings?: string[];
  /** In a workbook: whether this spelling comes from a cell that holds a number, and not a text. */
  isNumber?(text: string): boolean;
}

/** Where an object keeps its list of tasks. ai-agent-evals calls it `data`. */
const LIST_KEYS = ["tasks", "data", "tests", "questions"];

export function listKeyOf(document: JsonObject): string | undefined {
  return LIST_KEYS.find((key) => Array.isArray(document[key]));
}

/** The keys beside the list that look as if they held more tasks, or applied to every task. */
export function unreadKeysOf({ settings = {}, hasAliases }: TaskSheet): string[] {
  const read = [listKeyOf(settings), "evaluators"];
  const isMeant = (key: string): boolean =>
    /^(?:expect(?:ed)?|must_?pass|graders|assert|defaultTest|ground_?truth|evaluators)$/i.test(key) ||
    (/^defaults?$/i.test(key) && !hasAliases) ||
    (LIST_KEYS.includes(key) && Array.isArray(settings[key]));
  return Object.keys(settings).filter((key) => !read.includes(key) && isMeant(key));
}

/** A backslash before it keeps it as it is. */
export const PLACEHOLDER = /(\\?)\{\{\s*(?:item\.)?([\p{L}_][\p{L}\p{M}\p{N}_. -]{0,80}?)\s*\}\}/gu;

export function placeholdersIn(text: string): string[] {
  if (!text.includes("{{")) return [];
  return Array.from(text.matchAll(PLACEHOLDER), ([, , name]) => name as string);
}
