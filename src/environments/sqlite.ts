import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { SetupError } from "../core/errors.js";
import { preview } from "../core/json.js";
import type { Untyped } from "../core/transcript.js";
import type { Environment, EnvironmentOptions, ToolsOf } from "./environment.js";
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
    prepare: async (baseDir) => {
      const path = pathOf(options.fixture, baseDir);
      const { sqliteFixture } = await import("./sqlite-fixture.js");
      return sqliteFixture(path);
    },
  };
}

function pathOf(fixture: unknown, baseDir: string): string {
  const text = fixture instanceof URL ? fixture.href : fixture;
  if (typeof text === "string" && text.startsWith("file:")) return fileURLToPath(text);
  if (typeof text === "string" && !text.includes("://")) return resolve(baseDir, text);
  throw new SetupError({
    place: "fixture",
    message: `It must name a file, but is ${preview(text)}.`,
    remedy: 'Give the path of a .sql script or a SQLite database, such as "./shop.sql".',
  });
}
