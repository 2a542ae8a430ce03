import { extname } from "node:path";
import Papa from "papaparse";
import { SetupError } from "../core/errors.js";

type Row = Record<string, string>;

/** A spreadsheet cuts a cell at 32,767 characters, and says nothing. */
const MAX_CELL_LENGTH = 32_000;
const PIECES = new RegExp(`.{1,${MAX_CELL_LENGTH - 1}}(?:(?<=[\\ud800-\\udbff])[\\udc00-\\udfff])?`, "gs");

const WRITERS = new Map<string, (rows: Row[]) => Buffer>([
  [".csv", (rows) => Buffer.from(delimited(rows, ","))],
  // Excel splits UTF-16 at tabs in every country, but a CSV file only at the country's own separator.
  [".tsv", (rows) => Buffer.from(delimited(rows, "\t"), "utf16le")],
  [".jsonl", (rows) => Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join(""))],
]);

/** What turns rows into the bytes of this file. */
export function tableWriterFor(file: string): (rows: Row[]) => Buffer {
  const write = WRITERS.get(extname(file).toLowerCase());
  if (write) return write;
  throw new SetupError({
    file,
    message: "A sheet cannot be written in this format.",
    remedy: `Name a file that ends in ${[...WRITERS.keys()].join(", ")}. A spreadsheet may then save it as .xlsx.`,
  });
}

function delimited(rows: Row[], delimiter: string): string {
  const data = rows.map(withLongCellsSplit);
  const columns = [...new Set(data.flatMap(Object.keys))];
  // Papa's own pattern for a formula misses one that has several lines.
  return `\ufeff${Papa.unparse(data, { columns, delimiter, escapeFormulae: /^[=+\-@\t\r]/ })}\r\n`;
}

/** What does not fit the column `text` goes on in `text 2`, `text 3` and so on. */
function withLongCellsSplit(row: Row): Row {
  return Object.fromEntries(
    Object.entries(row).flatMap(([column, text]) =>
      (text.match(PIECES) ?? [""]).map((piece, at) => [at === 0 ? column : `${column} ${at + 1}`, piece]),
    ),
  );
}
