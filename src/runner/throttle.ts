import { setTimeout as sleep } from "node:timers/promises";
import type { Interruption } from "../core/trial.js";

/** Waits are sat out in steps, so that a run which is stopped need not wait for their end. */
const STEP_MS = 100;

/**
 * Lets fewer attempts run at once after a rate limit, and more again as they get through: half as many after each
 * refusal, and one more for each round without one.
 */
export class Throttle {
  /** Some attempt has ended without meeting an outage. */
  hasWorked = false;
  /** An outage that outlasts the run's patience. Attempts that were waiting end with it. */
  halt: Interruption | undefined;
  private limit = Number.POSITIVE_INFINITY;
  private active = 0;
  private pausedUntil = 0;
  private isOpen = true;
  private readonly queue: (() => void)[] = [];

  /** Undefined if the attempt may start at once. Either way, it must `leave`. */
  enter(): Promise<void> | undefined {
    if (this.queue.length > 0 || this.active + 1 > this.limit) {
      return new Promise<void>((resolve) => this.queue.push(resolve)).then(() => this.sitOutPause());
    }
    this.active += 1;
    return this.pausedUntil > 0 ? this.sitOutPause() : undefined;
  }

  leave(gotThrough: boolean): void {
    this.active -= 1;
    this.hasWorked ||= gotThrough;
    if (gotThrough && this.limit !== Number.POSITIVE_INFINITY) this.limit += 1 / this.limit;
    this.admit();
  }

  /** Refusals that arrive during one pause count as one. */
  slowDown(waitMs: number): void {
    const now = performance.now();
    if (now >= this.pausedUntil) this.limit = Math.max(1, Math.min(this.limit, this.active) / 2);
    this.pausedUntil = Math.max(this.pausedUntil, now + waitMs);
  }

  /** Ends every wait. */
  release(halt?: Interruption): void {
    this.halt ??= halt;
    this.isOpen = false;
    this.admit();
  }

  async wait(milliseconds: number): Promise<void> {
    for (let leftMs = milliseconds; leftMs > 0 && this.isOpen; leftMs -= STEP_MS)
      await sleep(Math.min(leftMs, STEP_MS));
  }

  private admit(): void {
    while (this.queue.length > 0 && (!this.isOpen || this.active + 1 <= this.limit)) {
      this.active += 1;
      this.queue.shift()?.();
    }
  }

  private sitOutPause(): Promise<void> {
    return this.wait(this.pausedUntil - performance.now());
  }
}
