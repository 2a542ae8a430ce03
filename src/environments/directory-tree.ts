// The content of a directory in memory: read from a disk, and written to one.
import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { createReadStream, type Stats } from "node:fs";
import { chmod, lstat, mkdir, readdir, readFile, readlink, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { DirectoryState } from "./directory.js";

export interface Entry {
  kind: "file" | "folder" | "link" | "special" | "skipped";
  /** As the state shows it. */
  shown: DirectoryState["files"][string];
  mode?: number;
  /** Missing for a file that was only looked at. */
  bytes?: Buffer;
}

/** By path. A folder comes before what it holds. */
export type Tree = Map<string, Entry>;

export const USUAL_MODE = { file: 0o644, folder: 0o755 };
const MAX_TEXT_BYTES = 256 * 1024;
const MAX_ENTRIES = 20_000;
const MAX_FIXTURE_MEGABYTES = 256;

const SPECIAL = Object.freeze({ special: true as const });

export function folderEntry(mode = USUAL_MODE.folder): Entry {
  return { kind: "folder", shown: Object.freeze({ folder: true }), mode };
}

export function linkEntry(link: string): Entry {
  return { kind: "link", shown: Object.freeze({ link }) };
}

export function fileEntry(bytes: Buffer, mode = USUAL_MODE.file): Entry {
  const isText = bytes.length <= MAX_TEXT_BYTES && !bytes.includes(0) && isUtf8(bytes);
  const sha256 = isText ? "" : createHash("sha256").update(bytes).digest("hex");
  return {
    kind: "file",
    shown: isText ? bytes.toString() : Object.freeze({ bytes: bytes.length, sha256 }),
    mode,
    bytes,
  };
}

/** Of the modes it keeps what git does, whether a file is executable, so that every checkout gives the same. */
export async function readFixtureTree(root: string): Promise<Tree> {
  let total = 0;
  const tree: Tree = new Map();
  const visit = async (path: string): Promise<void> => {
    const absolute = join(root, path);
    const stats = await lstat(absolute);
    total += stats.size;
    if (total > MAX_FIXTURE_MEGABYTES * 2 ** 20) throw new Error(`it is larger than ${MAX_FIXTURE_MEGABYTES} MB`);
    if (stats.isFile()) add(tree, path, fileEntry(await readFile(absolute), stats.mode & 0o100 ? 0o755 : undefined));
    else if (stats.isSymbolicLink()) add(tree, path, linkEntry(await readlink(absolute)));
    else if (!stats.isDirectory()) throw new Error(`${path} is a pipe, socket or device`);
    else {
      add(tree, path, folderEntry());
      await visitEach(root, path, visit);
    }
  };
  await visitEach(root, "", visit);
  return tree;
}

/** What a trial left. Links are not followed, and nothing that is ignored is read. Texts and links pass `portable`. */
export async function readTrialTree(
  root: string,
  isIgnored: (path: string) => boolean,
  portable: (text: string) => string,
): Promise<Tree> {
  const tree: Tree = new Map();
  const visit = async (path: string): Promise<void> => {
    if (isIgnored(path)) return void tree.set(path, { kind: "skipped", shown: SPECIAL });
    const absolute = join(root, path);
    const stats = await lstat(absolute);
    // Windows has no modes. A folder can inherit its setgid bit from the machine's temporary one.
    const mode = process.platform === "win32" ? undefined : stats.mode & (stats.isDirectory() ? 0o5777 : 0o7777);
    if (stats.isSymbolicLink()) add(tree, path, linkEntry(portable(await readlink(absolute))));
    else if (stats.isDirectory()) {
      add(tree, path, folderEntry(mode));
      await unlocked(absolute, stats, () => visitEach(root, path, visit));
    } else if (!stats.isFile()) add(tree, path, { kind: "special", shown: SPECIAL });
    else {
      const shown = await unlocked(absolute, stats, () => show(absolute, stats));
      add(tree, path, { kind: "file", mode, shown: typeof shown === "string" ? portable(shown) : shown });
    }
  };
  // A command can remove the directory itself.
  const top = await lstat(root).catch(() => undefined);
  if (top?.isDirectory()) await unlocked(root, top, () => visitEach(root, "", visit));
  return tree;
}

export async function writeTree(root: string, tree: Tree): Promise<void> {
  for (const [path, { kind, shown, bytes }] of tree) {
    const absolute = join(root, path);
    if (kind === "folder") await mkdir(absolute);
    else if (bytes) await writeFile(absolute, bytes, { flag: "wx" });
    else await symlink((shown as { link: string }).link, absolute);
  }
  // From the inside out, since a folder may be read-only.
  for (const [path, { mode }] of [...tree].reverse()) if (mode !== undefined) await chmod(join(root, path), mode);
}

async function visitEach(root: string, folder: string, visit: (path: string) => Promise<void>): Promise<void> {
  for (const name of (await readdir(join(root, folder))).sort()) await visit(folder ? `${folder}/${name}` : name);
}

function add(tree: Tree, path: string, entry: Entry): void {
  if (tree.set(path, entry).size > MAX_ENTRIES) throw new Error("it holds more than 20,000 files and folders");
}

async function show(file: string, { size }: Stats): Promise<Entry["shown"]> {
  if (size <= MAX_TEXT_BYTES) return fileEntry(await readFile(file)).shown;
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return Object.freeze({ bytes: size, sha256: hash.digest("hex") });
}

/** Lets `read` into what a trial has made unreadable. */
async function unlocked<T>(path: string, stats: Stats, read: () => Promise<T>): Promise<T> {
  const needed = stats.isDirectory() ? 0o500 : 0o400;
  if ((stats.mode & needed) === needed) return read();
  await chmod(path, stats.mode | needed);
  return read().finally(() => chmod(path, stats.mode));
}
