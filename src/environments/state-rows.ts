// A task's `state` for a database: `{ table: rows[] }`.
import { isSetupError, messageOf, SetupError, suggest } from "../core/errors.js";
import { formatPath, isObject, type Json, type JsonObject, type Path } from "../core/json.js";

const SHAPE = 'Write rows by table, such as { "orders": [{ "id": "A-1", "status": "lost" }] }.';

export interface TableShape {
  name: string;
  columns: string[];
  primaryKey: string[];
}

export interface StateRow<Table> {
  table: Table;
  row: JsonObject;
  path: Path;
}

/** Throws a SetupError for a table or column that the fixture does not have. */
export function rowsIn<Table extends TableShape>(state: Json, tables: readonly Table[]): StateRow<Table>[] {
  if (!isObject(state)) throw stateProblem([], "It is not an object.", SHAPE);
  const names = tables.map(({ name }) => name);
  return Object.entries(state).flatMap(([name, rows]) => {
    const table = tables[names.indexOf(name)];
    if (!table) throw stateProblem([name], `The fixture has no table "${name}".`, suggest(name, names));
    if (!Array.isArray(rows) || !rows.every(isObject)) throw stateProblem([name], "It is not a list of rows.", SHAPE);
    return rows.map((row, at) => {
      const stray = Object.keys(row).find((column) => !table.columns.includes(column));
      if (stray === undefined) return { table, row, path: [name, at] };
      throw stateProblem([name, at], `The table has no column "${stray}".`, suggest(stray, table.columns));
    });
  });
}

export function hasWholeKey(row: JsonObject, { primaryKey }: TableShape): boolean {
  return primaryKey.length > 0 && primaryKey.every((column) => Object.hasOwn(row, column));
}

/** Bytes are written as in snapshots: `{ hex: "00ff" }`. */
export function hexOf(value: Json | undefined): string | undefined {
  const hex = isObject(value) ? value.hex : undefined;
  return typeof hex === "string" && /^(?:[\da-f]{2})*$/i.test(hex) ? hex : undefined;
}

export function unstorable(path: Path, error: unknown): SetupError {
  if (isSetupError(error)) return error;
  return stateProblem(path, `It cannot be stored: ${messageOf(error)}`, "Make the rows fit the fixture's schema.");
}

function stateProblem(path: Path, message: string, remedy: string): SetupError {
  return new SetupError({ place: formatPath(["state", ...path]), message, remedy });
}
