import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Task } from "../core/task.js";
import type { Origin } from "./places.js";
import type { Suite } from "./suite.js";

/** A task as the user wrote it, not yet checked. */
export interface TaskRow {
  task: unknown;
  line?: number;
}

/** The suite's tasks, from its own list or from its task file. */
export async function readTaskRows({ options, baseDir }: Suite): Promise<{ rows: TaskRow[]; taskFile?: string }> {
  const { tasks } = options;
  if (typeof tasks !== "string" && !(tasks instanceof URL)) return { rows: Array.from(tasks, (task) => ({ task })) };

  const taskFile = relative(".", typeof tasks === "string" ? resolve(baseDir, tasks) : fileURLToPath(tasks));
  const { readTaskFile } = await import("../formats/task-file.js");
  return { rows: await readTaskFile(taskFile), taskFile };
}

export function originOfRow({ task, line }: TaskRow, position: number, file: string | undefined): Origin {
  const id = (task as Partial<Task> | null | undefined)?.id;
  if (typeof id !== "string" && typeof id !== "number") return { file, line, label: `task number ${position + 1}` };
  return { file, line, label: `task "${id}"`, landmarks: [String(id)] };
}
