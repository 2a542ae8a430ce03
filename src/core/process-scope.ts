import { AsyncLocalStorage } from "node:async_hooks";
import type { ProcessFamily } from "./process-family.js";

/** Holds the processes of one trial's agent, once it has started any. */
export interface ProcessOwner {
  family?: ProcessFamily;
  isOver: boolean;
}

/** Knows whose code is running, across awaits and callbacks. */
export interface ProcessScope {
  run<T>(owner: ProcessOwner | undefined, work: () => T): T;
  getStore(): ProcessOwner | undefined;
}

export let processScope: ProcessScope = new AsyncLocalStorage<ProcessOwner | undefined>();

/** For a worker, which already follows every trial and need not pay for that twice. */
export function useProcessScope(scope: ProcessScope): void {
  processScope = scope;
}

/** Runs `work` so that the processes which it starts are not the agent's, and do not end with its trial. */
export function apartFromAgent<T>(work: () => T): T {
  return processScope.getStore() ? processScope.run(undefined, work) : work();
}
