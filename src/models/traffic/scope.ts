import { AsyncLocalStorage } from "node:async_hooks";
import type { Tape } from "./tape.js";

const tapes = new AsyncLocalStorage<Tape | undefined>();

/** Whether the running trial's traffic is being recorded or replayed. */
export function isTaped(): boolean {
  return currentTape() !== undefined;
}

export function currentTape(): Tape | undefined {
  return tapes.getStore();
}

/** Runs `work`, and all that it sets off, on this tape. */
export function onTape<T>(tape: Tape, work: () => T): T {
  return tapes.run(tape, work);
}

/** The requests that `work` makes are neither recorded nor replayed. */
export function untaped<T>(work: () => T): T {
  return isTaped() ? tapes.run(undefined, work) : work();
}
