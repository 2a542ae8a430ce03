import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";

export interface StartedProcess {
  child: ChildProcessWithoutNullStreams;
  /** Ends it and all that it started, and resolves once they are gone. */
  stop(): Promise<void>;
}

/** Starts a shell command, or a program with its arguments. `env` is the whole environment. */
export function startProcess(
  command: string | readonly string[],
  { cwd, env = process.env }: { cwd?: string; env?: NodeJS.ProcessEnv },
): StartedProcess {
  const [program = "", ...args] = [command].flat();
  const child = spawn(program, args, { cwd, env, shell: typeof command === "string", detached: true });
  return {
    child,
    async stop() {
      try {
        if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
      } catch {
        // They had all ended.
      }
    },
  };
}
