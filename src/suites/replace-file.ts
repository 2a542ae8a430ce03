import { chmod, chown, mkdir, readdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, extname, join, resolve } from "node:path";
import { messageOf, SetupError } from "../core/errors.js";

/**
 * Replaces a file in one step, so that a kill never leaves half of it. A symbolic link, the mode and the owner stay.
 * `approve` gets a hidden copy with the new content, beside the file and with its ending. If it throws, nothing changes.
 */
export async function replaceFile(
  file: string,
  content: string | Uint8Array,
  remedy: string,
  approve?: (copy: string) => Promise<unknown>,
): Promise<void> {
  const unwritable = (error: unknown): never => {
    throw new SetupError({ file, message: `It cannot be written: ${messageOf(error)}`, remedy });
  };
  const target = await realPathOf(file);
  const copy = `${join(dirname(target), prefixOf(target))}${process.pid}.tmp${extname(file)}`;
  try {
    await writeCopy(copy, content, target).catch(unwritable);
    await approve?.(copy);
    await rename(copy, target).catch(unwritable);
  } catch (error) {
    await rm(copy, { force: true }).catch(() => {});
    throw error;
  }
}

/** One name for a file, however it is reached. It need not exist. */
export function realPathOf(file: string): Promise<string> {
  return realpath(file).catch(() => resolve(file));
}

/** No dot is left in it, so that the copy of an eval file is never taken for one. */
function prefixOf(target: string): string {
  return `.${basename(target).replaceAll(".", "-")}.`;
}

async function writeCopy(copy: string, content: string | Uint8Array, target: string): Promise<void> {
  await mkdir(dirname(target), { recursive: true });
  await removeAbandonedCopies(target).catch(() => {});
  const old = await stat(target).catch(() => undefined);
  await writeFile(copy, content, { mode: old?.mode, flush: true });
  if (!old) return;
  // Only root may give a file away, and some file systems have neither owners nor modes.
  await chown(copy, old.uid, old.gid)
    .catch(() => chown(copy, -1, old.gid))
    .catch(() => {});
  await chmod(copy, old.mode).catch(() => {});
}

async function removeAbandonedCopies(target: string): Promise<void> {
  const [folder, prefix] = [dirname(target), prefixOf(target)];
  for (const name of await readdir(folder)) {
    const pid = name.startsWith(prefix) && /^(\d+)\.tmp(?:\.\w+)?$/.exec(name.slice(prefix.length))?.[1];
    if (pid && hasEnded(Number(pid))) await rm(join(folder, name), { force: true });
  }
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
