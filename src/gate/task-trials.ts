import { groupBy } from "../core/groups.js";
import type { Counts } from "../core/result.js";
import type { Run } from "../core/run.js";
import type { TaskInfo } from "../core/suite-info.js";
import type { TrialSummary } from "../core/trial.js";

/** A task with its trials, in the order of their index. */
export interface TaskTrials extends Counts {
  task: TaskInfo;
  results: TrialSummary[];
}

/** Which trials give unbiased figures, because no result chose them. */
export interface FairTrials {
  /** For rates: this many of the first trials of the task at this position. */
  forRates(at: number): number;
  /** For pass^k and pass@k: this many of the first trials of every task. */
  forRepeats: number;
}

/** One entry for each of the run's tasks, in the suite's order, so that nothing depends on when trials ended. */
export function trialsByTask(run: Run, trials: readonly TrialSummary[]): TaskTrials[] {
  const results = groupBy(trials, ({ task }) => task);
  return run.tasks.map((task) => taskTrials(task, results.get(task.id)?.sort((a, b) => a.index - b.index) ?? []));
}

export function taskTrials(task: TaskInfo, results: TrialSummary[]): TaskTrials {
  const entry = { task, results, trials: results.length, passed: 0, failed: 0, errored: 0 };
  for (const { status } of results) entry[status]++;
  return entry;
}

export function totalCounts(parts: readonly Counts[]): Counts {
  const total = { trials: 0, passed: 0, failed: 0, errored: 0 };
  for (const { trials, passed, failed, errored } of parts) {
    total.trials += trials;
    total.passed += passed;
    total.failed += failed;
    total.errored += errored;
  }
  return total;
}

/** Whether the run's results decide which trials it gets. All other runs have a fixed size. */
export function isSequential(run: Run): boolean {
  return isAdaptive(run) && run.trialsPerTask !== null && run.onlyIndex === undefined;
}

export function isAdaptive({ kind, tier, fromGate }: Run): boolean {
  return fromGate === true || (kind === "gate" && tier !== "commit" && tier !== "nightly");
}

/** The trials that would have run whatever the results, and so are fair to compare with any other run. */
export function fixedPart(run: Run, tasks: TaskTrials[]): TaskTrials[] {
  if (!isAdaptive(run) || run.onlyIndex !== undefined) return tasks;
  return tasks.map(({ task, results }) =>
    taskTrials(
      task,
      results.filter(({ index }) => index === 0),
    ),
  );
}

/** The trials that a fixed-size run plans for each task; a recording needs one. */
export function plannedPerTask(run: Run): number {
  return run.onlyIndex === undefined && !isAdaptive(run) ? (run.trialsPerTask ?? 1) : 1;
}
