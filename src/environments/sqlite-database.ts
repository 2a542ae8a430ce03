import type { Untyped } from "../core/transcript.js";

/** Booleans are stored as 1 and 0, dates as ISO text, and undefined as NULL. */
export type SqlValue = string | number | bigint | boolean | Date | Uint8Array | null | undefined;

/** One value for each `?`, or one object for `:named` parameters. */
export type SqlParameters = SqlValue[] | [SqlValue[]] | [Record<string, SqlValue>];

/** One trial's database, as tools get it. Every method is synchronous and takes one statement. */
export interface SqliteDatabase {
  all<Row = Untyped>(sql: string, ...parameters: SqlParameters): Row[];
  get<Row = Untyped>(sql: string, ...parameters: SqlParameters): Row | undefined;
  run(sql: string, ...parameters: SqlParameters): { changes: number; lastInsertRowid: number };
  /** Runs `work` at once, and undoes its writes if it throws. */
  transaction<Result>(work: () => Result): Result;
}
