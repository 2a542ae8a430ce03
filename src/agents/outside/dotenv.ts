import { accessSync, constants, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isFile } from "../../core/is-file.js";
import { decodeText } from "../../formats/text.js";
import { VENDORS } from "../../models/traffic/vendors.js";
import type { Command } from "./command.js";
import { wordsOf } from "./command-line.js";

/**
 * `env` without the keys of each vendor whose address is in a `.env` file that the command may load, so that the proxy
 * leaves it alone. The proxy's variable would win over the file, and send the calls to the vendor and not to that address.
 */
export function withoutVendorsOfDotenv(command: Command, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (!VENDORS.some(({ keyVariables }) => keyVariables.some((name) => env[name]))) return env;
  const text = dotenvFiles(command)
    .map((file) => decodeText(readFileSync(file)))
    .join("\n");
  const names = Array.from(text.matchAll(/^[ \t]*(?:export +)?(\w+)[ \t]*=[ \t]*\S/gm), ([, name]) => name);
  const elsewhere = VENDORS.filter(({ urlVariables }) => urlVariables.some((name) => names.includes(name)));
  const keys = elsewhere.flatMap(({ keyVariables }) => keyVariables);
  return Object.fromEntries(Object.entries(env).filter(([name]) => !keys.includes(name)));
}

/** Loaders look in the working folder or the script's, and some in all above. */
function dotenvFiles(command: Command): string[] {
  const folders = new Set([command.cwd, ...wordsOf(command).map((word) => resolve(command.cwd, word))]);
  for (const folder of folders) folders.add(dirname(folder));
  return Array.from(folders, (folder) => join(folder, ".env")).filter(isReadable);
}

/** One in a folder above may be another user's. */
function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return isFile(path);
  } catch {
    return false;
  }
}
