import { MAX_WAIT_MS } from "../core/errors.js";

interface Outage {
  retryAfterMs?: number | undefined;
  rateLimited?: boolean;
}

const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 20_000;
/** Vendors count their limits by the minute, so a limit that outlasts several is no matter of pace. */
export const RATE_LIMIT_PATIENCE_MS = 5 * 60_000;
const MAX_RATE_LIMIT_RETRIES = 30;

/** Decides, for one piece of work that keeps meeting outages, whether to try it again and when. */
export class Patience {
  /** It gave up on a rate limit that it had been waiting out. */
  isExhausted = false;
  private outages = 0;
  private rateLimits = 0;
  private waitedMs = 0;

  /** `maxRetries` is for outages other than a rate limit that can be waited out. */
  constructor(private readonly maxRetries: number) {}

  /**
   * How long to wait before the next try; undefined to give up. A rate limit is waited out if the server says for how
   * long, or if `hasWorked`: some other request got through, so the limit is above zero.
   */
  waitAfter({ retryAfterMs, rateLimited }: Outage, hasWorked: boolean): number | undefined {
    if (retryAfterMs !== undefined && retryAfterMs > MAX_WAIT_MS) return undefined;
    if (!rateLimited || (retryAfterMs === undefined && !hasWorked)) {
      this.outages += 1;
      return this.outages > this.maxRetries ? undefined : (retryAfterMs ?? backoffMs(this.outages - 1));
    }
    const waitMs = retryAfterMs ?? backoffMs(this.rateLimits);
    this.rateLimits += 1;
    this.waitedMs += waitMs;
    this.isExhausted = this.rateLimits > MAX_RATE_LIMIT_RETRIES || this.waitedMs > RATE_LIMIT_PATIENCE_MS;
    return this.isExhausted ? undefined : waitMs;
  }
}

/** The jitter keeps requests that were refused together from coming back together. */
function backoffMs(earlier: number): number {
  return Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** earlier) * (1 - Math.random() / 2);
}
