import childProcess, { ChildProcess } from "node:child_process";
import { syncBuiltinESMExports } from "node:module";
import { isObject } from "../core/json.js";
import { FAMILY_VARIABLE, ProcessFamily } from "../core/process-family.js";
import { type ProcessOwner, processScope } from "../core/process-scope.js";

/** What Node hands to the one method that starts every process which is not waited for. */
interface Launch {
  envPairs?: string[];
  detached?: boolean;
}

let isWatching = false;

/** Ends every process that `work` started, before it resolves. */
export async function withOffspring<T>(work: () => Promise<T>): Promise<T> {
  watchProcesses();
  const owner: ProcessOwner = { isOver: false };
  try {
    return await processScope.run(owner, work);
  } finally {
    owner.isOver = true;
    if (owner.family) await endQuietly(owner.family);
  }
}

/** From now on, a process that an agent's code starts joins the family of its trial. Others start as they always do. */
export function watchProcesses(): void {
  if (isWatching) return;
  isWatching = true;

  const prototype = ChildProcess.prototype as ChildProcess & { spawn(launch: Launch): unknown };
  const { spawn } = prototype;
  prototype.spawn = function (launch) {
    const owner = processScope.getStore();
    if (!owner) return spawn.call(this, launch);
    return inFamilyOf(owner, (family) => {
      const prefix = `${FAMILY_VARIABLE}=`;
      const others = (launch.envPairs ?? []).filter((pair) => !pair.startsWith(prefix));
      const result = spawn.call(this, { ...launch, envPairs: [...others, prefix + family.markAfter()] });
      family.adopt(this, launch.detached === true);
      return result;
    });
  };

  for (const name of ["spawnSync", "execSync", "execFileSync"] as const) {
    const original = childProcess[name] as (...args: unknown[]) => unknown;
    const watched = (...args: unknown[]): unknown => {
      const owner = processScope.getStore();
      return owner ? inFamilyOf(owner, (family) => original(...marked(args, family))) : original(...args);
    };
    Object.assign(childProcess, { [name]: watched });
  }
  syncBuiltinESMExports();
}

function inFamilyOf<T>(owner: ProcessOwner, start: (family: ProcessFamily) => T): T {
  if (owner.isOver || !owner.family) owner.family = new ProcessFamily();
  const { family } = owner;
  try {
    return start(family);
  } finally {
    // A timer that the agent left behind. By the next tick its listeners are in place.
    if (owner.isOver) process.nextTick(endQuietly, family);
  }
}

/** The arguments of a function such as `execSync`, with the family's mark among the variables. */
function marked(args: unknown[], family: ProcessFamily): unknown[] {
  const [command, ...rest] = args;
  const options = rest.find(isObject) as { env?: NodeJS.ProcessEnv } | undefined;
  const env = { ...(options?.env ?? process.env), [FAMILY_VARIABLE]: family.markAfter() };
  return [command, ...rest.filter(Array.isArray), { ...options, env }];
}

/** The agent is not told: it would throw an error that is not its own doing, or start the process again. */
function endQuietly(family: ProcessFamily): Promise<void> {
  for (const child of family.children) {
    child.stdin?.on("error", () => {});
    child.emit = (event: string): boolean => {
      if (event === "exit") family.forget(child);
      return false;
    };
  }
  return family.end();
}
