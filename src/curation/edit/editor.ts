import type { Task } from "../../core/task.js";
import { columnNamer } from "../../formats/table-grid.js";

/** Where a task stands in its file. */
export interface Place {
  id: string;
  /** Among the file's tasks, from 0. */
  position: number;
  line?: number;
}

/** Puts one plain word in place of another, so that no quoting has to change. */
export interface FieldChange extends Place {
  field: string;
  from: string;
  to: string;
}

export interface Source {
  file: string;
  bytes: Uint8Array;
  /** All of its tasks, as they were loaded. */
  tasks: Place[];
  /** The suite's names for columns. */
  columns?: unknown;
}

export interface Changed {
  bytes: Uint8Array;
  diff: string;
  /** The others were not found written out in the task itself. */
  made: FieldChange[];
}

/** Edits one kind of file, and keeps all else in it as it is. It throws `UnsafeEdit` where it cannot. */
export interface TaskEditor {
  change(source: Source, changes: FieldChange[]): Changed | Promise<Changed>;
  append(source: Source, task: Task): Uint8Array | Promise<Uint8Array>;
}

/** The message is a sentence that says why. */
export class UnsafeEdit extends Error {}

/** A field or cell of one task, under the name that the file gives it. */
export interface Slot {
  name: string;
  text: string;
}

/** The slot that holds the old word. Its name decides only between several, since a suite may rename columns. */
export function slotFor<Found extends Slot>(slots: Found[], { field, from }: FieldChange): Found | undefined {
  const holding = slots.filter(({ text }) => text.trim().toLowerCase() === from);
  const nameOf = columnNamer([field]);
  return holding.length === 1 ? holding[0] : holding.find(({ name }) => nameOf(name) === field);
}

/** The new word in the letter case of the old. */
export function spelledLike(old: string, word: string): string {
  if (old === old.toUpperCase()) return word.toUpperCase();
  return /^\s*\p{Lu}/u.test(old) ? word.charAt(0).toUpperCase() + word.slice(1) : word;
}
