import type pg from "pg";
import { messageOf, SetupError, suggest } from "../core/errors.js";
import { badOption, fixturePath } from "./options.js";
import { addClock, stopSchemaClock, withStoppedClock } from "./postgres-clock.js";
import { readScript, scriptError } from "./postgres-script.js";
import type { PostgresServer } from "./postgres-server.js";

/** A database of this process's own, to which nobody is connected, so that it can be copied at any time. */
export interface Template {
  name: string;
  /** The script that made it, if one did. */
  script?: string;
}

export async function templateFromScript(
  server: PostgresServer,
  fixture: unknown,
  baseDir: string,
  now: Date | undefined,
): Promise<Template> {
  const file = fixturePath(fixture, baseDir, "file", 'a .sql script, such as "./shop.sql"');
  const script = await readScript(file);
  const sql = now ? withStoppedClock(script) : script;
  const name = await server.copy("template0");
  await connected(server, name, async (client) => {
    if (now) await addClock(client, now);
    // As one query it runs in a transaction, in which it can neither create nor drop a database.
    await client.query(`SET TimeZone = 'UTC'; ${now ? "SELECT setseed(0);" : ""}`);
    await client.query(`${sql}\n;SELECT`).catch((error) => Promise.reject(scriptError(file, sql, error)));
    if (client.getTransactionStatus() !== "I") {
      throw new SetupError({ file, message: "A transaction is left open.", remedy: "Add COMMIT." });
    }
  });
  return { name, script };
}

export async function templateFromDatabase(
  server: PostgresServer,
  source: unknown,
  now: Date | undefined,
): Promise<Template> {
  const databases = await server.ask("SELECT datname, datname = current_database() AS ours FROM pg_database");
  const found = databases.find(({ datname }) => datname === source);
  if (!found) {
    const names = databases.map(({ datname }) => datname);
    throw badOption("template", `The server has no database "${source}".`, suggest(String(source), names));
  }
  if (found.ours) {
    const message = "The URL names the template, which cannot be copied while anyone is connected to it.";
    throw badOption("template", message, "Name another database in the URL, such as postgres.");
  }
  const name = await server.copy(found.datname).catch((error) => {
    throw badOption(
      "template",
      `It cannot be copied: ${messageOf(error)}.`,
      "The role must own it, and nobody be connected.",
    );
  });
  if (now) await connected(server, name, (client) => addClock(client, now).then(() => stopSchemaClock(client)));
  return { name };
}

export async function connected<T>(
  server: PostgresServer,
  name: string,
  work: (client: pg.Client) => Promise<T>,
): Promise<T> {
  const client = await server.connect(name);
  return work(client).finally(() => client.end());
}
