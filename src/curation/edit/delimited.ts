import { isDeepStrictEqual } from "node:util";
import escapeStringRegexp from "escape-string-regexp";
import { delimiterIn } from "../../formats/table-csv.js";
import { findHeader, type GridRow, isBlank } from "../../formats/table-grid.js";
import { knownColumns } from "../../formats/task-table.js";
import { rowFor } from "./columns.js";
import { NO_COLUMNS, UnsafeEdit } from "./editor.js";
import { insertion, type Span, textEditor } from "./text.js";

type Row = GridRow & { spans: Span[]; end: number };

export const delimitedEditor = textEditor((text, { file, mapping }) => {
  const known = knownColumns(mapping);
  const found = delimiterIn(text, known);
  const rows = rowsOf(text, found).filter(({ values }) => !isBlank(values));
  const { at, matches } = findHeader(rows, known);
  const header = rows[at];
  if (!header || matches === 0) throw new UnsafeEdit(NO_COLUMNS);
  const byLine = new Map(rows.map((row) => [row.line, row]));
  return {
    slotsOf({ line = 0 }) {
      const { values = [], spans = [] } = byLine.get(line) ?? {};
      return spans.map((span, column) => ({ ...span, name: header.values[column] ?? "", text: values[column] ?? "" }));
    },
    append(task) {
      const delimiter = header.values.length > 1 ? found : unusedDelimiter(text, file);
      const quotesAll = header.spans.every(({ start }) => text[start] === '"');
      const written = (cell: string): string =>
        quotesAll || needsQuotes(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
      const { cells, added } = rowFor(task, header.values, mapping);
      // Every row keeps as many cells as the header has, which may be repeated further down.
      const widened = (added.length > 0 ? rows.slice(at) : []).map(({ values, end }) => {
        const empty = Array.from({ length: cells.length - values.length }, () => "");
        const more = isDeepStrictEqual(values, header.values) ? added.map(written) : empty;
        return insertion(end, more.map((cell) => delimiter + cell).join(""));
      });
      const row = insertion((rows.at(-1) as Row).end, `\n${cells.map(asText).map(written).join(delimiter)}`);
      return { splices: [...widened, row], added };
    },
  };
});

/** For a table of one column, whose cells need no quotes around a comma. */
function unusedDelimiter(text: string, file: string): string {
  const unquoted = text.replace(/^"[^"]*(?:""[^"]*)*"/gm, "");
  return (/\.csv$/i.test(file) && [",", ";"].find((sign) => !unquoted.includes(sign))) || "\t";
}

function needsQuotes(cell: string): boolean {
  return /[",;|\t\r\n]|^\s|\s$/.test(cell);
}

/** A spreadsheet would run a cell that begins like a formula. The reader drops the space again. */
function asText(cell: string): string {
  return /^\s*[=+\-@]/.test(cell) ? ` ${cell}` : cell;
}

/** The reader's parser gives no positions of cells. The file has been read by it, so its quotes are in order. */
function rowsOf(text: string, delimiter: string): Row[] {
  const sign = escapeStringRegexp(delimiter);
  const cell = new RegExp(`("([^"]*(?:""[^"]*)*)"[^${sign}\\r\\n]*|[^${sign}\\r\\n]*)(${sign}|\\r\\n?|\\n|$)`, "gy");
  const rows: Row[] = [];
  let line = 1;
  let row: Row | undefined;
  for (const { 0: whole, 1: raw = "", 2: quoted, 3: ending, index } of text.matchAll(cell)) {
    row ??= { line, values: [], spans: [], end: 0 };
    row.end = index + raw.length;
    row.values.push(quoted?.replaceAll('""', '"') ?? raw);
    row.spans.push({ start: index, end: row.end });
    line += whole.match(/\r\n?|\n/g)?.length ?? 0;
    if (ending === delimiter) continue;
    rows.push(row);
    row = undefined;
  }
  return rows;
}
