import type { Json, JsonObject } from "../core/json.js";
import { type Connection, fromSql } from "./sqlite-connection.js";
import { quoteName } from "./sqlite-text.js";

export interface Table {
  name: string;
  columns: string[];
  primaryKey: string[];
  /** Only such tables can be read again row by row; `virtual` ones cannot even be watched. */
  kind: "rowid" | "without-rowid" | "virtual";
}

interface TableContent {
  table: Table;
  rows: readonly JsonObject[];
  byRowid: ReadonlyMap<string, JsonObject>;
}

/** A database's content, frozen so that trials can share the rows which they did not touch. */
export type Content = readonly TableContent[];

export function stateOf(content: Content): Json {
  return Object.freeze(Object.fromEntries(content.map(({ table, rows }) => [table.name, rows]))) as Json;
}

export function readContent(db: Connection): Content {
  return tablesOf(db).map((table) => readTable(db, table));
}

/** What no table's rows show. */
export function readSchema(db: Connection): Set<string> {
  const definitions = db.all("SELECT sql FROM main.sqlite_schema WHERE type <> 'table' AND sql NOT NULL ORDER BY name");
  return new Set(definitions.map(({ sql }) => sql));
}

/** Has SQLite note every written row, also those written by triggers and cascades. `readAgain` relies on it. */
export function watchWrites(db: Connection, content: Content): void {
  const triggers = content.flatMap(({ table }, at) => {
    if (table.kind === "virtual") return [];
    return ["INSERT", "UPDATE", "DELETE"].map((event) => {
      const rowid = table.kind === "rowid" && event !== "DELETE" ? "new._rowid_" : "NULL";
      return `CREATE TEMP TRIGGER trialgate_${event}_${at} AFTER ${event} ON main.${quoteName(table.name)}
        BEGIN INSERT INTO trialgate_writes VALUES (${at}, ${rowid}); END;`;
    });
  });
  db.exec(`CREATE TEMP TABLE trialgate_writes (table_at, row_id); ${triggers.join("")}`);
}

export function forgetWrites(db: Connection): void {
  // The insert sets last_insert_rowid() back to 0, as on a new connection.
  db.exec("INSERT INTO trialgate_writes (rowid) VALUES (0); DELETE FROM trialgate_writes");
}

/** The content now, given what it was when writes were last forgotten. Only written rows are read. */
export function readAgain(db: Connection, before: Content): Content {
  if (db.changed === "nothing") return before;
  if (db.changed === "anything") return readContent(db);

  const written = new Set(db.values("SELECT DISTINCT table_at FROM trialgate_writes").map(([at]) => Number(at)));
  return before.map((content, at) => {
    const { table } = content;
    if (table.kind !== "virtual" && !written.has(at)) return content;
    if (table.kind !== "rowid") return readTable(db, table);

    const fresh = readRows(db, table, `WHERE _rowid_ IN (SELECT row_id FROM trialgate_writes WHERE table_at = ${at})`);
    const { ids } = db.get(
      `SELECT group_concat(_rowid_) AS ids FROM (SELECT _rowid_ AS _rowid_ FROM ${quoteName(table.name)} ${orderOf(table)})`,
    );
    const rows = (ids?.split(",") ?? []).map((id: string) => fresh.get(id) ?? content.byRowid.get(id));
    return { ...content, rows: Object.freeze(rows) };
  });
}

function tablesOf(db: Connection): Table[] {
  const listed = db.all(
    `SELECT name, type, wr FROM pragma_table_list
     WHERE schema = 'main' AND type IN ('table', 'virtual') AND name NOT GLOB 'sqlite_*' ORDER BY name`,
  );
  return listed.map(({ name, type, wr }) => {
    // Generated columns count; a virtual table's hidden ones do not.
    const columns = db.all("SELECT name, pk FROM pragma_table_xinfo(?, 'main') WHERE hidden <> 1", name);
    const key = columns.filter(({ pk }) => pk > 0).sort((a, b) => a.pk - b.pk);
    return {
      name,
      columns: columns.map((column) => column.name),
      primaryKey: key.map((column) => column.name),
      kind: type === "virtual" ? "virtual" : wr ? "without-rowid" : "rowid",
    };
  });
}

/** By value, so that the order in which rows were written makes no difference. */
function orderOf({ primaryKey, columns }: Table): string {
  return `ORDER BY ${(primaryKey.length > 0 ? primaryKey : columns).map(quoteName).join(", ")}`;
}

function readTable(db: Connection, table: Table): TableContent {
  const byRowid = readRows(db, table, orderOf(table));
  return { table, byRowid, rows: Object.freeze([...byRowid.values()]) };
}

function readRows(db: Connection, table: Table, clause: string): Map<string, JsonObject> {
  // libsql cuts text at a NUL and aborts on bad UTF-8, so text is fetched as bytes, and BLOBs as hexadecimal text.
  const cells = table.columns.map(quoteName).map((column) => {
    return `CASE typeof(${column}) WHEN 'text' THEN CAST(${column} AS BLOB) WHEN 'blob' THEN hex(${column}) ELSE ${column} END`;
  });
  const rowid = table.kind === "rowid" ? "_rowid_" : "NULL";
  const rows = db.values(`SELECT ${cells.join(", ")}, ${rowid} FROM main.${quoteName(table.name)} ${clause}`);
  return new Map(
    rows.map((values, position) => [
      String(values.at(-1) ?? position),
      Object.freeze(Object.fromEntries(table.columns.map((column, at) => [column, asJson(values[at])]))),
    ]),
  );
}

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

function asJson(cell: unknown): Json {
  if (cell instanceof Uint8Array) return utf8.decode(cell);
  if (typeof cell === "string") return Object.freeze({ hex: cell.toLowerCase() });
  return typeof cell === "number" && !Number.isFinite(cell) ? String(cell) : (fromSql(cell) as Json);
}
