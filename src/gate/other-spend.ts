import type { OtherSpend, SideSpend } from "../core/result.js";
import { addCosts, addSpent, type SideSpent, spentByJudges, spentByUser } from "../core/side-spend.js";
import type { TrialSummary } from "../core/trial.js";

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
  let total: SideSpent | undefined;
  let trialsWithoutCost = 0;
  for (const trial of trials) {
    const spent = read(trial);
    if (spent) total = addSpent(total, spent);
    if (spent?.costUsd === null) trialsWithoutCost++;
  }
  return total && { ...total, trialsWithoutCost };
}
