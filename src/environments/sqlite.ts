import type { Untyped } from "../core/transcript.js";
import type { Environment, EnvironmentOptions, ToolsOf } from "./environment.js";
import { fixturePath } from "./options.js";
import type { SqliteDatabase } from "./sqlite-database.js";

export interface SqliteEnvironmentOptions<Schemas> extends EnvironmentOptions<Schemas, SqliteDatabase> {
  /** A `.sql` script or a database file, as a path from the eval file or a `file:` URL. It is only read. */
  fixture: string | URL;
}

/** A world that is a SQLite database. Graders see it as `{ table: rows[] }`. */
export function sqliteEnvironment<Schemas>(
  options: SqliteEnvironmentOptions<Schemas>,
): Environment<Untyped, ToolsOf<Schemas>> {
  return {
    options: options as Environment["options"],
    ownOptions: ["fixture"],
    prepare: async (baseDir, now) => {
      const path = fixturePath(
        options.fixture,
        baseDir,
        "file",
        'a .sql script or a SQLite database, such as "./shop.sql"',
      );
      const { sqliteFixture } = await import("./sqlite-fixture.js");
      return sqliteFixture(path, now);
    },
  };
}
