import type { Untyped } from "../core/transcript.js";
import type { Environment, EnvironmentOptions, ToolsOf } from "./environment.js";

/** One trial's database, as tools get it. Every method takes one statement, with a value for each of `$1`, `$2`, … */
export interface PostgresDatabase {
  all<Row = Untyped>(sql: string, ...values: unknown[]): Promise<Row[]>;
  get<Row = Untyped>(sql: string, ...values: unknown[]): Promise<Row | undefined>;
  run(sql: string, ...values: unknown[]): Promise<{ changes: number }>;
  /** As in node-postgres, for code that is written for its client. */
  query<Row = Untyped>(sql: string, values?: unknown[]): Promise<{ rows: Row[]; rowCount: number | null }>;
  /** Undoes the writes of `work` if it throws. Other calls of the trial wait until it ends. */
  transaction<Result>(work: (db: PostgresDatabase) => Result | Promise<Result>): Promise<Result>;
}

export interface PostgresEnvironmentOptions<Schemas> extends EnvironmentOptions<Schemas, PostgresDatabase> {
  /** A server for tests, and a role that may create databases. The database that it names is not changed. */
  url: string | undefined;
  /** A `.sql` script, as a path from the eval file or a `file:` URL. */
  fixture?: string | URL;
  /** In place of `fixture`: a database on that server, which is only copied. */
  template?: string;
}

/** A world that is a PostgreSQL database. Graders see it as `{ table: rows[] }`. */
export function postgresEnvironment<Schemas>(
  options: PostgresEnvironmentOptions<Schemas>,
): Environment<Untyped, ToolsOf<Schemas>> {
  return {
    options: options as Environment["options"],
    ownOptions: ["url", "fixture", "template"],
    prepare: async (baseDir, now) => (await import("./postgres-fixture.js")).postgresFixture(options, baseDir, now),
  };
}
