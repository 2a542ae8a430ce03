import type { Json, JsonObject, Path } from "../core/json.js";
import type { Connection } from "./sqlite-connection.js";
import type { SqlValue } from "./sqlite-database.js";
import type { Table } from "./sqlite-snapshot.js";
import { quoteName } from "./sqlite-text.js";
import { hasWholeKey, hexOf, rowsIn, unstorable } from "./state-rows.js";

/** Applies a task's `state`: a row whose primary key exists is updated in the columns given, any other is added. */
export function upsertRows(db: Connection, tables: Table[], state: Json): void {
  const rows = rowsIn(state, tables);
  const upsertAll = (): void => {
    // Checked at the end, so that the tables can come in any order.
    db.exec("PRAGMA defer_foreign_keys = ON");
    for (const { table, row, path } of rows) explainingAt(path, () => upsert(db, table, row));
  };
  explainingAt([], () => db.transaction(upsertAll));
}

function upsert(db: Connection, table: Table, row: JsonObject): void {
  const { name, primaryKey } = table;
  const given = Object.keys(row);
  const valuesOf = (chosen: string[]): SqlValue[] => chosen.map((column) => fromJson(row[column]));
  const equated = (chosen: string[]): string[] => chosen.map((column) => `${quoteName(column)} = ?`);
  if (hasWholeKey(row, table)) {
    const update = `UPDATE ${quoteName(name)} SET ${equated(given).join(", ")} WHERE ${equated(primaryKey).join(" AND ")}`;
    if (db.run(update, valuesOf([...given, ...primaryKey])).changes > 0) return;
  }
  const slots = given.map(() => "?");
  db.run(`INSERT INTO ${quoteName(name)} (${given.map(quoteName)}) VALUES (${slots})`, valuesOf(given));
}

function fromJson(value: Json | undefined): SqlValue {
  const hex = hexOf(value);
  return hex === undefined ? (value as SqlValue) : Buffer.from(hex, "hex");
}

function explainingAt(path: Path, work: () => void): void {
  try {
    work();
  } catch (error) {
    throw unstorable(path, error);
  }
}
