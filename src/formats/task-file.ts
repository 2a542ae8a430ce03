import { extname } from "node:path";
import { SetupError } from "../core/errors.js";
import { isObject, type JsonObject } from "../core/json.js";
import { tasksFromJson, tasksFromJsonLines } from "./json-tasks.js";
import type { Column } from "./task-columns.js";
import { isFinished, type TaskMapping } from "./task-options.js";
import type { Values } from "./task-placeholders.js";
import { type TaskSheet, unreadKeysOf } from "./task-sheet.js";
import { readTextFile } from "./text.js";

/** A task as the user wrote it, not yet validated. */
export interface TaskRow {
  task: unknown;
  /** Where the task begins in its file, from 1. */
  line?: number;
  /** Missing if the file holds the task just as it is. */
  columns?: Column[];
  /** For filling in placeholders. */
  values?: Values;
  /** The cells of promptfoo's `__expected` columns, and of those that change how they count. */
  checks?: { heading: string; text: string; isOption: boolean }[];
  /** The cells that could not be read. The task is then incomplete. */
  problems?: { heading?: string; message: string; remedy: string }[];
}

export interface ReadOptions extends TaskMapping {
  /** The JSON Schemas of the environment's tools, by name. */
  tools?: ReadonlyMap<string, unknown>;
}

type Reader = (file: string, mapping: TaskMapping) => Promise<TaskSheet>;

const jsonLines: Reader = async (file) => tasksFromJsonLines(await readTextFile(file), file);
const yaml: Reader = async (file) => (await import("./task-yaml.js")).tasksFromYaml(await readTextFile(file), file);
const table: Reader = async (file, mapping) => (await import("./task-table.js")).tasksFromTable(file, mapping);

const READERS: Record<string, Reader> = {
  ".jsonl": jsonLines,
  ".ndjson": jsonLines,
  ".json": async (file) => tasksFromJson(await readTextFile(file), file),
  ".yaml": yaml,
  ".yml": yaml,
  ".csv": table,
  ".tsv": table,
  ".xlsx": table,
  ".txt": async (file, mapping) =>
    (await import("./task-list.js")).tasksFromText(await readTextFile(file), file, mapping),
  ".md": async (file) => (await import("./task-list.js")).tasksFromMarkdown(await readTextFile(file), file),
};

function readSheet(file: string, mapping: TaskMapping): Promise<TaskSheet> {
  const extension = extname(file).toLowerCase();
  const read = READERS[extension];
  if (read) return read(file, mapping);
  throw new SetupError({
    file,
    message: `Tasks cannot be read from a file ${extension ? `that ends in ${extension}` : "without an extension"}.`,
    remedy: `Save them as one of ${Object.keys(READERS).join(", ")}.`,
  });
}

/** The file's tasks, and what stands beside their list. */
export async function readTasks(
  file: string,
  options: ReadOptions = {},
): Promise<{ rows: TaskRow[]; settings?: JsonObject; warnings: string[] }> {
  const sheet = await readSheet(file, options);
  const { format, records, settings, warnings = [] } = sheet;
  const isMapped = options.columns ?? options.input ?? options.expect;
  if (format === "json" && !isMapped && records.every(({ cells }) => isFinished(cells))) {
    const rows = records.map(({ cells, line }) => ({ task: cells, line }));
    // Beside finished tasks, any key is allowed.
    const unread = [...unreadKeysOf(sheet), ...(settings?.tasks && settings.evaluators ? ["evaluators"] : [])];
    const notes = unread.map((key) => `"${key}" stands beside the list of tasks, where nothing reads it.`);
    return { rows, settings: settings?.tasks ? undefined : settings, warnings: notes };
  }
  return { rows: (await import("./task-mapping.js")).rowsOf(sheet, file, options), settings, warnings };
}

/**
 * The heading or key, as the file spells it, of the column that holds a field such as `kind` or `expect.answer`.
 * In JSON and YAML, where rows may differ, it is that of the first row that has one.
 */
export async function columnOfField(
  file: string,
  field: string,
  mapping: TaskMapping = {},
): Promise<string | undefined> {
  const sheet = await readSheet(file, mapping);
  const [{ rulesOf }, { columnsOf, targetIn }] = await Promise.all([
    import("./task-mapping.js"),
    import("./task-columns.js"),
  ]);
  const rules = rulesOf(sheet, mapping);
  const layouts = new Set(sheet.records.map(({ cells }) => JSON.stringify(isObject(cells) ? Object.keys(cells) : [])));
  const columns = [...layouts].flatMap((names) => columnsOf(JSON.parse(names), rules));
  return columns.find((column) => targetIn(column) === field)?.heading;
}
