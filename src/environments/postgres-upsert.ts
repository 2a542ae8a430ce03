import type { Json, JsonObject } from "../core/json.js";
import type { PostgresDatabase } from "./postgres.js";
import type { PostgresTable } from "./postgres-snapshot.js";
import { quoteName } from "./sqlite-text.js";
import { hasWholeKey, hexOf, rowsIn, type StateRow, unstorable } from "./state-rows.js";

const FOREIGN_KEY_VIOLATION = "23503";

/** Applies a task's `state`: a row whose primary key exists is updated in the columns given, any other is added. */
export async function upsertRows(db: PostgresDatabase, tables: PostgresTable[], state: Json): Promise<void> {
  // A row that refers to a later one is tried again, so that the tables can come in any order.
  for (let rows = rowsIn(state, tables); rows.length > 0; ) {
    const waiting: StateRow<PostgresTable>[] = [];
    for (const one of rows) {
      await upsert(db, one.table, one.row).catch((error) => {
        const isStuck = waiting.push(one) === rows.length;
        if (error.code !== FOREIGN_KEY_VIOLATION || isStuck) throw unstorable(one.path, error);
      });
    }
    rows = waiting;
  }
}

async function upsert(db: PostgresDatabase, table: PostgresTable, row: JsonObject): Promise<void> {
  const { sql, primaryKey, columns, types } = table;
  const given = Object.keys(row);
  if (given.length === 0) return void (await db.run(`INSERT INTO ${sql} DEFAULT VALUES`));
  const fields = given.map((column) => {
    const hex = types[columns.indexOf(column)] === "bytea" ? hexOf(row[column]) : undefined;
    return [column, hex === undefined ? row[column] : `\\x${hex}`];
  });
  const json = JSON.stringify(Object.fromEntries(fields));
  // The server turns JSON into each column's type.
  const source = `json_populate_record(NULL::${sql}, $1) given`;

  if (hasWholeKey(row, table)) {
    const same = primaryKey
      .map(quoteName)
      .map((key) => `t.${key} = given.${key}`)
      .join(" AND ");
    const changes = given
      .filter((column) => !primaryKey.includes(column))
      .map(quoteName)
      .map((column) => `${column} = given.${column}`);
    const update = changes.length > 0 ? `UPDATE ${sql} t SET ${changes} FROM` : `SELECT FROM ${sql} t,`;
    if ((await db.run(`${update} ${source} WHERE ${same}`, json)).changes > 0) return;
  }
  const names = given.map(quoteName);
  await db.run(`INSERT INTO ${sql} (${names}) OVERRIDING SYSTEM VALUE SELECT ${names} FROM ${source}`, json);
  // As in SQLite, the next id comes after one that was given outright.
  for (const column of given.filter((name) =>
    /^(?:smallint|integer|bigint)$/.test(types[columns.indexOf(name)] ?? ""),
  )) {
    const advance = `SELECT setval(id, $3) FROM (SELECT pg_get_serial_sequence($1, $2)::regclass AS id) serial
      JOIN pg_sequence ON seqrelid = id WHERE $3::int8 >= coalesce(pg_sequence_last_value(id), seqstart)`;
    await db.run(advance, sql, column, row[column]);
  }
}
