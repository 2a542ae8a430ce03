import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { FAMILY_VARIABLE, ProcessFamily } from "./process-family.js";
import { apartFromAgent } from "./process-scope.js";

export interface StartedProcess {
  child: ChildProcessWithoutNullStreams;
  /** Ends it and all that it started, and resolves once they are gone. */
  stop(): Promise<void>;
}

/**
 * Starts a shell command, or a program with its arguments. `env` is the whole environment. It is the caller's to stop,
 * and is killed if this process ends first.
 */
export function startProcess(
  command: string | readonly string[],
  { cwd, env = process.env }: { cwd?: string; env?: NodeJS.ProcessEnv },
): StartedProcess {
  const [program = "", ...args] = [command].flat();
  const family = new ProcessFamily();
  // On Windows it would get a console of its own, and outlive this process.
  const detached = process.platform !== "win32";
  const marked = { ...env, [FAMILY_VARIABLE]: family.markAfter(env[FAMILY_VARIABLE]) };
  const options = { cwd, env: marked, shell: typeof command === "string", detached, windowsHide: true };
  const child = apartFromAgent(() => spawn(program, args, options));
  family.adopt(child, detached);
  let stopping: Promise<void> | undefined;
  return { child, stop: () => (stopping ??= family.end()) };
}
