import type { Retry, TrialSummary } from "../core/trial.js";
import { sumOf } from "../stats/sums.js";

/** The log entry for an attempt that ended in an error and is given another go. */
export function retryOf({ interruption, grades, usage, costUsd, user }: TrialSummary): Retry {
  const message = interruption?.message ?? grades.find(({ score }) => score === null)?.reason ?? "It was not scored.";
  const known = [costUsd, user?.costUsd].filter((amount) => typeof amount === "number");
  return {
    part: "agent",
    message,
    usage: usage ?? undefined,
    costUsd: known.length > 0 ? sumOf(known, Number) : undefined,
  };
}
