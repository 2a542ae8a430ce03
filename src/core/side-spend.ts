import type { TrialSummary } from "./trial.js";
import { addUsage, type Spent } from "./usage.js";

/** One payer's part of a trial. Where its cost is unknown, `knownCostUsd` is what is known of it. */
export interface SideSpent extends Spent {
  knownCostUsd: number;
}

/** Undefined for a trial without a simulated user. */
export function spentByUser({ user }: TrialSummary): SideSpent | undefined {
  return user && { ...user, knownCostUsd: user.costUsd ?? 0 };
}

/** Undefined if no judge was asked. */
export function spentByJudges({ grades }: TrialSummary): SideSpent | undefined {
  let sum: SideSpent | undefined;
  for (const { judged } of grades) {
    if (judged)
      sum = addSpent(sum, { usage: judged.usage, costUsd: judged.costUsd, knownCostUsd: judged.costUsd ?? 0 });
  }
  return sum;
}

export function addSpent(a: SideSpent | undefined, b: SideSpent): SideSpent {
  if (!a) return b;
  return {
    usage: a.usage && b.usage && addUsage(a.usage, b.usage),
    costUsd: addCosts(a.costUsd, b.costUsd),
    knownCostUsd: a.knownCostUsd + b.knownCostUsd,
  };
}

/** Unknown if either is. */
export function addCosts(a: number | null = 0, b: number | null = 0): number | null {
  return a === null || b === null ? null : a + b;
}

/** What the agent, the simulated user and the judges cost together, without retries. */
export function wholeCostOf(trial: TrialSummary): number | null {
  return addCosts(trial.costUsd, addCosts(trial.user?.costUsd, spentByJudges(trial)?.costUsd));
}
