import { extname } from "node:path";
import { SetupError } from "../core/errors.js";
import { type TaskRow, tasksFromJson, tasksFromJsonLines } from "./json-tasks.js";
import { readTextFile } from "./text.js";

const READERS = new Map<string, (file: string) => Promise<TaskRow[]>>([
  [".json", async (file) => tasksFromJson(await readTextFile(file), file)],
  [".jsonl", async (file) => tasksFromJsonLines(await readTextFile(file), file)],
]);

/** The tasks of a file as they were written, not yet validated. */
export async function readTaskFile(file: string): Promise<TaskRow[]> {
  const extension = extname(file).toLowerCase();
  const read = READERS.get(extension);
  if (read) return read(file);
  throw new SetupError({
    file,
    message: `Tasks cannot be read from a file ${extension ? `that ends in ${extension}` : "without an extension"}.`,
    remedy: `Save them as ${[...READERS.keys()].join(" or ")}.`,
  });
}
