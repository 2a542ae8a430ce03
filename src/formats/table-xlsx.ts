import { readFile } from "node:fs/promises";
import readWorkbook, { type Sheet } from "read-excel-file/node";
import { messageOf, SetupError } from "../core/errors.js";
import { findHeader, type GridRow, isBlank, type Table, tableFromGrid } from "./table-grid.js";
import { sizeOf } from "./text.js";

/** A workbook is compressed, and takes many times its size in memory. */
const MAX_MEGABYTES = 20;

/** Reads the one sheet that names the most known columns. */
export async function tableFromWorkbook(file: string, known: readonly string[]): Promise<Table> {
  const sheets = (await sheetsOf(file)).map(({ sheet, data }) => {
    const grid: GridRow[] = data
      .map((cells, at) => ({ line: at + 1, values: cells.map(textOf) }))
      .filter(({ values }) => !isBlank(values));
    return { sheet, grid, matches: findHeader(grid, known).matches };
  });
  const [best, next] = sheets.filter(({ grid }) => grid.length > 0).sort((a, b) => b.matches - a.matches);
  if (best && best.matches > 0 && next?.matches === best.matches) {
    throw new SetupError({
      file,
      message: `The sheets "${best.sheet}" and "${next.sheet}" could both be the table.`,
      remedy: "Keep one of them, or save it as a file of its own.",
    });
  }
  return tableFromGrid(best?.grid ?? [], file, known);
}

async function sheetsOf(file: string): Promise<Sheet<string>[]> {
  if ((await sizeOf(file)) > MAX_MEGABYTES * 1024 * 1024) {
    const message = `The workbook is larger than the limit of ${MAX_MEGABYTES} MB.`;
    throw new SetupError({ file, message, remedy: "Save it as CSV." });
  }
  try {
    return await readWorkbook(await readFile(file), { trim: false, parseNumber: numberAsShown });
  } catch (error) {
    throw new SetupError({
      file,
      message: `This cannot be read as an Excel workbook: ${messageOf(error)}`,
      remedy: "Save it again as .xlsx, without a password, or as CSV.",
    });
  }
}

/** Excel stores 0.1 as 0.10000000000000001. Whole numbers keep their digits. */
function numberAsShown(stored: string): string {
  return /^-?\d+$/.test(stored) ? stored : String(Number(Number(stored).toPrecision(15)));
}

function textOf(cell: unknown): string {
  return cell instanceof Date ? cell.toISOString().replace("T00:00:00.000Z", "") : String(cell ?? "");
}
