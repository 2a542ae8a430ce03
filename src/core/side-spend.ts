import type { SideSpent, TrialSummary } from "./trial.js";
import { addUsage, type Spent } from "./usage.js";

/** With abandoned attempts. Undefined for a trial without a simulated user. */
export function spentByUser({ user, retries = [] }: Pick<TrialSummary, "user" | "retries">): SideSpent | undefined {
  return totalSpent([user, ...retries.map((retry) => retry.user)]);
}

/** With abandoned attempts. Undefined if no judge was asked. */
export function spentByJudges({
  grades,
  retries = [],
}: Pick<TrialSummary, "grades" | "retries">): SideSpent | undefined {
  return totalSpent([...grades.map(({ judged }) => judged), ...retries.map(({ judges }) => judges)]);
}

/** Undefined if all parts are. */
export function totalSpent(parts: ((Spent & Partial<SideSpent>) | undefined)[]): SideSpent | undefined {
  let sum: SideSpent | undefined;
  for (const part of parts) {
    if (!part) continue;
    const knownCostUsd = (sum?.knownCostUsd ?? 0) + (part.knownCostUsd ?? part.costUsd ?? 0);
    const { usage, costUsd } = sum ? addSpent(sum, part) : part;
    sum = { usage, costUsd, knownCostUsd };
  }
  return sum;
}

/** A sum is known only if both of its parts are. */
export function addSpent(a: Spent, b: Spent): Spent {
  return { usage: a.usage && b.usage && addUsage(a.usage, b.usage), costUsd: addCosts(a.costUsd, b.costUsd) };
}

/** Unknown if either is. */
export function addCosts(a: number | null = 0, b: number | null = 0): number | null {
  return a === null || b === null ? null : a + b;
}

/** What the agent, the simulated user and the judges cost together, without retries. */
export function wholeCostOf({ costUsd, user, grades }: TrialSummary): number | null {
  return addCosts(costUsd, addCosts(user?.costUsd, spentByJudges({ grades })?.costUsd));
}
