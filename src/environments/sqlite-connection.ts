import Libsql from "libsql";
import { preview } from "../core/json.js";
import type { Untyped } from "../core/transcript.js";
import { atInstant } from "./sqlite-clock.js";
import type { SqliteDatabase, SqlParameters } from "./sqlite-database.js";
import { type SqlStatement, statementsIn } from "./sqlite-text.js";

interface Prepared extends SqlStatement {
  native: Libsql.Statement;
  columns: string[];
}

const MAX_PREPARED = 500;

const READS = /^(?:select|values|pragma (?:table_\w+|index_\w+|foreign_key_list|data_version))\b/;
const WRITES_ROWS = /^(?:insert|update|delete|replace|with|begin|commit|end|rollback|savepoint|release)\b/;
const OPENS_FILES = /^(?:attach|vacuum)\b/;

/** Nothing here has to survive a crash, so nothing is synced and no journal file is made. */
export const SCRATCH_SETTINGS = "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; PRAGMA temp_store = MEMORY";

/**
 * libsql, made safe to hand to tools. It aborts the whole process on a boolean, an object or a lone Buffer, binds
 * whole numbers as floats, keeps old values for missing parameters, and leaves statements open after `run` and `get`.
 */
export class Connection implements SqliteDatabase {
  /** The most that was done since this was last reset. `anything` covers the schema and the connection's settings. */
  changed: "nothing" | "rows" | "anything" = "nothing";
  private readonly native: Libsql.Database;
  private readonly prepared = new Map<string, Prepared>();

  constructor(
    path: string,
    private readonly now?: Date,
  ) {
    this.native = new Libsql(path);
    this.native.exec(`${SCRATCH_SETTINGS}; PRAGMA foreign_keys = ON`);
  }

  all<Row = Untyped>(sql: string, ...parameters: SqlParameters): Row[] {
    const statement = this.prepare(sql);
    return this.execute(statement, parameters).map(
      (values) => Object.fromEntries(statement.columns.map((name, at) => [name, fromSql(values[at])])) as Row,
    );
  }

  get<Row = Untyped>(sql: string, ...parameters: SqlParameters): Row | undefined {
    return this.all<Row>(sql, ...parameters)[0];
  }

  run(sql: string, ...parameters: SqlParameters): ReturnType<SqliteDatabase["run"]> {
    const statement = this.prepare(sql);
    if (statement.columns.length === 0) {
      const { changes, lastInsertRowid } = statement.native.run(this.bind(statement, parameters));
      return { changes, lastInsertRowid: Number(lastInsertRowid) };
    }
    const changes = this.execute(statement, parameters).length;
    return { changes, lastInsertRowid: this.get("SELECT last_insert_rowid() AS id").id };
  }

  transaction<Result>(work: () => Result): Result {
    this.native.exec("SAVEPOINT work");
    try {
      const result = work();
      if (result instanceof Promise) {
        result.catch(() => {});
        throw new TypeError("db.transaction() takes a synchronous function.");
      }
      this.native.exec("RELEASE work");
      return result;
    } catch (error) {
      // A conflict can have rolled back everything already.
      if (this.native.inTransaction) this.native.exec("ROLLBACK TO work; RELEASE work");
      throw error;
    }
  }

  /** Rows as lists of libsql's own values, in which every integer is a bigint. */
  values(sql: string, ...parameters: SqlParameters): unknown[][] {
    return this.execute(this.prepare(sql), parameters);
  }

  /** Runs a script of our own, which does not count as a change. */
  exec(script: string): void {
    this.native.exec(script);
  }

  dropUncommitted(): void {
    if (this.native.inTransaction) this.native.exec("ROLLBACK");
  }

  close(): void {
    this.prepared.clear();
    this.native.close();
  }

  private execute(statement: Prepared, parameters: SqlParameters): unknown[][] {
    return statement.native.all(this.bind(statement, parameters)) as unknown[][];
  }

  private bind(statement: Prepared, parameters: SqlParameters): unknown[] {
    const values = inOrder(statement, parameters).map(toSql);
    if (READS.test(statement.opening)) return values;
    if (!WRITES_ROWS.test(statement.opening)) {
      this.changed = "anything";
      this.prepared.clear();
    } else if (this.changed === "nothing") this.changed = "rows";
    return values;
  }

  private prepare(sql: string): Prepared {
    const known = this.prepared.get(sql);
    if (known) return known;

    const [statement, another] = statementsIn(sql);
    if (!statement || another) throw new Error(`Give exactly one SQL statement at a time, not ${preview(sql)}.`);
    if (OPENS_FILES.test(statement.opening)) throw new Error("A trial's database cannot open other files.");
    const asWritten = this.native.prepare(statement.sql);
    const columns = asWritten.columns().map(({ name }) => name);
    const native = (this.now ? this.native.prepare(atInstant(statement.sql, this.now)) : asWritten).safeIntegers(true);
    const prepared = { ...statement, columns, native: columns.length > 0 ? native.raw(true) : native };

    if (this.prepared.size >= MAX_PREPARED) this.prepared.clear();
    this.prepared.set(sql, prepared);
    return prepared;
  }
}

function inOrder({ sql, parameters: wanted }: SqlStatement, given: SqlParameters): unknown[] {
  const [first] = given;
  const isNamed = given.length === 1 && Object.prototype.toString.call(first) === "[object Object]";
  if (isNamed && !wanted.includes("?")) {
    return wanted.map((parameter) => {
      const name = parameter.slice(1);
      if (!Object.hasOwn(first as object, name)) throw new TypeError(`No value for ${parameter} in ${preview(sql)}.`);
      return (first as Record<string, unknown>)[name];
    });
  }
  const values = given.length === 1 && Array.isArray(first) ? first : given;
  if (values.length === wanted.length) return values;
  throw new TypeError(`${preview(sql)} takes ${wanted.length} values, but got ${values.length}.`);
}

function toSql(value: unknown): unknown {
  if (value === undefined || value === null) return null;
  if (typeof value === "boolean" || Number.isSafeInteger(value)) return BigInt(value as boolean | number);
  if (value instanceof Date) return value.toISOString();
  if (typeof value === "string" || typeof value === "bigint" || value instanceof Uint8Array) return value;
  if (typeof value === "number" && !Number.isNaN(value)) return value;
  const what = typeof value === "number" ? "NaN" : `a value of type ${typeof value}`;
  throw new TypeError(`SQLite cannot store ${what}. Pass text, a number, a boolean, a date, bytes or null.`);
}

/** An integer too large for a number becomes text, which JSON can carry and SQLite converts back. */
export function fromSql(value: unknown): unknown {
  if (typeof value !== "bigint") return value;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}
