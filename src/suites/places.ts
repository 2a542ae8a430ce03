import { readFileSync } from "node:fs";
import escapeStringRegexp from "escape-string-regexp";
import { type PathProblem, type Problem, SetupError } from "../core/errors.js";
import { formatPath, type Path } from "../core/json.js";

/** Where a value stands, so that a problem inside it can name file, line and place. */
export interface Origin {
  file: string | undefined;
  /** Known for a row of a task file. Otherwise the line is searched for. */
  line?: number;
  /** Such as `task "damaged"`. */
  label?: string;
  /** Text that precedes the value in the file, in order. */
  landmarks?: string[];
}

/** Only the problems that will be shown are worth a search through the file. */
const MAX_SEARCHES = 20;

export class ProblemList {
  private readonly problems: Problem[] = [];

  add(origin: Origin, found: PathProblem[], parent: Path = []): void {
    for (const { path, message, remedy } of found) {
      const fullPath = [...parent, ...path];
      const words = [...(origin.landmarks ?? []), ...fullPath.filter((key) => typeof key === "string")];
      const isShown = origin.file !== undefined && this.problems.length < MAX_SEARCHES;
      this.problems.push({
        file: origin.file,
        line: origin.line ?? (isShown ? lineOf(readFileSync(origin.file as string, "utf8"), words) : undefined),
        place: [origin.label, formatPath(fullPath)].filter(Boolean).join(", ") || undefined,
        message,
        remedy,
      });
    }
  }

  throwIfAny(): void {
    if (this.problems.length > 0) throw new SetupError(this.problems);
  }
}

/** Finds each word after the one before, as a key or a quoted string, and gives the line of the last one found. */
export function lineOf(source: string, words: string[]): number | undefined {
  let position: number | undefined;
  for (const word of words.map(escapeStringRegexp)) {
    const pattern = new RegExp(`["'\`]${word}["'\`]|\\b${word}\\s*:`, "g");
    pattern.lastIndex = position === undefined ? 0 : position + 1;
    const match = pattern.exec(source);
    if (!match) break;
    position = match.index;
  }
  return position === undefined ? undefined : source.slice(0, position).split("\n").length;
}
