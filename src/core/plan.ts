import type { Problem } from "./errors.js";

/** What a gate run takes on average. Money and time are null if the baseline does not know them. */
export interface Effort {
  trials: number;
  /** The agent, the simulated user and the judges together. */
  costUsd: number | null;
  seconds: number | null;
}

/** What a gate can detect against a baseline, and at what price. */
export interface Plan {
  suite: string;
  tasks: number;
  falseBlock: number;
  power: number;
  /** The fall in pass rate that the gate is sized for; null if it can resolve none, or has no task to compare. */
  drop: number | null;
  /** What the gate takes for `drop` if the policy names none; null if no fall could be told from luck. */
  smallestDrop: number | null;
  /** The most that the run may use. */
  budget: Effort;
  /** Without the trials that a floor, a largest drop or a suspect tag may add. */
  unchanged: Effort;
  /** For an agent whose pass rate fell by `drop`. */
  regressed: Effort;
  /** What an unchanged agent would take with a larger `drop`. */
  coarser: { drop: number; unchanged: Effort }[];
  /** Why the gate would be inconclusive, and what would help. */
  problem: Problem | null;
}
