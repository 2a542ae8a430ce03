import { readFile } from "node:fs/promises";
import type pg from "pg";
import { messageOf, SetupError, suggest } from "../core/errors.js";
import { badOption, fixturePath } from "./options.js";
import { addClock, QUOTED, stopSchemaClock, withStoppedClock } from "./postgres-clock.js";
import type { PostgresServer } from "./postgres-server.js";

/** A database of this process's own, to which nobody is connected, so that it can be copied at any time. */
export interface Template {
  name: string;
  /** The script that made it, if one did. */
  script?: string;
}

/** Commands that only psql knows. */
const PSQL_ONLY = new RegExp(String.raw`${QUOTED}|(?<command>^\\.*|^COPY\b[^;]*\bFROM\s+stdin\b)`, "gim");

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
    await client.query(`${sql}\n;SELECT`).catch((error: pg.DatabaseError) => {
      const line = error.position ? lineAt([...sql], Number(error.position) - 1) : undefined;
      const message = `PostgreSQL says: ${[error.message, error.detail].filter(Boolean).join(". ").replace(/\.$/, "")}.`;
      throw new SetupError({ file, line, message, remedy: "Fix the statement." });
    });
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

async function readScript(file: string): Promise<string> {
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file));
    if (text.includes("\0")) throw new Error("it is not UTF-8 text");
  } catch (error) {
    const remedy = "Name a .sql script, in UTF-8, by its path from the eval file.";
    throw new SetupError({ file, message: `The fixture cannot be read: ${messageOf(error)}.`, remedy });
  }
  return text.replace(/\r\n?/g, "\n").replace(PSQL_ONLY, (whole, ...rest) => {
    const [offset, script, { command }] = rest.slice(-3);
    if (!command) return whole;
    // pg_dump puts these two around every dump.
    if (/^\\(?:un)?restrict\b/.test(command)) return "";
    const remedy = "Write plain SQL; `pg_dump --inserts --no-owner` does.";
    throw new SetupError({ file, line: lineAt(script.split(""), offset), message: "Only psql can run this.", remedy });
  });
}

function lineAt(characters: string[], position: number): number {
  return characters.slice(0, position).filter((character) => character === "\n").length + 1;
}
