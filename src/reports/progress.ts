import type { Progress } from "../core/progress.js";
import { count, dollars, duration } from "./numbers.js";
import { plainText } from "./plain-text.js";
import { cut, oneLine } from "./text.js";

export interface ProgressDisplay {
  /** Only stores, so it can be called after every trial. */
  update(progress: Progress): void;
  /** Writes a line of the agent's own output above the progress line. */
  print(line: string): void;
  stop(): void;
}

const LIVE_INTERVAL_MS = 250;
const FIRST_PLAIN_LINE_MS = 5000;
const MAX_PLAIN_INTERVAL_MS = 60_000;
const ERASE_LINE = "\r\u001b[2K";

/** One live line on a terminal, and elsewhere plain lines at growing intervals. A quick run prints nothing. */
export function createProgress(stream: NodeJS.WriteStream, label: string): ProgressDisplay {
  const live = stream.isTTY === true && process.env.TERM !== "dumb";
  const startedAt = performance.now();
  let latest: Progress | undefined;
  let onScreen = "";
  let interval = live ? LIVE_INTERVAL_MS : FIRST_PLAIN_LINE_MS;
  let timer = setTimeout(draw, interval).unref();

  function draw(): void {
    const parts = describe(latest, performance.now() - startedAt).join(" · ");
    // A line that wraps could not be erased. The label gives way first.
    const width = live ? (stream.columns || 80) - 1 : 200;
    const line = cut(plainText(`${oneLine(label, Math.max(10, width - parts.length - 2))}  ${parts}`), width);
    if (live) {
      if (line !== onScreen) stream.write(ERASE_LINE + line);
      onScreen = line;
    } else {
      stream.write(`${line}\n`);
      interval = Math.min(2 * interval, MAX_PLAIN_INTERVAL_MS);
    }
    timer = setTimeout(draw, interval).unref();
  }

  return {
    update(progress) {
      latest = progress;
    },
    print(line) {
      stream.write(`${onScreen && ERASE_LINE}${plainText(line)}\n${onScreen}`);
    },
    stop() {
      clearTimeout(timer);
      if (onScreen) stream.write(ERASE_LINE);
      onScreen = "";
    },
  };
}

function describe(progress: Progress | undefined, elapsedMs: number): string[] {
  if (!progress) return ["waiting for the first trial"];
  const { done, resumed, expected, failed, errored, spentUsd } = progress;
  const parts = [`${count(done)}/${count(Math.max(done, expected))} trials`];
  if (failed > 0) parts.push(`${count(failed)} failed`);
  if (errored > 0) parts.push(`${count(errored)} errored`);
  if (spentUsd !== null) parts.push(`${dollars(spentUsd)} spent`);
  for (const [payer, usd] of Object.entries({ user: progress.userSpentUsd, judges: progress.judgesSpentUsd })) {
    if (usd !== undefined) parts.push(`${payer} ${usd === null ? "cost unknown" : dollars(usd)}`);
  }
  // Resumed trials took none of this process's time.
  if (done > resumed && expected > done) {
    const leftMs = (elapsedMs / (done - resumed)) * (expected - done);
    parts.push(`about ${duration(Math.max(1000, leftMs))} left`);
  }
  return parts;
}
