import { spentByJudges, spentByUser } from "../core/side-spend.js";
import type { Retry, TrialSummary } from "../core/trial.js";

/** The log entry for an attempt that ended in an error and is given another go. */
export function retryOf({ interruption, grades, usage, costUsd, user }: TrialSummary): Retry {
  return {
    part: "agent",
    message: interruption?.message ?? grades.find(({ score }) => score === null)?.reason ?? "It was not scored.",
    usage: usage ?? undefined,
    costUsd: costUsd ?? undefined,
    user: spentByUser({ user }),
    judges: spentByJudges({ grades }),
  };
}
