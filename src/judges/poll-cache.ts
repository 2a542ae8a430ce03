import { hash } from "node:crypto";
import { isTaped } from "../models/traffic/scope.js";
import type { Poll, Readings } from "./poll.js";
import { NOTHING_SPENT } from "./tally.js";

const MAX_KEPT = 5000;

/** Lets a judge read the same text once. It keeps hashes and answers, never transcripts. */
export class PollCache {
  private readonly polls = new Map<string, Promise<Poll>>();

  async once(judge: string, readings: Readings, ask: () => Promise<Poll>): Promise<Poll & { reused?: true }> {
    // Each recorded trial must hold its own requests.
    if (isTaped()) return ask();
    const key = [judge, ...readings.map((text) => hash("sha256", text, "base64"))].join();
    const earlier = this.polls.get(key);
    if (earlier) {
      const poll = await earlier;
      if (poll.isWhole) return { ...poll, ...NOTHING_SPENT, retries: [], reused: true };
    }
    // After an error all who waited ask at once: in single file, a hung server would cost each a deadline in turn.
    const asking = ask();
    this.polls.set(key, asking);
    if (this.polls.size > MAX_KEPT) this.polls.delete(this.polls.keys().next().value as string);
    const poll = await asking;
    if (!poll.isWhole && this.polls.get(key) === asking) this.polls.delete(key);
    return poll;
  }
}
