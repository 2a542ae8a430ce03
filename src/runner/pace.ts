const WINDOW_MS = 25;
const MAX_AHEAD = 512;

/**
 * With trials of well under a millisecond, a worker would spend most of its time waiting to be told the next one.
 * This says how many to hand over in advance: as many as ended in the last moment, so none for a real model.
 */
export class Pace {
  private windowStart = 0;
  private inWindow = 0;
  private inLastWindow = 0;

  constructor(private readonly concurrency: number) {}

  trialEnded(): void {
    const now = performance.now();
    if (now - this.windowStart > WINDOW_MS) {
      this.inLastWindow = now - this.windowStart > 2 * WINDOW_MS ? 0 : this.inWindow;
      [this.windowStart, this.inWindow] = [now, 0];
    }
    this.inWindow += 1;
  }

  get ahead(): number {
    // Slow trials that began together also end together, but never more of them than are in flight.
    return Math.min(MAX_AHEAD, Math.max(0, Math.max(this.inWindow, this.inLastWindow) - this.concurrency));
  }
}
