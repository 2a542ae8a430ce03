import { visit } from "jsonc-parser/lib/esm/main.js";
import { SetupError } from "../core/errors.js";
import { isObject, type JsonObject } from "../core/json.js";
import { parseJson } from "./json-text.js";
import { listKeyOf, placeholdersIn, type TaskRecord, type TaskSheet } from "./task-sheet.js";

/** Reads a list of tasks, or an object that holds one. */
export function tasksFromJson(text: string, file: string): TaskSheet {
  if (/^\s*\{.*\}\s*[\r\n]\s*\{/.test(text)) return linesOf(text, file);
  const document = parseJson(text, file);
  const key = isObject(document) ? listKeyOf(document) : undefined;
  const tasks = key ? (document as JsonObject)[key] : document;
  if (!Array.isArray(tasks)) {
    throw new SetupError({
      file,
      message: "The file holds no list of tasks.",
      remedy: 'Write [{ "id": …, "input": … }, …] or { "tasks": […] }. A file with one task a line must end in .jsonl.',
    });
  }
  const records: TaskRecord[] = tasks.map((cells) => ({ cells }));
  findLines(text, key, records);
  if (mayBeAltered(text, document)) {
    checkSource(text, file, 1, (path) => {
      const [position, ...rest] = key === undefined ? path : path[0] === key ? path.slice(1) : [];
      return { cells: typeof position === "number" ? tasks[position] : undefined, path: rest };
    });
  }
  const settings = key ? (document as JsonObject) : undefined;
  return { format: "json", records, settings, placeholders: () => placeholdersIn(text) };
}

/** Reads one task a line, and skips blank lines. No task is a list, so a file that opens with one is plain JSON. */
export function tasksFromJsonLines(text: string, file: string): TaskSheet {
  return /^\s*\[/.test(text) ? tasksFromJson(text, file) : linesOf(text, file);
}

function linesOf(text: string, file: string): TaskSheet {
  const records: TaskRecord[] = [];
  for (const [at, source] of text.split(/\r\n?|\n/).entries()) {
    if (source.trim() === "") continue;
    const cells = parseJson(source, file, at + 1);
    if (mayBeAltered(source, cells)) checkSource(source, file, at + 1, (path) => ({ cells, path }));
    records.push({ cells, line: at + 1 });
  }
  return { format: "json", records, placeholders: () => placeholdersIn(text) };
}

/** The JSON inside a cell, under the same rules as a file's. */
export function parseJsonCell(text: string): unknown {
  const value = parseJson(text, "", 1);
  if (mayBeAltered(text, value)) checkSource(text, "", 1, (path) => ({ path }));
  return value;
}

/** Gives each record the line on which it begins. The text is valid JSON. */
function findLines(text: string, key: string | undefined, records: TaskRecord[]): void {
  const listDepth = key === undefined ? 1 : 2;
  let [line, depth, next] = [1, 0, 0];
  let isInList = key === undefined;
  let awaitsItem = false;
  for (let at = 0; at < text.length; at++) {
    const sign = text[at];
    if (sign === "\n" || (sign === "\r" && text[at + 1] !== "\n")) line++;
    if (sign === " " || sign === "\n" || sign === "\r" || sign === "\t") continue;
    if (awaitsItem && next < records.length) (records[next++] as TaskRecord).line = line;
    if (sign === '"') {
      const start = at;
      for (at++; text[at] !== '"'; at++) if (text[at] === "\\") at++;
      if (depth < listDepth) isInList = text.slice(start + 1, at) === key;
    } else if (sign === "[" || sign === "{") depth++;
    else if (sign === "]" || sign === "}") depth--;
    awaitsItem = isInList && depth === listDepth && (sign === "[" || sign === ",");
  }
}

/** A quick look that spares most texts the second parser. */
function mayBeAltered(text: string, value: unknown): boolean {
  if (/[:,[]\s*-?(?:\d{16}|[\d.]+e)|"(?:task|test|case|test_?case)?_?id"\s*:\s*[\d-]|\\u006[49]/i.test(text))
    return true;
  let keys = 0;
  for (const pattern = /"\s*:/g; pattern.test(text); ) keys++;
  return keys !== countKeys(value);
}

function countKeys(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  const parts = Object.values(value);
  return parts.reduce((sum: number, part) => sum + countKeys(part), Array.isArray(value) ? 0 : parts.length);
}

type JsonPath = (string | number)[];

/**
 * Takes from the text what `JSON.parse` drops: the spelling of an id such as 1.10.
 * Refuses what it would silently alter: a key given twice, and a whole number too long to keep its digits.
 */
function checkSource(
  text: string,
  file: string,
  firstLine: number,
  locate: (path: JsonPath) => { cells?: unknown; path: JsonPath },
): void {
  const keys: Set<string>[] = [];
  const refuse = (line: number, message: string, remedy: string): never => {
    throw new SetupError({ file, line: firstLine + line, message, remedy });
  };
  visit(text, {
    onObjectBegin: () => void keys.push(new Set()),
    onObjectEnd: () => void keys.pop(),
    onObjectProperty(key, _offset, _length, line) {
      if (keys.at(-1)?.has(key)) refuse(line, `The key "${key}" is given twice in one object.`, "Keep one of them.");
      keys.at(-1)?.add(key);
    },
    onLiteralValue(value, offset, length, line, _column, pathOf) {
      if (typeof value !== "number") return;
      const written = text.slice(offset, offset + length);
      const { cells, path } = locate(pathOf());
      if (path.length === 1 && /^(?:task|test|case|test_?case)?_?id$/i.test(String(path[0])) && isObject(cells))
        cells[String(path[0])] = written;
      else if (!Number.isFinite(value) || (/^-?\d+$/.test(written) && !Number.isSafeInteger(value))) {
        refuse(line, `The number ${written} is too large to keep its digits.`, `Write it as text: "${written}".`);
      }
    },
  });
}
