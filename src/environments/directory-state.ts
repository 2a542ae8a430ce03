import escapeStringRegexp from "escape-string-regexp";
import { suggest } from "../core/errors.js";
import { isObject, preview } from "../core/json.js";
import { compareWith } from "./diff.js";
import { diffLinesOf } from "./diff-lines.js";
import type { DirectoryState } from "./directory.js";
import { type Entry, fileEntry, folderEntry, linkEntry, type Tree, USUAL_MODE } from "./directory-tree.js";
import { badOption } from "./options.js";

const PARTS = ["files", "modes"];

/** A folder is listed only if it is empty. One that came into being only to hold ignored files is not. */
export function directoryState(tree: Tree, start: Tree, isIgnored: (path: string) => boolean): DirectoryState {
  const holdIgnored = new Set([...tree.keys()].filter(isIgnored).flatMap(foldersOf));
  const kept = [...tree]
    .filter(([path]) => !isIgnored(path) && (start.has(path) || !holdIgnored.has(path)))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const filled = new Set(kept.flatMap(([path]) => foldersOf(path)));

  const listed = kept.filter(([path]) => !filled.has(path));
  const files = Object.fromEntries(listed.map(([path, { shown }]) => [path, shown]));
  // Not listed, but there for whoever asks by name: a check that a folder is gone must not pass while it is full.
  for (const path of filled) Object.defineProperty(files, path, { value: folderEntry().shown });
  const modes = kept.flatMap(([path, { kind, mode }]) =>
    mode === undefined || mode === Reflect.get(USUAL_MODE, kind) ? [] : [[path, mode.toString(8).padStart(3, "0")]],
  );
  const asked = (path: string, pattern: unknown): unknown => {
    if (isIgnored(path)) throw new Error(`${path} cannot be checked, since \`ignore\` leaves it out of the state.`);
    return pattern ?? undefined;
  };
  compareWith(files, { diffTexts: diffLinesOf, asked });
  return Object.freeze({ files: Object.freeze(files), modes: Object.freeze(Object.fromEntries(modes)) });
}

/** A pattern without a `/` inside it fits a name in any folder. What a fitting folder holds fits too. */
export function ignoring(patterns: readonly string[] = []): (path: string) => boolean {
  const expressions = patterns.map((pattern, at) => {
    const glob = pattern.replace(/^\.?\/|\/$/g, "");
    if (/^[*/]*$|^!|[[\]{}\\]/.test(glob)) {
      const remedy = 'Name files or folders, such as "*.log" or "build/cache". The wildcards are *, ** and ?.';
      throw badOption(`ignore[${at}]`, `${preview(pattern)} is not a pattern for some of the files.`, remedy);
    }
    const wildcards: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
    const source = glob.replace(
      /\*\*\/?|[*?]|[^*?]+/g,
      (part) => (/^[*?]/.test(part) && wildcards[part]) || escapeStringRegexp(part),
    );
    return new RegExp(`${/\/./.test(pattern) ? "^" : "(?:^|/)"}${source}(?:/|$)`, "s");
  });
  return (path) => expressions.some((expression) => expression.test(path));
}

/** The tree with `{ files, modes }` laid over it. `prefix` leads to these in messages. */
export function overlay(base: Tree, changes: unknown, prefix: string): Tree {
  const parts = entriesOf(changes, "state");
  const stray = parts.find(([name]) => !PARTS.includes(name))?.[0];
  if (stray !== undefined) {
    throw badOption(
      prefix + stray,
      "It is no part of a directory's state.",
      `${suggest(stray, PARTS)} Paths go inside.`,
    );
  }
  const { files, modes } = Object.fromEntries(parts);
  const tree = new Map(base);

  for (const [path, content] of entriesOf(files, `${prefix}files`)) {
    const place = `${prefix}files.${path}`;
    if (path.split("/").some((name) => /^\.{0,2}$|[\\\0]/.test(name))) {
      throw badOption(place, "It is not a plain path inside the directory.", 'Write it like "src/app.js".');
    }
    const entry = content === null ? undefined : entryOf(content, place);
    const old = tree.get(path);
    if (!entry && !old) throw badOption(place, "There is no such file to remove.", suggest(path, [...tree.keys()]));
    if (old?.kind === "folder") for (const inner of tree.keys()) if (inner.startsWith(`${path}/`)) tree.delete(inner);
    for (const folder of foldersOf(path)) {
      if (!tree.has(folder)) tree.set(folder, folderEntry());
      if (tree.get(folder)?.kind !== "folder")
        throw badOption(place, `${folder} is not a folder.`, "Rename one of them.");
    }
    if (entry) tree.set(path, old?.kind === entry.kind ? { ...entry, mode: old.mode } : entry);
    else tree.delete(path);
  }
  for (const [path, mode] of entriesOf(modes, `${prefix}modes`)) {
    const entry = tree.get(path);
    const place = `${prefix}modes.${path}`;
    if (entry?.mode === undefined)
      throw badOption(place, "There is no such file or folder.", suggest(path, [...tree.keys()]));
    if (typeof mode !== "string" || !/^[0-7]{3,4}$/.test(mode)) {
      throw badOption(place, `${preview(mode)} is not a mode.`, 'Give three octal digits as text, such as "755".');
    }
    tree.set(path, { ...entry, mode: Number.parseInt(mode, 8) });
  }
  return tree;
}

function entryOf(content: unknown, place: string): Entry {
  if (typeof content === "string" || content instanceof Uint8Array) return fileEntry(Buffer.from(content));
  if (isObject(content) && Object.keys(content).length === 1) {
    if (typeof content.link === "string" && content.link !== "") return linkEntry(content.link);
    if (content.folder === true) return folderEntry();
  }
  const remedy = 'Give text, { "link": "target" }, { "folder": true }, or null to remove it.';
  throw badOption(place, `${preview(content, 60)} is not a file's content.`, remedy);
}

function entriesOf(value: unknown = {}, place: string): [string, unknown][] {
  if (isObject(value)) return Object.entries(value);
  throw badOption(place, "It is not an object.", 'A state is written like { "files": { "notes.txt": "text" } }.');
}

/** `a/b/c` is in `a` and `a/b`. */
function foldersOf(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
}
