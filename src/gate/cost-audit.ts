import type { CostAudit, UnitCosts } from "../core/cost-audit.js";
import type { Run } from "../core/run.js";
import type { TrialSummary } from "../core/trial.js";
import { totalTokens } from "../core/usage.js";
import { meanOf, sumOf } from "../stats/sums.js";
import { changesSince } from "./changes.js";
import { spendOf } from "./figures.js";
import { AMOUNTS, measuredIn } from "./measures.js";
import { otherSpendOf } from "./other-spend.js";
import { fixedPart, type TaskTrials, trialsByTask } from "./task-trials.js";

const MAX_LISTED = 5;
/** A baseline stores rounded figures, so a smaller rise may be none. */
const LEAST_RISE = 0.01;

/** Where a run's money went. */
export function auditCost(run: Run, trials: TrialSummary[]): CostAudit {
  const tasks = trialsByTask(run, trials);
  const all = tasks.flatMap(({ results }) => results);
  const knownCostUsd = sumOf(all, spendOf);
  const unit = unitCosts(all);
  const retries = all.flatMap((trial) => trial.retries ?? []);
  const costliest = tasks
    .map((entry) => ({ entry, spent: sumOf(entry.results, spendOf) }))
    .filter(({ spent }) => spent > 0)
    .sort((a, b) => b.spent - a.spent)
    .slice(0, MAX_LISTED)
    .map(({ entry, spent }) => ({ task: entry.task.id, share: spent / knownCostUsd, ...unitCosts(entry.results) }));
  return {
    suite: run.suite,
    run: run.id,
    variant: run.variant,
    trials: all.length,
    costUsd: unit.trialsWithoutCost > 0 || all.length === 0 ? null : knownCostUsd,
    knownCostUsd,
    ...unit,
    notPassedUsd: sumOf(all, (trial) => (trial.status === "passed" ? 0 : spendOf(trial))),
    cachedShare: cachedShare(all),
    retries: {
      count: retries.length,
      knownCostUsd: sumOf(retries, ({ costUsd }) => costUsd ?? 0),
      withoutCost: sumOf(retries, ({ costUsd }) => Number(costUsd === undefined)),
    },
    ...otherSpendOf(all),
    costliest,
    sinceBaseline: sinceBaseline(run, fixedPart(run, tasks)),
  };
}

export function unitCosts(trials: TrialSummary[]): UnitCosts {
  const known = trials.filter(({ costUsd }) => costUsd !== null);
  const spent = sumOf(known, spendOf);
  const passed = sumOf(known, ({ status }) => Number(status === "passed"));
  return {
    costPerTrialUsd: known.length > 0 ? spent / known.length : null,
    costPerPassUsd: passed > 0 ? spent / passed : null,
    trialsWithoutCost: trials.length - known.length,
  };
}

/** The mean over the trials whose usage is known. */
export function tokensPerTrial(trials: TrialSummary[]): number | null {
  const known = trials.flatMap(({ usage }) => usage ?? []);
  return known.length > 0 ? meanOf(known, totalTokens) : null;
}

function cachedShare(trials: TrialSummary[]): number | null {
  const known = trials.flatMap(({ usage }) => usage ?? []);
  const input = sumOf(known, ({ inputTokens }) => inputTokens);
  if (input === 0 || known.every(({ cacheReadTokens }) => cacheReadTokens === undefined)) return null;
  return sumOf(known, ({ cacheReadTokens = 0 }) => cacheReadTokens) / input;
}

function sinceBaseline(run: Run, tasks: TaskTrials[]): CostAudit["sinceBaseline"] {
  const cost = AMOUNTS.maxCostIncrease;
  const unchanged = run.baseline && changesSince(run.baseline, run).unchanged;
  const pairs = tasks.flatMap(({ task, results }) => {
    const before = unchanged?.get(task.id);
    const baselineUsd = before && measuredIn(before, cost)?.mean;
    const costs = results.flatMap((trial) => cost.read(trial) ?? []);
    if (baselineUsd === undefined || costs.length === 0) return [];
    return { task: task.id, baselineUsd, costUsd: meanOf(costs, (usd) => usd) };
  });
  if (pairs.length === 0) return null;
  return {
    pairedTasks: pairs.length,
    baselineUsd: meanOf(pairs, ({ baselineUsd }) => baselineUsd),
    costUsd: meanOf(pairs, ({ costUsd }) => costUsd),
    rose: pairs
      .filter(({ baselineUsd, costUsd }) => costUsd > baselineUsd * (1 + LEAST_RISE))
      .sort((a, b) => b.costUsd - b.baselineUsd - (a.costUsd - a.baselineUsd))
      .slice(0, MAX_LISTED),
  };
}
