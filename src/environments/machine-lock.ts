import { hash } from "node:crypto";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";

const POLL_MS = 10;

/**
 * Lets in one holder at a time, over all of this user's processes. The lock is a local socket, on which nobody listens
 * once its holder is killed. Resolves to the function that gives it up.
 */
export function machineLock(name: string): () => Promise<() => void> {
  const folder = process.platform === "win32" ? "\\\\.\\pipe" : tmpdir();
  const path = join(folder, `trialgate-${hash("sha256", `${process.getuid?.()}/${name}`, "hex").slice(0, 16)}.lock`);
  const inLine = pLimit(1);

  async function take(): Promise<() => void> {
    for (;;) {
      // Also before the first try, so that a busy process leaves gaps for the others.
      await sleep(POLL_MS);
      const server = createServer((visitor) => visitor.destroy());
      try {
        await once(server.listen(path), "listening");
        return () => void server.close();
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
        if (await isAbandoned(path)) rmSync(path, { force: true });
      }
    }
  }
  return () => inLine(take);
}

function isAbandoned(path: string): Promise<boolean> {
  const probe = connect(path);
  return once(probe, "connect")
    .then(
      () => false,
      (error) => error.code === "ECONNREFUSED",
    )
    .finally(() => probe.destroy());
}
