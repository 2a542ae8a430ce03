import Papa from "papaparse";
import { SetupError } from "../core/errors.js";
import {
  findHeader,
  type GridRow,
  HEADER_ROWS,
  isBlank,
  MAX_ROWS,
  type Table,
  tableFromGrid,
  tooManyRows,
} from "./table-grid.js";

const DELIMITERS = [",", ";", "\t", "|"];
const NO_DELIMITER = "\0";
const HEAD_LENGTH = 100_000;
/** Excel's way to name the delimiter. */
const SEP_LINE = /^"?sep=(.)"?[,;\t]*(?=\n)/i;

export function tableFromDelimited(source: string, file: string, known: readonly string[]): Table {
  if (source.includes("\0")) {
    throw new SetupError({
      file,
      message: "This is not text. It may be a workbook, or UTF-16 without a byte order mark.",
      remedy: "Save it as CSV in UTF-8, or give a workbook the ending .xlsx.",
    });
  }
  const text = source.replace(/\r\n?/g, "\n").replace(SEP_LINE, "");
  const { grid, brokenLine } = gridOf(text, delimiterIn(source, known), MAX_ROWS + HEADER_ROWS + 1);
  if (brokenLine !== undefined) {
    throw new SetupError({
      file,
      line: brokenLine,
      message: "A quoted cell in this row does not end where it should.",
      remedy: 'Close the quote, put no space before it, and write a quote inside a cell as "".',
    });
  }
  if (grid.length > MAX_ROWS + HEADER_ROWS) throw tooManyRows(file);
  return tableFromGrid(grid, file, known);
}

export function delimiterIn(source: string, known: readonly string[]): string {
  const head = source.slice(0, HEAD_LENGTH).replace(/\r\n?/g, "\n");
  return SEP_LINE.exec(head)?.[1] ?? delimiterOf(head, known);
}

/** The one that brings out the header. A guess from the shape of the rows is misled by titles and decimal commas. */
function delimiterOf(head: string, known: readonly string[]): string {
  const tried = DELIMITERS.map((delimiter) => {
    const { grid } = gridOf(head, delimiter, HEADER_ROWS);
    const { at, matches } = findHeader(grid, known);
    return { delimiter, matches, width: grid[at]?.values.length ?? 0 };
  });
  const [best] = tried.sort((a, b) => b.matches - a.matches || b.width - a.width);
  // A spreadsheet quotes only its own separator, and a single column does not show which that is.
  return best?.width === 1 && best.matches === 1 ? NO_DELIMITER : (best?.delimiter ?? ",");
}

function gridOf(text: string, delimiter: string, maxRows: number): { grid: GridRow[]; brokenLine?: number } {
  const grid: GridRow[] = [];
  let brokenLine: number | undefined;
  let line = 1;
  Papa.parse<string[]>(text, {
    delimiter,
    newline: "\n",
    step({ data: values, errors }, parser) {
      // People type a space after the separator, and the quote behind it then opens no cell.
      for (const [at, value] of values.entries()) {
        if (!/^ +"/.test(value)) continue;
        values[at] = value.replace(/^ +"((?:[^"]|"")*)" *$/, (_, inner: string) => inner.replaceAll('""', '"'));
        if (value.split('"').length % 2 === 0) brokenLine ??= line;
      }
      if (errors.length > 0) brokenLine ??= line;
      if (!isBlank(values)) grid.push({ line, values });
      if (grid.length >= maxRows) parser.abort();
      line++;
      for (const value of values) if (value.includes("\n")) line += value.split("\n").length - 1;
    },
  });
  return { grid, brokenLine };
}
