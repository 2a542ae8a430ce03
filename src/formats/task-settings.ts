// What stands beside the list of tasks in a JSON or YAML document.
import type { Problem } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { type Column, columnsOf } from "./task-columns.js";
import { placeholdersIn, type TaskSheet, unreadKeysOf } from "./task-sheet.js";

/** ai-agent-evals names, for each of its own columns, the one that the file has in its place. */
export function dataMappingOf({ settings }: TaskSheet): [heading: string, field: string][] {
  const given = settings?.data_mapping;
  const entries = Object.entries(isObject(given) ? given : {}).flatMap(([usual, name]): [string, string][] => {
    const [{ field }] = columnsOf([usual], { mapped: new Map(), placeholders: new Map(), isNested: false }) as [Column];
    // A recorded response is no ground truth, even if it is called `answer`.
    return field === "data" && usual !== "response" ? [] : [[placeholdersIn(String(name))[0] ?? String(name), field]];
  });
  // Of two uses of one column, the later counts.
  return entries.sort(([, a], [, b]) => Number(b === "data") - Number(a === "data"));
}

export function checkSettings(sheet: TaskSheet, columns: Column[]): Problem[] {
  const unread = unreadKeysOf(sheet).map((place) => ({
    place,
    message: "It stands beside the list of tasks, where nothing would read it.",
    remedy: "Keep one list, and put checks in each task, in `expect` in `tasks`, or in the suite's `graders`.",
  }));
  const missing = dataMappingOf(sheet)
    .filter(([, field]) => field === "expect.answer" && !columns.some((column) => column.field === field))
    .map(([heading]) => ({
      place: "data_mapping",
      message: `It takes the ground truth from "${heading}", and no row has that key.`,
      remedy: "Name a key of the rows, or remove the entry.",
    }));
  return [...unread, ...missing];
}
