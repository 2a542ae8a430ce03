import type { Gap } from "../core/check.js";
import type { Task } from "../core/task.js";
import { createLayout, joinSections, type TerminalOptions } from "./layout.js";
import { terminalTable } from "./table.js";
import { oneLine, wrap } from "./text.js";

interface Shown {
  task: Task;
  origin: { kind: string; model?: string; gap?: Gap };
}

const LABEL_WIDTH = 11;

/** Every field in full, since a person answers for all of it. */
export function draftPage(title: string, { task, origin }: Shown, options: TerminalOptions): string {
  const { colors, room, row, width } = createLayout(options, LABEL_WIDTH);
  const { synthetic: _, ...fields } = task;
  const rows = [...Object.entries(fields), ["origin", originOf(origin)]].flatMap(([name, value]) =>
    row(oneLine(name as string, LABEL_WIDTH - 1), wrap(textOf(value), room)),
  );
  return joinSections([[colors.bold(oneLine(title, width))], rows]);
}

export function draftList(drafts: Shown[], options: TerminalOptions): string {
  return joinSections([
    terminalTable<Shown>(
      [
        { heading: "Draft", left: true, cell: ({ task }) => task.id },
        { heading: "Input", left: true, cell: ({ task }) => textOf(task.input ?? "") },
        { heading: "Gap", left: true, cell: ({ origin: { gap } }) => (gap ? `${gap.of} ${gap.name}` : "") },
      ],
      drafts,
      createLayout(options, 0),
    ),
  ]);
}

function originOf({ kind, model, gap }: Shown["origin"]): string {
  return `${kind}${model ? ` by ${model}` : ""}${gap ? `, for the gap in ${gap.of} "${gap.name}"` : ""}`;
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value, null, 1).replace(/\n */g, " ");
}
