import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Libsql from "libsql";
import { messageOf, SetupError } from "../core/errors.js";
import { atInstant } from "./sqlite-clock.js";
import { SCRATCH_SETTINGS } from "./sqlite-connection.js";
import { statementsIn } from "./sqlite-text.js";

export interface Seed {
  /** The bytes of a database file. */
  image: Buffer;
  /** The script that made it, if one did. */
  script?: string;
}

/**
 * Gives `use` a path that is removed straight afterwards. A file that is still open lives on without a name, so
 * that even a killed process leaves nothing behind.
 */
export function withScratchFile<Result>(use: (path: string) => Result): Result {
  const dir = mkdtempSync(join(tmpdir(), "trialgate-"));
  try {
    return use(join(dir, "world.db"));
  } finally {
    try {
      rmSync(dir, { recursive: true });
    } catch {
      // Windows cannot remove a file that is open. It stays in the temporary folder, emptied when its work is done.
    }
  }
}

/** SQLite never opens the fixture itself, since even reading can write to a database or beside it. */
export function readSeed(fixture: string, now?: Date): Seed {
  const bytes = readFileSync(fixture);
  const script = /\.sql$/i.test(fixture) ? new TextDecoder("utf-8", { fatal: true }).decode(bytes) : undefined;

  return withScratchFile((path) => {
    if (script === undefined) {
      writeFileSync(path, bytes);
      // The latest commits of a database in WAL mode can still be in its log.
      if (existsSync(`${fixture}-wal`)) writeFileSync(`${path}-wal`, readFileSync(`${fixture}-wal`));
    }
    const db = new Libsql(path);
    try {
      // Foreign keys are checked afterwards, since a dump lists its tables in any order.
      db.exec(`${SCRATCH_SETTINGS}; PRAGMA foreign_keys = OFF; PRAGMA locking_mode = EXCLUSIVE`);
      if (script !== undefined) runScript(db, now ? atInstant(script, now) : script, fixture);
      else if (now) stopSchemaClock(db, now);
      // Again, in case the script turned on WAL mode.
      db.exec(SCRATCH_SETTINGS);
    } finally {
      db.close();
    }
    return { image: readFileSync(path), script };
  });
}

/** Defaults, triggers and views are kept as text, which the next connection reads. */
function stopSchemaClock(db: Libsql.Database, now: Date): void {
  db.exec("PRAGMA writable_schema = ON");
  const entries = db.prepare("SELECT rowid, sql FROM sqlite_schema WHERE sql NOT NULL").raw(true).all();
  const update = db.prepare("UPDATE sqlite_schema SET sql = ? WHERE rowid = ?");
  for (const [rowid, sql] of entries as [number, string][]) update.run([atInstant(sql, now), rowid]);
}

function runScript(db: Libsql.Database, script: string, file: string): void {
  for (const { sql, offset } of statementsIn(script)) {
    try {
      db.exec(sql);
    } catch (error) {
      const line = script.slice(0, offset).split("\n").length;
      throw new SetupError({ file, line, message: `SQLite says: ${messageOf(error)}.`, remedy: "Fix the statement." });
    }
  }
  if (db.inTransaction) throw new SetupError({ file, message: "A transaction is left open.", remedy: "Add COMMIT." });
}
