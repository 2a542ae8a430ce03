import { readFileSync } from "node:fs";
import { SetupError } from "../core/errors.js";
import { preview } from "../core/json.js";
import { readTable } from "./table.js";
import { looseName } from "./table-grid.js";
import { KNOWN_COLUMNS } from "./task-columns.js";
import { placeholdersOf } from "./task-mapping.js";
import type { TaskMapping } from "./task-options.js";
import { placeholdersIn, type TaskSheet } from "./task-sheet.js";

export function knownColumns(mapping: TaskMapping): string[] {
  const names = [...KNOWN_COLUMNS, ...placeholdersOf(mapping), ...Object.keys(mapping.columns ?? {})];
  return [...new Map(names.map((name) => [looseName(name), name])).values()];
}

export async function tasksFromTable(file: string, mapping: TaskMapping): Promise<TaskSheet> {
  // Any column that is not ignored reaches the task, if only as data.
  const isUsed = (name: string): boolean => mapping.columns?.[name] !== "ignore";
  const known = knownColumns(mapping);
  const { columns, rows, header, unheaded, otherSheets = [] } = await readTable(file, known, isUsed);
  // Without a known column there is no telling where the header is, and the check of the columns will say so.
  if (unheaded && columns.some((name) => known.includes(name))) {
    throw new SetupError({
      file,
      line: unheaded.line,
      message: `${preview(unheaded.text, 40)} stands in a column without a heading, where nothing would read it.`,
      remedy: `Give the column a heading in line ${header?.line}. If it holds notes, map it to "ignore" in \`columns\`.`,
    });
  }
  const headings = Object.entries(header?.headings ?? {});
  // Files that were joined, and lists made for printing, repeat it.
  const records = rows.filter(({ cells }) => !headings.every(([name, heading]) => cells[name] === heading));
  const placeholders = (): string[] => {
    const names: string[] = [];
    for (const { cells } of records) {
      for (const [name] of headings) if (cells[name]?.includes("{{")) names.push(...placeholdersIn(cells[name]));
    }
    return names;
  };
  const isNumber = /\.xlsx$/i.test(file) ? await numberTest(file) : undefined;
  const warnings = otherSheets.map(
    (name) => `the sheet "${name}" has known headings too, and is not read. Move its tasks, or hide it.`,
  );
  return { format: "table", records, header, placeholders, isNumber, warnings };
}

/** A cell that holds the number 1.234 has one meaning, and one that holds this text has two. Few workbooks need asking. */
async function numberTest(file: string): Promise<(text: string) => boolean> {
  const { openArchive } = await import("./workbook-archive.js");
  const AMBIGUOUS = /^-?[1-9]\d{0,2}\.\d{3}$/;
  let texts: Set<string> | undefined;
  const readTexts = (): Set<string> => {
    const found = new Set<string>();
    const archive = openArchive(readFileSync(file), file);
    const main = archive.linksOf("").find(({ type }) => type === "officeDocument")?.part ?? "xl/workbook.xml";
    for (const { type, part } of archive.linksOf(main)) {
      if (type !== "sharedStrings" && type !== "worksheet") continue;
      archive.visit(part, {
        t: (_, text) => found.add(text.trim()),
        v: (_, text, cell) => cell?.attributes.t === "str" && found.add(text.trim()),
      });
    }
    return found;
  };
  return (text) => {
    if (!AMBIGUOUS.test(text)) return false;
    texts ??= readTexts();
    return !texts.has(text);
  };
}
