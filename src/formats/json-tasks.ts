import { visit } from "jsonc-parser/lib/esm/main.js";
import { SetupError } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { parseJson } from "./json-text.js";

export interface TaskRow {
  task: unknown;
  /** Where the task begins in its file, from 1. */
  line?: number;
}

/** Reads a list of tasks, or an object that holds one under `tasks`. */
export function tasksFromJson(text: string, file: string): TaskRow[] {
  const document = parseJson(text, file);
  const tasks = isObject(document) ? document.tasks : document;
  if (!Array.isArray(tasks)) {
    throw new SetupError({
      file,
      message: "The file holds no list of tasks.",
      remedy: 'Write [{ "id": …, "input": … }, …] or { "tasks": […] }. A file with one task a line must end in .jsonl.',
    });
  }
  const rows: TaskRow[] = tasks.map((task) => ({ task }));
  checkSource(text, file, 1, (path) => {
    const [position, ...rest] = tasks === document ? path : path[0] === "tasks" ? path.slice(1) : [];
    return { row: typeof position === "number" ? rows[position] : undefined, path: rest };
  });
  return rows;
}

/** Reads one task a line, and skips blank lines. No task is a list, so a file that opens with one is plain JSON. */
export function tasksFromJsonLines(text: string, file: string): TaskRow[] {
  if (/^\s*\[/.test(text)) return tasksFromJson(text, file);
  return text.split(/\r\n?|\n/).flatMap((source, at) => {
    if (source.trim() === "") return [];
    const row = { task: parseJson(source, file, at + 1), line: at + 1 };
    checkSource(source, file, row.line, (path) => ({ row, path }));
    return row;
  });
}

type JsonPath = (string | number)[];

/**
 * Takes from the text what `JSON.parse` drops: the line of each task, and the spelling of an id such as 1.10.
 * Refuses what it would silently alter: a key given twice, and a whole number too long to keep its digits.
 */
function checkSource(
  text: string,
  file: string,
  firstLine: number,
  locate: (path: JsonPath) => { row?: TaskRow; path: JsonPath },
): void {
  const keys: Set<string>[] = [];
  const refuse = (line: number, message: string, remedy: string): never => {
    throw new SetupError({ file, line: firstLine + line, message, remedy });
  };
  visit(text, {
    onObjectBegin(_offset, _length, line, _column, pathOf) {
      // Only the outermost object and those just inside it can be tasks.
      const row = keys.length < 2 ? locate(pathOf()).row : undefined;
      if (row) row.line ??= firstLine + line;
      keys.push(new Set());
    },
    onObjectEnd: () => void keys.pop(),
    onObjectProperty(key, _offset, _length, line) {
      if (keys.at(-1)?.has(key)) refuse(line, `The key "${key}" is given twice in one object.`, "Keep one of them.");
      keys.at(-1)?.add(key);
    },
    onLiteralValue(value, offset, length, line, _column, pathOf) {
      if (typeof value !== "number") return;
      const written = text.slice(offset, offset + length);
      const { row, path } = locate(pathOf());
      if (path.length === 1 && path[0] === "id" && isObject(row?.task)) row.task.id = written;
      else if (!Number.isFinite(value) || (/^-?\d+$/.test(written) && !Number.isSafeInteger(value))) {
        refuse(line, `The number ${written} is too large to keep its digits.`, `Write it as text: "${written}".`);
      }
    },
  });
}
