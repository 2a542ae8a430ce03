import { isSetupError, messageOf, SetupError, suggest } from "../core/errors.js";
import { formatPath, isObject, type Json, type JsonObject, type Path } from "../core/json.js";
import type { Connection } from "./sqlite-connection.js";
import type { SqlValue } from "./sqlite-database.js";
import type { Table } from "./sqlite-snapshot.js";
import { quoteName } from "./sqlite-text.js";

const SHAPE = 'Write rows by table, such as { "orders": [{ "id": "A-1", "status": "lost" }] }.';

/** Applies a task's `state`: a row whose primary key exists is updated in the columns given, any other is added. */
export function upsertRows(db: Connection, tables: Table[], state: Json): void {
  if (!isObject(state)) throw problem([], "It is not an object.", SHAPE);
  const names = tables.map(({ name }) => name);

  const upsertAll = (): void => {
    // Checked at the end, so that the tables can come in any order.
    db.exec("PRAGMA defer_foreign_keys = ON");
    for (const [name, rows] of Object.entries(state)) {
      const table = tables[names.indexOf(name)];
      if (!table) throw problem([name], `The fixture has no table "${name}".`, suggest(name, names));
      if (!Array.isArray(rows) || !rows.every(isObject)) throw problem([name], "It is not a list of rows.", SHAPE);
      for (const [at, row] of rows.entries()) explainingAt([name, at], () => upsert(db, table, row, at));
    }
  };
  explainingAt([], () => db.transaction(upsertAll));
}

function upsert(db: Connection, { name, columns, primaryKey }: Table, row: JsonObject, at: number): void {
  const given = Object.keys(row);
  const stray = given.find((column) => !columns.includes(column));
  if (stray !== undefined) throw problem([name, at], `The table has no column "${stray}".`, suggest(stray, columns));

  const valuesOf = (chosen: string[]): SqlValue[] => chosen.map((column) => fromJson(row[column]));
  const equated = (chosen: string[]): string[] => chosen.map((column) => `${quoteName(column)} = ?`);
  if (primaryKey.length > 0 && primaryKey.every((column) => given.includes(column))) {
    const update = `UPDATE ${quoteName(name)} SET ${equated(given).join(", ")} WHERE ${equated(primaryKey).join(" AND ")}`;
    if (db.run(update, valuesOf([...given, ...primaryKey])).changes > 0) return;
  }
  const slots = given.map(() => "?");
  db.run(`INSERT INTO ${quoteName(name)} (${given.map(quoteName)}) VALUES (${slots})`, valuesOf(given));
}

/** A BLOB is written as in snapshots. */
function fromJson(value: Json | undefined): SqlValue {
  const isBlob = isObject(value) && typeof value.hex === "string" && /^(?:[\da-f]{2})*$/i.test(value.hex);
  return isBlob ? Buffer.from(value.hex as string, "hex") : (value as SqlValue);
}

function explainingAt(path: Path, work: () => void): void {
  try {
    work();
  } catch (error) {
    if (isSetupError(error)) throw error;
    throw problem(path, `It cannot be stored: ${messageOf(error)}`, "Make the rows fit the fixture's schema.");
  }
}

function problem(path: Path, message: string, remedy: string): SetupError {
  return new SetupError({ place: formatPath(["state", ...path]), message, remedy });
}
