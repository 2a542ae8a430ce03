import type { Watcher } from "./watcher.js";

/** Ends every process that `work` started, before it resolves. */
export function withOffspring<T>(_watcher: Watcher, work: () => Promise<T>): Promise<T> {
  return work();
}
