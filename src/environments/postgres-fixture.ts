import { hash } from "node:crypto";
import pLimit from "p-limit";
import type { Json, JsonObject } from "../core/json.js";
import { rootPlace, type StateComparison } from "./diff.js";
import { signature } from "./diff-values.js";
import type { Fixture, World, WorldRequest } from "./environment.js";
import { badOption } from "./options.js";
import type { PostgresEnvironmentOptions } from "./postgres.js";
import { isUsers } from "./postgres-clock.js";
import { readSchema } from "./postgres-schema.js";
import { seatsOn } from "./postgres-seats.js";
import { PostgresServer } from "./postgres-server.js";
import { asOneCall, Session } from "./postgres-session.js";
import { readDatabase } from "./postgres-snapshot.js";
import { connected, type Template, templateFromDatabase, templateFromScript } from "./postgres-template.js";
import { upsertRows } from "./postgres-upsert.js";
import { schemaChanges } from "./schema-changes.js";

type Options = Pick<PostgresEnvironmentOptions<unknown>, "url" | "fixture" | "template"> & StateComparison;

const SEQUENCES = `SELECT format('%s.%I', relnamespace::regnamespace, relname) AS name FROM pg_class c
  WHERE relkind = 'S' AND ${isUsers("c.oid", "relnamespace")}`;

export async function postgresFixture(options: Options, baseDir: string, now: Date | undefined): Promise<Fixture> {
  const { url, fixture, template } = options;
  if ((fixture === undefined) === (template === undefined)) {
    const remedy = "Give either `fixture`, a .sql script, or `template`, a database on the server.";
    throw badOption("fixture", "The environment needs exactly one start state.", remedy);
  }
  const server = new PostgresServer(url);
  try {
    await server.start();
    const made = await (template === undefined
      ? templateFromScript(server, fixture, baseDir, now)
      : templateFromDatabase(server, template, now));
    return await copiesOf(made, server, options, now !== undefined);
  } catch (error) {
    await server.close();
    throw error;
  }
}

async function copiesOf(
  template: Template,
  server: PostgresServer,
  comparison: StateComparison,
  isClockStopped: boolean,
): Promise<Fixture> {
  const { tables, state, schema, sequences } = await connected(server, template.name, async (client) => ({
    ...(await readDatabase(client)),
    schema: await readSchema(client),
    sequences: (await client.query(SEQUENCES)).rows.map(({ name }) => name),
  }));
  if (tables.length === 0) throw badOption("fixture", "The database has no table.", "Create one.");
  const takeSeat = seatsOn(server);
  // What no time limit waits for goes one at a time, and so is never far ahead of the database for reference actions.
  const atLeisure = pLimit(1);
  const spare: string[] = [];

  async function reserve(): Promise<() => void> {
    const leave = await takeSeat();
    // If this fails, so will `open`, which is the one to report it.
    await atLeisure(() => server.copy(template.name)).then(
      (name) => spare.push(name),
      () => {},
    );
    return leave;
  }

  async function open({ changes }: WorldRequest): Promise<World> {
    const name = spare.pop() ?? (await server.copy(template.name));
    // On a connection of its own, which no setting, transaction or running statement of a tool can affect.
    const read = (): Promise<Json> =>
      connected(server, name, async (client) => {
        const rows = (await readDatabase(client)).state as JsonObject;
        return Object.freeze({ ...rows, ...schemaChanges(schema, await readSchema(client)) });
      });
    let session: Session | undefined;
    const close = async (): Promise<void> => {
      await session?.end();
      atLeisure(() => server.drop(name));
    };
    const begin = async (): Promise<Session> => {
      const client = await server.connect(name);
      session = new Session(client, sequences, isClockStopped);
      await client.query("SET TimeZone = 'UTC'; SET synchronous_commit = off");
      return session;
    };
    try {
      let start = state;
      if (changes !== undefined) {
        const setup = await begin();
        await upsertRows(setup.db, tables, changes);
        start = await setup.end().then(read);
      }
      const tools = await begin();
      const snapshot = async (): Promise<Json> => {
        const { isBusy } = tools;
        await tools.end();
        // The server goes on with a statement whose client has left, and keeps its locks.
        if (isBusy) await server.disconnectAll(name);
        return read();
      };
      return { handle: tools.db, start, snapshot, close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  // Migrations leave the time at which they ran, which is another on each machine.
  const meaning = template.script ?? JSON.stringify([tables, signature(state, rootPlace(comparison))]);
  const dispose = (): Promise<void> => atLeisure(() => server.close());
  return { identity: hash("sha256", meaning, "hex"), reserve, open, aroundCall: asOneCall, dispose };
}
