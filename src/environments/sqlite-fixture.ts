import { createHash } from "node:crypto";
import { closeSync, ftruncateSync, openSync, writeFileSync, writeSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { isSetupError, messageOf, SetupError } from "../core/errors.js";
import type { Json, JsonObject } from "../core/json.js";
import type { Fixture, World } from "./environment.js";
import { schemaChanges } from "./schema-changes.js";
import { Connection } from "./sqlite-connection.js";
import type { SqliteDatabase } from "./sqlite-database.js";
import { readSeed, withScratchFile } from "./sqlite-seed.js";
import {
  type Content,
  forgetWrites,
  readAgain,
  readContent,
  readSchema,
  stateOf,
  watchWrites,
} from "./sqlite-snapshot.js";
import { upsertRows } from "./sqlite-upsert.js";

/** A private database file, and a connection to it. */
interface Seeded {
  content: Content;
  schema: Set<string>;
}

interface Copy {
  db: Connection;
  descriptor: number;
}

/**
 * libsql frees a closed connection only when its statements are garbage collected, so a connection for each trial
 * would hold on to gigabytes. A copy therefore serves one trial after another, reset to the seed byte for byte.
 */
export function sqliteFixture(file: string, now?: Date): Fixture {
  const { image, content, schema, identity } = loadFixture(file, now);
  const idle: Copy[] = [];
  let isDisposed = false;

  const take = (): Copy => {
    const copy = idle.pop();
    if (copy) return copy;
    const fresh = openCopy(image, now);
    watchWrites(fresh.db, content);
    return fresh;
  };

  const giveBack = (copy: Copy): void => {
    if (!isDisposed && reset(copy, image)) idle.push(copy);
    else discard(copy);
  };

  return {
    identity,
    open: ({ changes }) => {
      const copy = take();
      return openWorld(copy.db, { content, schema }, changes, () => giveBack(copy));
    },
    dispose: () => {
      isDisposed = true;
      idle.splice(0).forEach(discard);
    },
  };
}

function openWorld(
  connection: Connection,
  { content: seeded, schema }: Seeded,
  changes: Json | undefined,
  release: () => void,
): World {
  let isOpen = true;
  const close = (): Promise<void> => {
    if (isOpen) release();
    isOpen = false;
    // libsql's garbage is freed between turns of the event loop, and an instant agent never takes one.
    return nextTurn();
  };
  // A tool can outlive its trial, and must not reach into the next one.
  const db = (): Connection => {
    if (!isOpen) throw new Error("The trial has ended, and its database is closed.");
    return connection;
  };
  const handle: SqliteDatabase = {
    all: (sql, ...parameters) => db().all(sql, ...parameters),
    get: (sql, ...parameters) => db().get(sql, ...parameters),
    run: (sql, ...parameters) => db().run(sql, ...parameters),
    transaction: (work) => db().transaction(work),
  };
  const snapshot = (): Json => {
    db().dropUncommitted();
    const rows = stateOf(readAgain(connection, seeded));
    if (connection.changed !== "anything") return rows;
    return Object.freeze({ ...(rows as JsonObject), ...schemaChanges(schema, readSchema(connection)) });
  };

  try {
    const tables = seeded.map(({ table }) => table);
    if (changes !== undefined) upsertRows(connection, tables, changes);
    return { handle, start: snapshot(), snapshot, close };
  } catch (error) {
    close();
    throw error;
  }
}

function openCopy(image: Buffer, now?: Date): Copy {
  return withScratchFile((path) => {
    writeFileSync(path, image);
    return { db: new Connection(path, now), descriptor: openSync(path, "r+") };
  });
}

/** Returns whether the copy is certain to be as good as new. */
function reset({ db, descriptor }: Copy, image: Buffer): boolean {
  db.dropUncommitted();
  if (db.changed !== "rows") return db.changed === "nothing";

  forgetWrites(db);
  const version = db.get("PRAGMA data_version").data_version;
  writeSync(descriptor, image, 0, image.length, 0);
  ftruncateSync(descriptor, image.length);
  db.changed = "nothing";
  // SQLite drops its cache as after another process's write, unless an unfinished statement (a failed COMMIT) pins it.
  return db.get("PRAGMA data_version").data_version !== version;
}

function discard({ db, descriptor }: Copy): void {
  db.close();
  // libsql may keep the file open for a while yet; emptying it frees the space now.
  ftruncateSync(descriptor);
  closeSync(descriptor);
}

function loadFixture(file: string, now?: Date): Seeded & { image: Buffer; identity: string } {
  let copy: Copy | undefined;
  try {
    const { image, script } = readSeed(file, now);
    copy = openCopy(image);
    const content = checkedContent(copy.db, file);
    // Not the file's bytes, which change with every checkout's line ends and every visit by a database tool.
    const meaning =
      script?.replaceAll("\r\n", "\n") ??
      JSON.stringify([copy.db.all("SELECT sql FROM sqlite_schema ORDER BY name"), stateOf(content)]);
    return {
      image,
      content,
      schema: readSchema(copy.db),
      identity: createHash("sha256").update(meaning).digest("hex"),
    };
  } catch (error) {
    if (isSetupError(error)) throw error;
    const remedy = "Name a .sql script or a SQLite database, in UTF-8, by its path from the eval file.";
    throw new SetupError({ file, message: `The fixture cannot be read: ${messageOf(error)}.`, remedy });
  } finally {
    if (copy) discard(copy);
  }
}

function checkedContent(db: Connection, file: string): Content {
  const { encoding } = db.get("SELECT encoding FROM pragma_encoding");
  if (encoding !== "UTF-8") throw new Error(`its text is in ${encoding}`);

  const orphan = db.get('SELECT "table", parent FROM pragma_foreign_key_check LIMIT 1');
  if (orphan) {
    const message = `A row of "${orphan.table}" refers to a row that "${orphan.parent}" does not have.`;
    throw new SetupError({ file, message, remedy: "Add or remove it; PRAGMA foreign_key_check lists all such rows." });
  }
  const content = readContent(db);
  if (content.length === 0) throw new SetupError({ file, message: "The fixture has no table.", remedy: "Create one." });
  return content;
}
