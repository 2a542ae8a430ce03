import type { Interruption, Trial } from "../core/trial.js";
import { describeThrown } from "../core/where-thrown.js";
import { asOutage } from "../models/outage.js";

/** What an agent did in one go, before any grading. */
export type Attempt = Pick<
  Trial,
  "transcript" | "reply" | "context" | "interruption" | "usage" | "costUsd" | "model" | "latencyMs"
>;

export function emptyAttempt(interruption: Interruption): Attempt {
  return { transcript: [], reply: "", interruption, usage: null, costUsd: null, latencyMs: null };
}

/** An outage is an outage wherever it is thrown. Any other error is charged as `kind`. */
export function interruptionFrom(error: unknown, kind: "crash" | "broken", what: string): Interruption {
  const outage = asOutage(error);
  if (outage) return { kind: "outage", message: outage.message, retryAfterMs: outage.retryAfterMs };
  return { kind, message: `${what}: ${describeThrown(error)}` };
}
