import { existsSync } from "node:fs";
import { Kysely } from "kysely";
import { isSetupError, messageOf, SetupError } from "../core/errors.js";
import { migrate, type Tables } from "./schema.js";
import { IN_MEMORY, sqliteDialect, sqliteFile } from "./sqlite.js";
import { Store } from "./store.js";

const DEFAULT_STORE = ".trialgate";

export function storeLocation(given: string | undefined): string {
  return given ?? (process.env.TRIALGATE_STORE || DEFAULT_STORE);
}

/** Opens the store in a folder, or in memory. With `create: false`, a store that does not exist reads as empty. */
export async function openStore(location: string, { create = true } = {}): Promise<Store> {
  if (/^\w{2,}:\/\//.test(location)) {
    throw new SetupError({ message: "A store cannot be a URL in this release.", remedy: "Name a folder instead." });
  }
  try {
    const folder = create || existsSync(sqliteFile(location)) ? location : IN_MEMORY;
    const db = new Kysely<Tables>({ dialect: sqliteDialect(folder) });
    await migrate(db, location);
    return new Store(db);
  } catch (error) {
    if (isSetupError(error)) throw error;
    throw new SetupError({
      file: location,
      message: `The store cannot be opened: ${messageOf(error)}`,
      remedy: "Name a folder that you can write to with --store.",
    });
  }
}
