import type { Standing } from "./judge.js";
import type { RunKind } from "./run.js";
import type { Usage } from "./usage.js";

export type Verdict = "pass" | "block" | "inconclusive";

/** Lower and upper bound at 95%. */
export type Interval = [low: number, high: number];

/** Something that the reader should know, about the run or about one task or trial. */
export interface Note {
  /** A stable name in kebab case, such as `must-pass`. */
  rule: string;
  message: string;
  task?: string;
  index?: number;
}

/** A reason why the verdict is not a pass. */
export interface Finding extends Note {
  verdict: Exclude<Verdict, "pass">;
}

export interface Counts {
  trials: number;
  passed: number;
  failed: number;
  errored: number;
}

export interface Reliability extends Counts {
  tasks: number;
  /** Task success: the mean over tasks of the share of scored trials that passed. Null if none was scored. */
  passRate: number | null;
  passRateInterval: Interval | null;
  /** From k = 1, as far as every scored task has k scored trials. */
  passHatK: number[];
  passAtK: number[];
  passHatKIntervals: Interval[];
  passAtKIntervals: Interval[];
}

/** What the simulated user or the judges used. Null if any trial's figure is unknown. */
export interface SideSpend {
  usage: Usage | null;
  costUsd: number | null;
  knownCostUsd: number;
  trialsWithoutCost: number;
}

/** Each is there only if the run had such a thing, and none is part of the agent's figures. */
export interface OtherSpend {
  userSpend?: SideSpend;
  judgeSpend?: SideSpend;
  replayed?: { trials: number; recordedCostUsd: number | null };
}

/** What the labellers would have passed, estimated from the judge's rate and its measured error. */
export interface CorrectedRate {
  passRate: number;
  /** Covers the uncertainty of the labels and that of the run. */
  interval: Interval;
  labels: number;
  labelledBy: "people" | "model";
}

export interface JudgeFigures {
  name: string;
  standing: Standing;
  /** Its calibration rests on labels that a model made. */
  modelLabelled?: true;
  /** The model versions that answered. */
  versions: string[];
  /** A gate did not ask it about trials that had already failed, so it has no rate. */
  partial?: true;
  /** The share of a task's trials that this judge passed, whatever other graders said, averaged over tasks. */
  passRate: number | null;
  passRateInterval: Interval | null;
  corrected: CorrectedRate | null;
  /** Why a judge that was measured against labels has no corrected rate. */
  whyNotCorrected?: string;
}

export interface Figures extends Reliability, OtherSpend {
  toolCalls: number;
  /** Means over the tasks with `expect.calls`, from scored trials; null without any. */
  toolSelection: number | null;
  argumentAccuracy: number | null;
  /** The agent's totals. Null if any trial's figure is unknown. */
  usage: Usage | { inputTokens: null; outputTokens: null };
  costUsd: number | null;
  /** The sum over the trials whose cost is known. */
  knownCostUsd: number;
  trialsWithoutCost: number;
  latencyMs: { mean: number; p50: number; p95: number } | null;
  /** Tasks that both passed and failed. */
  flaky: string[];
  byTag: Record<string, Reliability>;
  byGrader: Record<string, Counts & { meanScore: number | null; partial?: true }>;
  byTask: Record<string, Counts>;
  /** One entry for each name and fingerprint that graded a trial. */
  judges?: JudgeFigures[];
  /** `passRate`, corrected. Only if one judge decided every scored trial, and no other grader failed any. */
  correctedPassRate?: CorrectedRate & { judge: string };
}

export interface TaskChange {
  task: string;
  baseline: { passed: number; trials: number };
  candidate: { passed: number; trials: number };
}

/** The run beside its baseline, over the regression tasks that both have unchanged. */
export interface Comparison {
  pairedTasks: number;
  baselinePassRate: number;
  passRate: number;
  /** Candidate minus baseline, so a regression is negative. */
  change: number;
  changeInterval: Interval;
  /** The smallest fall that would have been blocked as often as the policy's `power`; null if none would. */
  detectableDrop: number | null;
  broke: TaskChange[];
  improved: TaskChange[];
  /** Left out of the pairing. */
  newTasks: string[];
  changedTasks: string[];
  removedTasks: string[];
}

export interface Decision {
  verdict: Verdict;
  /** Empty exactly when the verdict is a pass. Those that block come first. */
  findings: Finding[];
  notes: Note[];
  /** Only for a baseline and in the nightly tier: the findings that would have blocked. */
  alerts?: Finding[];
  /** Null when there was no baseline, or no task to pair. */
  comparison: Comparison | null;
}

/** One entry of `runs` in the JSON output, and what `run()` and `gate()` resolve to. */
export interface RunResult extends Figures, Decision {
  id: string;
  suite: string;
  kind: RunKind;
  /** Which agent ran, in a suite that has variants. */
  variant?: string;
}

export function worstVerdict(verdicts: Verdict[]): Verdict {
  if (verdicts.includes("block")) return "block";
  return verdicts.includes("inconclusive") ? "inconclusive" : "pass";
}
