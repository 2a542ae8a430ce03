import picocolors from "picocolors";
import { withoutRunnerCommands } from "./plain-text.js";
import { oneLine, wrap } from "./text.js";

export interface TerminalOptions {
  color: boolean;
  /** In columns. Commands are never broken, so that they can be copied. */
  width: number;
}

export type Paint = (text: string) => string;

/** A column of labels, and beside it `room` columns for text. */
export interface Layout {
  colors: ReturnType<typeof picocolors.createColors>;
  width: number;
  room: number;
  /** Takes lines that are already safe. No lines, no row. */
  row(label: string, lines: string[], paint?: Paint): string[];
}

const INDENT = "  ";
const MIN_WIDTH = 50;
const MAX_WIDTH = 160;

export function createLayout(options: TerminalOptions, labelWidth: number): Layout {
  const colors = picocolors.createColors(options.color);
  const width = Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, options.width || 80));
  const margin = INDENT + " ".repeat(labelWidth);
  return {
    colors,
    width,
    room: width - margin.length,
    row: (label, lines, paint = colors.dim) =>
      lines.map((line, at) => (at === 0 ? INDENT + paint(label.padEnd(labelWidth)) + line : margin + line).trimEnd()),
  };
}

/** Fills safe lines with parts, and breaks inside a part only if it needs more than a line. */
export function pack(parts: string[], width: number): string[] {
  const lines: string[] = [];
  for (const part of parts.map((text) => oneLine(text, 1000))) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + part.length + 3 <= width) lines[lines.length - 1] = `${last} · ${part}`;
    else lines.push(...wrap(part, width));
  }
  return lines;
}

/** The finished text, with an empty line between the sections that have anything to say. */
export function joinSections(sections: string[][]): string {
  const texts = sections.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return withoutRunnerCommands(`${texts.join("\n\n")}\n`);
}
