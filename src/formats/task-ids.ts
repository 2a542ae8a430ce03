import { hash } from "node:crypto";
import { stringify } from "safe-stable-stringify";
import type { Task } from "../core/task.js";
import type { TaskRow } from "./task-file.js";

const WORDS = /(?<![\p{L}\p{N}_@.-])\p{L}{1,15}(?![\p{L}\p{N}_@-])/gu;

/** Names each row that has no id after what it asks, so that it keeps its name when all else changes. */
export function giveIds(rows: TaskRow[]): void {
  const groups = new Map<string, TaskRow[]>();
  for (const row of rows) {
    const task = row.task as Task;
    if (task?.constructor !== Object || task.id !== undefined || row.problems) continue;
    task.id = idOf(task);
    const group = groups.get(task.id);
    if (group) group.push(row);
    else groups.set(task.id, [row]);
  }
  for (const group of groups.values()) {
    if (group.length === 1) continue;
    // By content, since the order of the rows must not count.
    const sorted = group.map((row) => ({ task: row.task as Task, key: contentOf(row) }));
    sorted.sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key));
    for (const [at, { task }] of sorted.entries()) if (at > 0) task.id += `-${at + 1}`;
  }
}

/** Baselines know tasks by this, so it must never change. */
function idOf({ input, messages, user, context, state, faults, step }: Task): string {
  const setting = [messages, user, context, state, faults, step || undefined];
  const asked = `${input ?? ""}${setting.some((part) => part !== undefined) ? stringify(setting) : ""}`;
  const words = typeof input === "string" ? (input.slice(0, 60).normalize("NFC").toLowerCase().match(WORDS) ?? []) : [];
  return [...words.slice(0, 4), hash("sha256", asked.normalize("NFC").replace(/\s+/g, " "), "hex").slice(0, 10)].join(
    "-",
  );
}

function contentOf({ task, checks }: TaskRow): string {
  const { data, tools, expect } = task as Task;
  return stringify([data, tools, expect, checks?.map(({ text }) => text), task]) ?? "";
}
