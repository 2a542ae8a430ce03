import { type Problem, SetupError } from "../core/errors.js";
import { preview } from "../core/json.js";
import type { TableRow } from "./table.js";

const WORDS = new Map<string, number | null>([
  ...["pass", "passed", "yes", "y", "true", "wahr", "ja"].map((word) => [word, 1] as const),
  ...["fail", "failed", "no", "n", "false", "falsch", "nein"].map((word) => [word, 0] as const),
  ["partial", 0.5],
  ["unknown", null],
  ["", null],
]);
const NUMBER = /^([+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d{1,2})?)\s*(%?)$/;

/** A cell without the spaces and invisible marks around it. */
export function textIn({ cells }: TableRow, column: string): string {
  return (cells[column] ?? "").replace(/\p{Cf}/gu, "").trim();
}

/** A verdict or score as a number; null for an empty cell or "unknown". What is neither goes to `problems`. */
export function scoreIn(row: TableRow, column: string, file: string, problems: Problem[]): number | null {
  const written = row.cells[column] ?? "";
  const text = WORDS.has(written) ? written : textIn(row, column).toLowerCase();
  const word = WORDS.get(text);
  if (word !== undefined) return word;
  const [, digits, percent] = NUMBER.exec(text.length > 40 ? "" : text) ?? [];
  if (digits) return Number(digits.replace(",", ".")) / (percent ? 100 : 1);
  problems.push({
    file,
    line: row.line,
    message: `${preview(written, 40)} in the column "${column}" is no verdict or score.`,
    remedy: "Write pass or fail, yes or no, true or false, 1 or 0, or a score; or leave the cell empty.",
  });
  return null;
}

export function refuseAny(problems: Problem[]): void {
  if (problems.length > 0) throw new SetupError(problems);
}
