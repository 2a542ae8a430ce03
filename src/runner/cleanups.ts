import { withDeadline } from "../core/promises.js";

/** What an agent wants done when its trial ends. One that throws or hangs keeps neither the others nor the trial waiting. */
export class Cleanups {
  private readonly waiting: (() => unknown)[] = [];

  add(cleanup: () => unknown, isOverdue: boolean): void {
    if (isOverdue) attempt(cleanup);
    else this.waiting.push(cleanup);
  }

  async run(timeoutMs: number): Promise<void> {
    for (const cleanup of this.waiting.splice(0).reverse())
      await withDeadline(attempt(cleanup), timeoutMs).catch(() => {});
  }
}

async function attempt(cleanup: () => unknown): Promise<void> {
  try {
    await cleanup();
  } catch {
    // The trial has its result, and the agent no one left to tell.
  }
}
