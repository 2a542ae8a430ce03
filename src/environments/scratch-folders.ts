import { spawn } from "node:child_process";
import { chmod, lstat, mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface ScratchFolders {
  /** A new, empty folder. */
  make(): Promise<string>;
  dispose(): Promise<void>;
}

/** Its input closes when this process ends, however that happens. It tries again while a dying command still writes. */
const JANITOR = 'read -r _; for try in 1 2 3 4 5; do chmod -R u+rwx "$0"; rm -rf "$0" && break; sleep 1; done';

/** Temporary folders that are removed even if this process is killed. */
export async function scratchFolders(): Promise<ScratchFolders> {
  const parent = await mkdtemp(join(await realpath(tmpdir()), "trialgate-"));
  const janitor = spawn("/bin/sh", ["-c", JANITOR, parent], {
    cwd: "/",
    env: { PATH: process.env.PATH },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  // Windows has no such shell, so there a killed run leaves its folders.
  janitor.on("error", () => {}).unref();
  (janitor.stdin as Socket | null)?.unref();
  return {
    make: () => mkdtemp(join(parent, "trial-")),
    dispose: () => removeFolder(parent).finally(() => janitor.stdin?.destroy()),
  };
}

/** Also one that holds read-only folders. Links are not followed. */
export async function removeFolder(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => unlock(path).then(remove));
}

async function unlock(path: string): Promise<void> {
  try {
    if (!(await lstat(path)).isDirectory()) return;
    await chmod(path, 0o700);
    for (const name of await readdir(path)) await unlock(join(path, name));
  } catch {
    // It was removed meanwhile; or else removing it will say what is wrong.
  }
}
