import { extname } from "node:path";
import { SetupError } from "../core/errors.js";
import { MAX_ROWS, type Table, tooManyRows } from "./table-grid.js";
import { readTextFile } from "./text.js";

export type { Table, TableRow } from "./table-grid.js";

type Reader = (file: string, known: readonly string[], isUsed: (column: string) => boolean) => Promise<Table>;

const delimited: Reader = async (file, known) =>
  (await import("./table-csv.js")).tableFromDelimited(await readTextFile(file), file, known);
const json: Reader = async (file, known) =>
  (await import("./table-json.js")).tableFromJson(await readTextFile(file), file, known);
const workbook: Reader = async (file, known, isUsed) =>
  (await import("./table-xlsx.js")).tableFromWorkbook(file, known, isUsed);

const READERS = new Map(
  Object.entries({
    ".csv": delimited,
    ".tsv": delimited,
    ".txt": delimited,
    ".xlsx": workbook,
    ".jsonl": json,
    ".ndjson": json,
    ".json": json,
  }),
);

/**
 * The rows of a file that are not empty, as text.
 * `known` are the columns that the caller looks for. They tell the header from a title above it, and come back in
 * the caller's spelling, whatever letter case, spaces, `_` or `-` the file has in them.
 * A workbook's error cells are refused in the columns that `isUsed` names.
 */
export async function readTable(
  file: string,
  known: readonly string[],
  isUsed = (column: string): boolean => known.includes(column),
): Promise<Table> {
  const extension = extname(file).toLowerCase();
  const read = READERS.get(extension);
  if (!read) {
    throw new SetupError({
      file,
      message: `A table cannot be read from a file ${extension ? `that ends in ${extension}` : "without an extension"}.`,
      remedy: `Save it as one of ${[...READERS.keys()].join(", ")}.`,
    });
  }
  const table = await read(file, known, isUsed);
  if (table.rows.length > MAX_ROWS) throw tooManyRows(file);
  if (table.rows.length > 0) return table;
  throw new SetupError({ file, message: "The table has no rows.", remedy: "Check that it was saved in full." });
}

export function requireColumns({ columns }: Table, needed: readonly string[], file: string): void {
  const missing = needed.filter((name) => !columns.includes(name));
  if (missing.length === 0) return;
  const found = columns.slice(0, 12).map((name) => JSON.stringify(name.slice(0, 40)));
  throw new SetupError({
    file,
    message: `There is no column ${missing.map((name) => `"${name}"`).join(" or ")}.`,
    remedy: `Add or rename it. The columns are ${found.join(", ")}${columns.length > found.length ? ", …" : "."}`,
  });
}
