import { quantileSorted } from "simple-statistics";
import type { Grade } from "../core/grade.js";
import type { Figures, Interval, Reliability } from "../core/result.js";
import type { TrialSummary } from "../core/trial.js";
import { addUsage, type Usage } from "../core/usage.js";
import { meanInterval, passAtK, passHatK, type Tally } from "../stats/reliability.js";
import { meanOf, sumOf } from "../stats/sums.js";
import { addTo, type TaskTrials, totalCounts } from "./task-trials.js";

/** pass^k and pass@k are listed up to this k. */
export const MAX_K = 100;

/** `fixedTrials`: how many of each task's first trials would have run whatever the results; pass^k uses only those. */
export function figuresOf(tasks: TaskTrials[], fixedTrials: number): Figures {
  const trials = tasks.flatMap(({ results }) => results);
  const scored = trials.filter(({ status }) => status !== "errored");
  const trialsWithoutCost = sumOf(trials, ({ costUsd }) => Number(costUsd === null));
  const knownCostUsd = sumOf(trials, spendOf);
  const byTag = new Map<string, TaskTrials[]>();
  for (const entry of tasks) for (const tag of new Set(entry.task.tags)) addTo(byTag, tag, entry);
  return {
    ...reliabilityOf(tasks, fixedTrials),
    toolCalls: sumOf(trials, ({ toolCalls }) => toolCalls),
    toolSelection: meanOfKnown(scored.map(({ trajectory }) => trajectory?.toolSelection)),
    argumentAccuracy: meanOfKnown(scored.map(({ trajectory }) => trajectory?.argumentAccuracy)),
    usage: totalUsage(trials),
    costUsd: trialsWithoutCost > 0 ? null : knownCostUsd,
    knownCostUsd,
    trialsWithoutCost,
    latencyMs: latencyOf(scored),
    flaky: tasks.filter(({ passed, failed }) => passed > 0 && failed > 0).map(({ task }) => task.id),
    byTag: Object.fromEntries([...byTag].map(([tag, tagged]) => [tag, reliabilityOf(tagged, fixedTrials)])),
    byGrader: gradersOf(trials),
    byTask: Object.fromEntries(tasks.map((entry) => [entry.task.id, totalCounts([entry])])),
  };
}

/** What is known to have been spent on a trial, with its abandoned attempts. */
export function spendOf({ costUsd, retries = [] }: TrialSummary): number {
  return (costUsd ?? 0) + sumOf(retries, (retry) => retry.costUsd ?? 0);
}

function reliabilityOf(tasks: TaskTrials[], fixedTrials: number): Reliability {
  const all = scoredTallies(tasks, Infinity);
  const rates = all.map(({ passed, trials }) => passed / trials);
  const fixed = scoredTallies(tasks, fixedTrials);
  const maxK = fixed.reduce((least, { trials }) => Math.min(least, trials), fixed.length > 0 ? MAX_K : 0);
  const hat = curve(fixed, maxK, passHatK);
  const at = curve(fixed, maxK, passAtK);
  return {
    tasks: tasks.length,
    ...totalCounts(tasks),
    passRate: meanOfKnown(rates),
    passRateInterval:
      all.length > 0
        ? meanInterval(
            rates,
            sumOf(all, ({ trials }) => trials),
          )
        : null,
    passHatK: hat.means,
    passAtK: at.means,
    passHatKIntervals: hat.intervals,
    passAtKIntervals: at.intervals,
  };
}

function scoredTallies(tasks: TaskTrials[], firstTrials: number): Tally[] {
  const tallies: Tally[] = [];
  for (const { results } of tasks) {
    const tally = { passed: 0, trials: 0 };
    for (const { index, status } of results) {
      if (index >= firstTrials || status === "errored") continue;
      tally.trials++;
      if (status === "passed") tally.passed++;
    }
    if (tally.trials > 0) tallies.push(tally);
  }
  return tallies;
}

function curve(tallies: Tally[], maxK: number, estimate: typeof passHatK): { means: number[]; intervals: Interval[] } {
  const byTask = tallies.map((tally) => estimate(tally, maxK));
  const byK = Array.from({ length: maxK }, (_, at) => byTask.map((estimates) => estimates[at] as number));
  const trials = sumOf(tallies, (tally) => tally.trials);
  return {
    means: byK.map((shares) => meanOf(shares, (share) => share)),
    intervals: byK.map((shares, at) => meanInterval(shares, trials / (at + 1))),
  };
}

function meanOfKnown(values: (number | null | undefined)[]): number | null {
  const known = values.filter((value) => typeof value === "number");
  return known.length > 0 ? meanOf(known, (value) => value) : null;
}

function totalUsage(trials: TrialSummary[]): Figures["usage"] {
  let total: Usage = { inputTokens: 0, outputTokens: 0 };
  for (const { usage } of trials) {
    if (usage === null) return { inputTokens: null, outputTokens: null };
    total = addUsage(total, usage);
  }
  return total;
}

function latencyOf(trials: TrialSummary[]): Figures["latencyMs"] {
  const known = trials.map(({ latencyMs }) => latencyMs).filter((latency) => latency !== null);
  if (known.length === 0) return null;
  const sorted = Array.from(Float64Array.from(known).sort());
  return { mean: meanOf(sorted, (ms) => ms), p50: quantileSorted(sorted, 0.5), p95: quantileSorted(sorted, 0.95) };
}

function gradersOf(trials: TrialSummary[]): Figures["byGrader"] {
  const byGrader = new Map<string, Grade[]>();
  for (const { grades } of trials) for (const grade of grades) addTo(byGrader, grade.grader, grade);
  return Object.fromEntries(
    [...byGrader].map(([name, grades]) => {
      const passed = sumOf(grades, ({ status }) => Number(status === "pass"));
      const failed = sumOf(grades, ({ status }) => Number(status === "fail"));
      const meanScore = meanOfKnown(grades.map(({ score }) => score));
      return [name, { trials: grades.length, passed, failed, errored: grades.length - passed - failed, meanScore }];
    }),
  );
}
