import type { UnitCosts } from "./cost-audit.js";
import type { Counts, Interval, Verdict } from "./result.js";

/** A variant's pass rate minus the first's, over the tasks that both have scored. */
export interface VariantDifference {
  pairedTasks: number;
  change: number;
  /** Widened so that the intervals of all variants hold together at 95%. */
  interval: Interval;
  /** The interval leaves out zero. */
  beyondNoise: boolean;
}

export interface VariantRow extends Counts, UnitCosts {
  variant: string;
  run: string;
  verdict: Verdict;
  passRate: number | null;
  passRateInterval: Interval | null;
  /** Null for the first variant, and where no task can be paired. */
  difference: VariantDifference | null;
  /** For the table's `k`. */
  passHatK: number | null;
  /** The mean over the trials whose usage is known. */
  tokensPerTrial: number | null;
  latencyMs: { p50: number; p95: number } | null;
}

export interface VariantTable {
  suite: string;
  /** The largest k that every variant has the trials for; null if that is below 2. */
  k: number | null;
  /** The suite's own agent comes first. */
  variants: VariantRow[];
}
