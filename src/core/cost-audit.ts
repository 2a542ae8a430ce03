import type { OtherSpend } from "./result.js";

/** Over the trials whose cost is known, with their retries. Null if there is none to divide by. */
export interface UnitCosts {
  costPerTrialUsd: number | null;
  /** What failed and errored trials cost is charged to those that passed. */
  costPerPassUsd: number | null;
  trialsWithoutCost: number;
}

export interface TaskCost extends UnitCosts {
  task: string;
  /** Its part of `knownCostUsd`. */
  share: number;
}

/** The mean cost of a scored trial, without retries, in the baseline and now. */
export interface CostChange {
  baselineUsd: number;
  costUsd: number;
}

/** Where a run's money went. Null means unknown. All but `OtherSpend` is about the agent. */
export interface CostAudit extends UnitCosts, OtherSpend {
  suite: string;
  run: string;
  variant?: string;
  trials: number;
  costUsd: number | null;
  knownCostUsd: number;
  /** The part of `knownCostUsd` that went to trials which failed or errored. */
  notPassedUsd: number;
  /** The share of input tokens that were read from a cache; null if no trial reports it. */
  cachedShare: number | null;
  retries: { count: number; knownCostUsd: number; withoutCost: number };
  costliest: TaskCost[];
  /** Over the unchanged tasks with a known cost on both sides; null without any. */
  sinceBaseline: (CostChange & { pairedTasks: number; rose: (CostChange & { task: string })[] }) | null;
}
