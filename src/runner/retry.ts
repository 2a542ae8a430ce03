import type { Retry, TrialSummary } from "../core/trial.js";

/** The log entry for an attempt that ended in an error and is given another go. */
export function retryOf({ interruption, grades, usage, costUsd }: TrialSummary): Retry {
  const message = interruption?.message ?? grades.find(({ score }) => score === null)?.reason ?? "It was not scored.";
  return { part: "agent", message, usage: usage ?? undefined, costUsd: costUsd ?? undefined };
}
