import { SetupError } from "../core/errors.js";

export interface TableRow {
  /** Where the row begins in its file or sheet, from 1. */
  line: number;
  /** By column, as written. An empty cell is missing or "". */
  cells: Record<string, string | undefined>;
}

export interface Table {
  columns: string[];
  rows: TableRow[];
  /** In a sheet: the heading of each column, as it is written. */
  header?: { line: number; headings: Record<string, string> };
  /** The first value in a column without a heading, which is not read. */
  unheaded?: { line: number; text: string };
  /** In a workbook: the other sheets that can be seen and have a known heading. */
  otherSheets?: string[];
}

/** A row of a sheet, before its columns have names. */
export interface GridRow {
  line: number;
  values: string[];
}

/** Rows inherit from this. With no prototype at all, V8 would keep each as a slow dictionary. */
const NOTHING = Object.create(null);

export const MAX_ROWS = 1_000_000;
/** The header is among this many rows that are not empty. */
export const HEADER_ROWS = 50;

export function tooManyRows(file: string): SetupError {
  const message = "The table has more than the limit of 1,000,000 rows.";
  return new SetupError({ file, message, remedy: "Split it into smaller files." });
}

export function isBlank(values: string[]): boolean {
  return values.every((value) => value.trim() === "");
}

/** Numbers to the left of the first heading only count the rows. */
export function isContent(text: string, isLeftOfTable: boolean): boolean {
  return text.trim() !== "" && !(isLeftOfTable && /^\s*\d+\.?\s*$/.test(text));
}

/** A name without what people vary. Two underscores at its start stay, since `__expected` is not `expected`. */
export function looseName(name: string): string {
  const letters = name
    .normalize("NFC")
    .replace(/[\s\p{Cf}_-]/gu, "")
    .toLowerCase();
  return name.trimStart().startsWith("__") ? `__${letters}` : letters;
}

/** Gives a heading the spelling of the known column that it stands for, if any. */
export function columnNamer(known: readonly string[]): (heading: string) => string {
  const spellings = new Map(known.map((name) => [looseName(name), name]));
  return (heading) => spellings.get(looseName(heading)) ?? heading.trim();
}

/** The first of the rows that name the most known columns, and how many it names. */
export function findHeader(grid: GridRow[], known: readonly string[]): { at: number; matches: number } {
  const nameOf = columnNamer(known);
  const counts = grid.slice(0, HEADER_ROWS).map(({ values }) => {
    const names = values.map(nameOf);
    return known.filter((name) => names.includes(name)).length;
  });
  const matches = Math.max(0, ...counts);
  return { at: Math.max(0, counts.indexOf(matches)), matches };
}

/** `grid` has no blank rows. Whatever is above the header, and any column without a heading, is left out. */
export function tableFromGrid(grid: GridRow[], file: string, known: readonly string[]): Table {
  const { at } = findHeader(grid, known);
  const header = grid[at];
  if (!header) return { columns: [], rows: [] };
  const names = header.values.map(columnNamer(known));
  const columns = new Set<string>();
  for (const name of names.filter(Boolean)) {
    if (columns.has(name)) throw namedTwice(name, file, header.line);
    columns.add(name);
  }
  const first = names.findIndex(Boolean);
  let unheaded: Table["unheaded"];
  const rows = grid.slice(at + 1).map(({ line, values }) => {
    // Without a known column there is no telling where the header is, and the caller will say so.
    if (values.length > names.length && !isBlank(values.slice(names.length)) && known.some((n) => columns.has(n))) {
      throw new SetupError({
        file,
        line,
        message: `This row has ${values.length} cells, and the header has ${names.length}.`,
        remedy: "Put quotes around a cell that holds the separator, such as a number with a decimal comma.",
      });
    }
    const cells: TableRow["cells"] = Object.create(NOTHING);
    for (let at = 0; at < names.length; at++) {
      const text = values[at];
      if (names[at]) cells[names[at] as string] = text;
      else if (text && isContent(text, at < first)) unheaded ??= { line, text };
    }
    return { line, cells };
  });
  const headings = Object.fromEntries(
    [...columns].map((name) => [name, header.values[names.indexOf(name)]?.trim() ?? name]),
  );
  return { columns: [...columns], rows, header: { line: header.line, headings }, unheaded };
}

export function namedTwice(column: string, file: string, line: number): SetupError {
  return new SetupError({ file, line, message: `Two columns are named "${column}".`, remedy: "Rename one of them." });
}
