import { isUtf8 } from "node:buffer";
import * as fs from "node:fs";
import { basename, dirname, isAbsolute, join, parse, sep } from "node:path";
import { getSystemErrorMap } from "node:util";
import { ToolError } from "../core/errors.js";
import type { Directory } from "./directory.js";
import { USUAL_MODE } from "./directory-tree.js";

const MAX_LINKS = 40;
const MAX_READ_BYTES = 2 ** 20;
const SEPARATORS = sep === "/" ? "/" : /[\\/]/;
/** The agent's doing. Any other error, such as a full disk, is a broken tool. */
const REFUSALS = /^E(?:NOENT|NOTDIR|ISDIR|EXIST|ACCES|PERM|NAMETOOLONG|LOOP)$/;

/** Where a path leads, following links as the system would, also those to what does not exist yet. */
export function resolveInside(root: string, path: string): string {
  if (path.includes("\0")) throw new ToolError("A path cannot hold a NUL character.");
  const leaves = (): ToolError => new ToolError(`${path} is outside the working directory.`);
  let at = root;
  let links = 0;

  const follow = (steps: string): void => {
    if (isAbsolute(steps)) {
      if (!`${steps}${sep}`.startsWith(`${root}${sep}`)) throw leaves();
      at = root;
    } else if (parse(steps).root) throw leaves();
    for (const name of (isAbsolute(steps) ? steps.slice(root.length) : steps).split(SEPARATORS)) {
      if (name === ".." && at === root) throw leaves();
      const next = join(at, name);
      if (!fs.lstatSync(next, { throwIfNoEntry: false })?.isSymbolicLink()) at = next;
      else if (next === root) throw leaves();
      else if (++links > MAX_LINKS) throw new ToolError(`${path} is a loop of links.`);
      else follow(fs.readlinkSync(next));
    }
  };
  follow(`.${sep}`);
  follow(path);
  return at;
}

/** `checkOpen` throws once the trial has ended. */
export function fileAccess(root: string, checkOpen: () => void): Omit<Directory, "exec"> {
  const at = <T>(path: string, work: (absolute: string) => T): T => {
    checkOpen();
    try {
      return work(resolveInside(root, path));
    } catch (error) {
      const { code = "", errno = 0 } = error as NodeJS.ErrnoException;
      // Node's own message holds the temporary path, which differs from trial to trial.
      throw REFUSALS.test(code) ? new ToolError(`${path}: ${getSystemErrorMap().get(errno)?.[1] ?? code}.`) : error;
    }
  };
  return {
    root,
    resolve: (path) => at(path, (absolute) => absolute),
    read: (path) => at(path, (file) => readText(file, path)),
    write: (path, content) => at(path, (file) => write(file, path, content)),
    remove: (path) => {
      if (["", ".", ".."].includes(basename(path)) || path.includes("\0"))
        throw new ToolError("Name a file or a folder.");
      // A link is removed itself, wherever it leads.
      at(dirname(path), (folder) => removeEntry(join(folder, basename(path)), path));
    },
    list: (path = ".") =>
      at(path, (folder) => fs.readdirSync(folder, { withFileTypes: true }))
        .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name))
        .sort(),
  };
}

function removeEntry(entry: string, path: string): void {
  if (!fs.lstatSync(entry, { throwIfNoEntry: false })) throw new ToolError(`${path}: no such file or directory.`);
  fs.rmSync(entry, { recursive: true });
}

function readText(file: string, path: string): string {
  const stats = fs.statSync(file);
  if (!stats.isFile()) throw new ToolError(`${path} is not a file.`);
  if (stats.size > MAX_READ_BYTES) throw new ToolError(`${path} is larger than 1 MB.`);
  const bytes = fs.readFileSync(file);
  if (!isUtf8(bytes)) throw new ToolError(`${path} is not UTF-8 text.`);
  return bytes.toString();
}

/** Modes are set outright, so that the machine's umask does not show in the state. */
function write(file: string, path: string, content: string | Uint8Array): void {
  const existing = fs.statSync(file, { throwIfNoEntry: false });
  if (existing && !existing.isFile()) throw new ToolError(`${path} is not a file.`);
  makeFolder(dirname(file));
  fs.writeFileSync(file, content);
  if (!existing) fs.chmodSync(file, USUAL_MODE.file);
}

function makeFolder(folder: string): void {
  if (fs.existsSync(folder)) return;
  makeFolder(dirname(folder));
  fs.mkdirSync(folder);
  fs.chmodSync(folder, USUAL_MODE.folder);
}
