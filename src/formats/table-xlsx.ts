import { readFile } from "node:fs/promises";
import { messageOf, type Problem, SetupError } from "../core/errors.js";
import {
  columnNamer,
  findHeader,
  type GridRow,
  HEADER_ROWS,
  isBlank,
  isContent,
  type Table,
  tableFromGrid,
} from "./table-grid.js";
import { sizeOf } from "./text.js";
import { type BrokenCell, readSheets, type Sheet } from "./workbook.js";

/** A workbook is compressed, and takes many times its size in memory. */
const MAX_MEGABYTES = 20;
const MAX_CELLS = 10_000_000;

type IsUsed = (column: string) => boolean;

export async function tableFromWorkbook(file: string, known: readonly string[], isUsed: IsUsed): Promise<Table> {
  const sheet = await sheetOfTable(file, known);
  if (!sheet) return { columns: [], rows: [] };
  const table = tableFromGrid(gridOf(sheet, file, known, isUsed), file, known);
  return { ...table, unheaded: unheadedIn(sheet), otherSheets: sheet.others };
}

function unheadedIn({ rows, headerLine }: HeadedSheet): Table["unheaded"] {
  const headed = new Set(rows.get(headerLine)?.keys());
  const first = Math.min(...headed);
  for (const [line, cells] of rows) {
    if (line <= headerLine) continue;
    for (const [column, cell] of cells) {
      if (!headed.has(column) && isContent(textOf(cell), column < first)) return { line, text: textOf(cell) };
    }
  }
  return undefined;
}

/** The one sheet that names the most known columns. A hidden one comes after those that can be seen. */
export async function sheetOfTable(file: string, known: readonly string[]): Promise<HeadedSheet | undefined> {
  const sheets = (await sheetsOf(file)).filter(({ rows }) => rows.size > 0).map((sheet) => withHeader(sheet, known));
  const named = sheets.filter(({ matches }) => matches > 0);
  const shown = named.filter(({ isHidden }) => !isHidden);
  const [best = sheets[0], next] = (shown.length > 0 ? shown : named).sort((a, b) => b.matches - a.matches);
  if (best && next?.matches === best.matches) {
    throw new SetupError({
      file,
      message: `The sheets "${best.name}" and "${next.name}" could both be the table.`,
      remedy: "Keep one of them, or save it as a file of its own.",
    });
  }
  return best && { ...best, others: shown.filter((sheet) => sheet !== best).map(({ name }) => name) };
}

export type HeadedSheet = Sheet & { headerLine: number; matches: number; others?: string[] };

function withHeader(sheet: Sheet, known: readonly string[]): HeadedSheet {
  const head = [...sheet.rows].slice(0, HEADER_ROWS);
  const grid = head.map(([line, cells]) => ({ line, values: [...cells.values()].map(textOf) }));
  const { at, matches } = findHeader(grid, known);
  return { ...sheet, headerLine: grid[at]?.line ?? 0, matches };
}

/** Only the columns that have a heading, so that a stray value costs nothing, however far off it is. */
function gridOf({ rows, headerLine }: HeadedSheet, file: string, known: readonly string[], isUsed: IsUsed): GridRow[] {
  const nameOf = columnNamer(known);
  const headings = [...(rows.get(headerLine) ?? [])]
    .sort(([a], [b]) => a - b)
    .map(([column, cell]) => ({ column, name: nameOf(textOf(cell)) }));
  if (headings.length * rows.size > MAX_CELLS) {
    throw new SetupError({ file, message: "The table has more than 10,000,000 cells.", remedy: "Split it." });
  }
  const problems: Problem[] = [];
  const grid: GridRow[] = [];
  for (const [line, cells] of rows) {
    if (line < headerLine) continue;
    const values = headings.map(({ column, name }) => {
      const cell = cells.get(column) ?? "";
      if (typeof cell !== "string" && isUsed(name)) problems.push({ file, line, ...faultOf(cell, name) });
      return textOf(cell);
    });
    if (!isBlank(values)) grid.push({ line, values });
  }
  if (problems.length > 0) throw new SetupError(problems);
  return grid;
}

function faultOf({ text, isError }: BrokenCell, column: string): Pick<Problem, "message" | "remedy"> {
  return isError
    ? { message: `The column "${column}" holds the error ${text}.`, remedy: "Correct the cell, or empty it." }
    : {
        message: `The column "${column}" holds a formula that was never calculated.`,
        remedy: "Open the workbook in a spreadsheet program, recalculate it, and save it.",
      };
}

function textOf(cell: string | BrokenCell): string {
  return typeof cell === "string" ? cell : cell.text;
}

async function sheetsOf(file: string): Promise<Sheet[]> {
  if ((await sizeOf(file)) > MAX_MEGABYTES * 1024 * 1024) {
    const message = `The workbook is larger than the limit of ${MAX_MEGABYTES} MB.`;
    throw new SetupError({ file, message, remedy: "Save it as CSV." });
  }
  try {
    return readSheets(await readFile(file), file);
  } catch (error) {
    if (error instanceof SetupError) throw error;
    throw new SetupError({
      file,
      message: `This cannot be read as an Excel workbook: ${messageOf(error)}`,
      remedy: "Save it again as .xlsx, without a password, or as CSV.",
    });
  }
}
