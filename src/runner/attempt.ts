import { callsIn } from "../core/transcript.js";
import type { Interruption, Retry, Trial } from "../core/trial.js";
import { describeThrown } from "../core/where-thrown.js";
import { asOutage } from "../models/outage.js";

/** What an agent did in one go, before any grading. */
export type Attempt = Pick<
  Trial,
  | "transcript"
  | "reply"
  | "context"
  | "unwitnessed"
  | "interruption"
  | "usage"
  | "costUsd"
  | "model"
  | "latencyMs"
  | "user"
  | "replayed"
>;

export type Grading = Pick<
  Trial,
  "status" | "score" | "grades" | "trajectory" | "changes" | "retries" | "restsOnUncalibrated"
>;

export function emptyAttempt(interruption: Interruption): Attempt {
  return { transcript: [], reply: "", interruption, usage: null, costUsd: null, latencyMs: null };
}

/** An outage is an outage wherever it is thrown. Any other error is charged as `kind`. */
export function interruptionFrom(error: unknown, kind: "crash" | "broken", what: string): Interruption {
  const outage = asOutage(error);
  if (!outage) return { kind, message: `${what}: ${describeThrown(error)}` };
  const { message, retryAfterMs, rateLimited } = outage;
  return { kind: "outage", message, retryAfterMs, rateLimited: rateLimited || undefined };
}

/** Field by field, because V8 gives an object that is spread and then added to a new hidden class each time. */
export function trialOf(
  key: Pick<Trial, "task" | "index" | "seed">,
  attempt: Attempt,
  grading: Grading,
  retries: Retry[],
): Trial {
  return {
    task: key.task,
    index: key.index,
    seed: key.seed,
    status: grading.status,
    score: grading.score,
    interruption: attempt.interruption,
    grades: grading.grades,
    trajectory: grading.trajectory,
    toolCalls: callsIn(attempt.transcript).length,
    usage: attempt.usage,
    costUsd: attempt.costUsd,
    latencyMs: attempt.latencyMs,
    model: attempt.model,
    retries: retries.length > 0 ? retries : undefined,
    user: attempt.user,
    replayed: attempt.replayed,
    restsOnUncalibrated: grading.restsOnUncalibrated,
    reply: attempt.reply,
    transcript: attempt.transcript,
    changes: grading.changes,
    context: attempt.context,
    unwitnessed: attempt.unwitnessed,
  };
}
