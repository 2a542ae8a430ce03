import { hash } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { isToolError, messageOf, SetupError } from "../core/errors.js";
import type { Json } from "../core/json.js";
import type { Directory, DirectoryEnvironmentOptions } from "./directory.js";
import { fileAccess, resolveInside } from "./directory-files.js";
import { Shell } from "./directory-shell.js";
import { directoryState, ignoring, overlay } from "./directory-state.js";
import { readFixtureTree, readTrialTree, type Tree, writeTree } from "./directory-tree.js";
import type { Fixture, World, WorldRequest } from "./environment.js";
import { badOption, fixturePath } from "./options.js";
import { unpinned } from "./pinned-scope.js";
import { removeFolder, scratchFolders } from "./scratch-folders.js";

type Options = Pick<DirectoryEnvironmentOptions<unknown>, "fixture" | "files" | "modes" | "ignore">;

/** The fixture is read once and held in memory, so no trial has a way to it. */
export async function directoryFixture(options: Options, baseDir: string, now: Date | undefined): Promise<Fixture> {
  const { fixture, files, modes, ignore } = options;
  if ("unordered" in options) throw badOption("unordered", "A directory's state has no lists.", "Remove it.");
  const isIgnored = ignoring(ignore);
  const seeded = fixture === undefined ? new Map() : await readFixture(fixture, baseDir);
  const base = overlay(seeded, { files, modes }, "");
  const stateOf = (tree: Tree, start: Tree): Json => directoryState(tree, start, isIgnored) as unknown as Json;
  const baseState = stateOf(base, base);
  const scratch = await scratchFolders();

  async function open({ changes }: WorldRequest): Promise<World> {
    const tree = changes === undefined ? base : overlay(base, changes, "state.");
    const folder = await scratch.make();
    const [root, home] = [join(folder, "work"), join(folder, "home")];
    const shell = new Shell(root, home, now);
    let isOpen = true;
    const checkOpen = (): void => {
      if (!isOpen) throw new Error("The trial has ended, and its directory is gone.");
    };
    const stop = (): Promise<void> => {
      isOpen = false;
      return unpinned(() => shell.stop());
    };
    const handle: Directory = {
      ...fileAccess(root, checkOpen),
      exec: async (command, limits) => {
        checkOpen();
        return unpinned(() => shell.exec(command, limits));
      },
    };
    // The reference actions run in other folders.
    const portable = (text: string): string => text.replaceAll(root, "<root>").replaceAll(home, "<home>");
    const snapshot = async (): Promise<Json> => {
      await stop();
      const left = await readTrialTree(root, isIgnored, portable).catch((error) => {
        throw new Error(`The directory cannot be read: ${messageOf(error)}. List what does not count in \`ignore\`.`);
      });
      return stateOf(left, tree);
    };
    const close = (): Promise<void> => stop().finally(() => removeFolder(folder));

    try {
      await Promise.all([mkdir(root), mkdir(home)]);
      await writeTree(root, tree);
      checkLinks(root, tree);
      return { handle, start: tree === base ? baseState : stateOf(tree, tree), snapshot, close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  // Line ends change with the checkout, and so do empty folders, which git does not keep.
  const checkedOut = new Map(
    [...base].filter(([path, entry]) => entry.kind !== "folder" || entry !== seeded.get(path)),
  );
  const content = hash("sha256", JSON.stringify(stateOf(checkedOut, base)).replaceAll("\\r\\n", "\\n"), "hex");
  return { identity: [content, ignore ?? []], comparison: {}, open, dispose: scratch.dispose };
}

async function readFixture(fixture: unknown, baseDir: string): Promise<Tree> {
  const file = fixturePath(fixture, baseDir, "folder", 'a folder, such as "./project"');
  return readFixtureTree(file).catch((error) => {
    const remedy = "Name a folder by its path from the eval file.";
    throw new SetupError({ file, message: `The fixture cannot be read: ${messageOf(error)}.`, remedy });
  });
}

/** Through such a link, an ordinary command would change what all trials share. */
function checkLinks(root: string, tree: Tree): void {
  for (const [path, { kind }] of tree) {
    try {
      if (kind === "link") resolveInside(root, path);
    } catch (error) {
      if (!isToolError(error)) continue;
      throw badOption(`files.${path}`, "The link does not stay inside the directory.", "Put a copy in its place.");
    }
  }
}
