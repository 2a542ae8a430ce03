import type { Watcher } from "./watcher.js";

/** The time that is the agent's own: not the user's turns, not waits for an outage, and not other trials' stalls. */
export class AgentClock {
  private startedAt: number;
  private pausedAt: number | undefined;
  /** It runs once each reason to stand still has ended. */
  private pauses = 1;
  private excusedUntil = 0;
  private timer: NodeJS.Timeout | undefined;

  /** It stands still until `start`. */
  constructor(
    private readonly watcher: Watcher,
    private readonly limitMs: number,
    private readonly onTimeUp: () => void,
  ) {
    this.startedAt = watcher.now();
    this.pausedAt = this.startedAt;
  }

  get elapsedMs(): number {
    return Math.max(0, (this.pausedAt ?? this.watcher.now()) - this.startedAt);
  }

  start(): void {
    if (--this.pauses > 0) return;
    // What has been excused is not taken off twice.
    this.startedAt += Math.max(0, this.watcher.now() - Math.max(this.pausedAt ?? 0, this.excusedUntil));
    this.pausedAt = undefined;
    this.watch();
  }

  pause(): void {
    this.pauses += 1;
    clearTimeout(this.timer);
    this.pausedAt ??= this.watcher.now();
  }

  /** Waits that overlap count once. */
  excuse(milliseconds: number): void {
    const now = this.watcher.now();
    const from = Math.max(now, this.excusedUntil);
    this.excusedUntil = Math.max(from, now + milliseconds);
    this.startedAt += this.excusedUntil - from;
  }

  /** Looks again when the timer fires, because not all the time until then may have been the agent's. */
  private watch(): void {
    const leftMs = this.limitMs - this.elapsedMs;
    if (leftMs > 0) this.timer = setTimeout(() => this.watch(), Math.ceil(leftMs));
    else this.onTimeUp();
  }
}
