import type { OtherSpend, SideSpend } from "../core/result.js";
import { addCosts, spentByJudges, spentByUser, totalSpent } from "../core/side-spend.js";
import type { SideSpent, TrialSummary } from "../core/trial.js";

export function otherSpendOf(trials: TrialSummary[]): OtherSpend {
  const [userSpend, judgeSpend] = [totalOf(trials, spentByUser), totalOf(trials, spentByJudges)];
  const replayed = replayedOf(trials);
  return { ...(userSpend && { userSpend }), ...(judgeSpend && { judgeSpend }), ...(replayed && { replayed }) };
}

export function replayedOf(trials: TrialSummary[]): OtherSpend["replayed"] {
  const costs = trials.filter(({ replayed }) => replayed).map(({ replayed }) => replayed?.costUsd ?? null);
  return costs.length > 0 ? { trials: costs.length, recordedCostUsd: costs.reduce(addCosts, 0) } : undefined;
}

function totalOf(trials: TrialSummary[], read: (trial: TrialSummary) => SideSpent | undefined): SideSpend | undefined {
  const parts = trials.map(read);
  const total = totalSpent(parts);
  return total && { ...total, trialsWithoutCost: parts.filter((part) => part?.costUsd === null).length };
}
