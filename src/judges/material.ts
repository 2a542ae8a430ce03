import type { Difference } from "../core/grade.js";
import type { Material } from "../core/judge.js";
import type { Task } from "../core/task.js";
import type { Instrument } from "./instrument.js";
import type { Sections } from "./render.js";

/** What is known of a trial besides a grader's input. */
export interface Scene {
  tools: ReadonlyMap<string, { description: string; inputSchema: unknown }>;
  /** What the agent retrieved. */
  context?: string[];
  /** Missing if the state cannot be seen. */
  changes?: Difference[];
}

/** What the judge is shown besides the transcript, and what it needs but cannot be shown. */
export function materialFor(
  instrument: Instrument,
  task: Task,
  scene: Scene,
): { found: Sections; lacking: Material[] } {
  const found: Sections = {};
  for (const name of [...instrument.needs, ...instrument.uses]) {
    const values = valuesOf(name, instrument.given, task, scene).filter(isSomething);
    if (values.length > 0) found[name] = values;
  }
  return { found, lacking: instrument.needs.filter((name) => !found[name]) };
}

function valuesOf(name: Material, given: Instrument["given"], task: Task, scene: Scene): unknown[] {
  switch (name) {
    case "answer":
      return [task.expect?.answer];
    case "policy":
      return [given.policy];
    case "context":
      return [task.context, scene.context].flat();
    case "changes":
      return scene.changes?.length === 0 ? ["Nothing changed."] : (scene.changes ?? []);
    case "tools":
      return [
        given.tools,
        ...Array.from(scene.tools, ([tool, { description, inputSchema }]) => ({ tool, description, inputSchema })),
      ];
    case "reference":
      if (given.reference === true) return [task.expect];
      return [typeof given.reference === "function" ? given.reference(task) : given.reference];
  }
}

function isSomething(value: unknown): boolean {
  if (typeof value === "string") return value.trim() !== "";
  return value != null && JSON.stringify(value) !== "{}";
}

/** As a person who labels the trial reads it. */
export function asShown(sections: Sections): Record<string, string> | undefined {
  const shown = Object.entries(sections).map(([name, values]) => [
    name,
    values.map((value) => (typeof value === "string" ? value : JSON.stringify(value))).join("\n"),
  ]);
  return shown.length > 0 ? Object.fromEntries(shown) : undefined;
}
