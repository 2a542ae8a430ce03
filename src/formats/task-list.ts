// A plain list of questions.
import { SetupError } from "../core/errors.js";
import { looseName } from "./table-grid.js";
import type { TaskMapping } from "./task-options.js";
import type { TaskRecord, TaskSheet } from "./task-sheet.js";
import { knownColumns, tasksFromTable } from "./task-table.js";

const ITEM = /^(\s*)(?:[-*+•–]|\d{1,6}[.)])\s+(?:\[[ xX]\]\s+)?(\S.*)$/;
const RULE = /^\s*([-*_=])(?:\s*\1){2,}\s*$/;

const LABEL = (words: string): RegExp => new RegExp(`^[\\s>*_-]*(?:${words})[*_]*:`, "i");
const [ANSWER, A, Q] = [
  LABEL("answer|antwort|ground truth|(?:expected|erwart)[\\w ]{0,20}"),
  LABEL("a"),
  LABEL("[qf]"),
];

/** In a plain list an answer would become a question or a part of one, or be left out. */
function refuseAnswers(lines: string[], file: string, isColumns: (line: string) => boolean): void {
  const hasQ = lines.some((line) => Q.test(line));
  const at = lines.findIndex((line) => ANSWER.test(line) || (hasQ && A.test(line)) || isColumns(line));
  if (at < 0) return;
  const message = "This looks like an answer or a table, and a plain list holds only questions.";
  throw new SetupError({ file, line: at + 1, message, remedy: "Save it as CSV with a header, or as YAML." });
}

const sheetOf = (records: TaskRecord[]): TaskSheet => ({ format: "list", records, placeholders: () => [] });
const linesOf = (text: string): string[] => text.split(/\r\n?|\n/);

/** One question a line. A spreadsheet also gives its tables the ending .txt, and their header tells them apart. */
export async function tasksFromText(text: string, file: string, mapping: TaskMapping): Promise<TaskSheet> {
  const lines = linesOf(text)
    .map((source, at) => ({ source, line: at + 1 }))
    .filter(({ source }) => source.trim() !== "" && !/^#+(?:\s|$)/.test(source) && !RULE.test(source));
  const known = new Set(knownColumns(mapping).map(looseName));
  const isHeader = lines.slice(0, 10).some(({ source }, at) => {
    const cells = source.replaceAll('"', "").split(/[\t;,|]/);
    const matches = cells.filter((cell) => known.has(looseName(cell))).length;
    return matches > 1 || (matches === 1 && (source.includes("\t") || (at === 0 && known.has(looseName(source)))));
  });
  if (isHeader || text.includes("\0")) return tasksFromTable(file, mapping);
  refuseAnswers(linesOf(text), file, (line) => /\S\s*\t\s*\S/.test(ITEM.exec(line)?.[2] ?? line));
  // "1. Mai" may begin a question, so marks count only where most lines have one.
  const isMarked = lines.filter(({ source }) => ITEM.test(source)).length * 2 > lines.length;
  return sheetOf(lines.map(({ source, line }) => ({ cells: (isMarked && ITEM.exec(source)?.[2]) || source, line })));
}

/** The items of a Markdown file's lists. Headings, paragraphs, code and comments are not questions. */
export function tasksFromMarkdown(text: string, file: string): TaskSheet {
  const shown = text.replace(/<!--.*?-->|^(```|~~~).*?^\1|^---\s.*?^---/gms, (hidden, _, at) =>
    hidden.startsWith("---") && at > 0 ? hidden : hidden.replace(/[^\r\n]/g, ""),
  );
  const known = new Set(knownColumns({}).map(looseName));
  const isHeader = (line: string): boolean =>
    line.startsWith("|") && line.split("|").some((cell) => known.has(looseName(cell)));
  refuseAnswers(linesOf(shown), file, isHeader);
  const records: { cells: string; line: number }[] = [];
  let indent: number | undefined;
  let isAfterGap = false;
  for (const [at, source] of linesOf(shown).entries()) {
    const [, spaces = "", question] = (RULE.test(source) ? null : ITEM.exec(source)) ?? [];
    const last = records.at(-1);
    if (question && indent !== undefined && spaces.length > indent) {
      const message = "This item is inside another, so it could be a question or a note on one.";
      throw new SetupError({
        file,
        line: at + 1,
        message,
        remedy: "Keep the list flat. For answers, use CSV or YAML.",
      });
    }
    if (question) {
      records.push({ cells: question.trim(), line: at + 1 });
      indent = spaces.length;
    } else if (source.trim() !== "") {
      const goesOn = /^\s/.test(source) || !(isAfterGap || /^(?:#+\s|[>|])/.test(source) || RULE.test(source));
      if (last && indent !== undefined && goesOn) last.cells += `${isAfterGap ? "\n\n" : " "}${source.trim()}`;
      else indent = undefined;
    }
    isAfterGap = source.trim() === "";
  }
  if (records.length > 0) return sheetOf(records);
  throw new SetupError({ file, message: "The file holds no list.", remedy: 'Begin each question with "- ".' });
}
