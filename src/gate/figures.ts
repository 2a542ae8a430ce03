import { quantileSorted } from "simple-statistics";
import { addTo } from "../core/groups.js";
import type { Counts, Figures, Reliability } from "../core/result.js";
import type { TrialSummary } from "../core/trial.js";
import { addUsage, type Usage } from "../core/usage.js";
import { keyOf, meanWithInterval, passAtK, passHatK, rateOf, type Tally } from "../stats/reliability.js";
import { meanOf, sumOf } from "../stats/sums.js";
import { otherSpendOf } from "./other-spend.js";
import { type FairTrials, type TaskTrials, totalCounts } from "./task-trials.js";

/** pass^k and pass@k are listed up to this k. */
const MAX_K = 100;

/** A task with the number of its first trials that its rates come from. */
interface Rated extends TaskTrials {
  limit: number;
}

/** Counts and totals cover all trials. Rates cover only the fair ones. */
export function figuresOf(tasks: TaskTrials[], fair: FairTrials): Figures {
  const trials: TrialSummary[] = [];
  const byTag = new Map<string, Rated[]>();
  const rated = tasks.map(({ task, results, trials: count, passed, failed, errored }, at) => {
    const entry = { task, results, trials: count, passed, failed, errored, limit: fair.forRates(at) };
    for (const trial of results) trials.push(trial);
    for (const tag of task.tags) if (byTag.get(tag)?.at(-1) !== entry) addTo(byTag, tag, entry);
    return entry;
  });
  const trialsWithoutCost = sumOf(trials, ({ costUsd }) => Number(costUsd === null));
  const knownCostUsd = sumOf(trials, spendOf);
  return {
    ...reliabilityOf(rated, fair.forRepeats),
    toolCalls: sumOf(trials, ({ toolCalls }) => toolCalls),
    toolSelection: meanScore(rated, "toolSelection"),
    argumentAccuracy: meanScore(rated, "argumentAccuracy"),
    usage: totalUsage(trials),
    costUsd: trialsWithoutCost > 0 ? null : knownCostUsd,
    knownCostUsd,
    trialsWithoutCost,
    ...otherSpendOf(trials),
    latencyMs: latencyOf(trials),
    flaky: tasks.filter(({ passed, failed }) => passed > 0 && failed > 0).map(({ task }) => task.id),
    byTag: Object.fromEntries([...byTag].map(([tag, tagged]) => [tag, reliabilityOf(tagged, fair.forRepeats)])),
    byGrader: gradersOf(trials),
    byTask: Object.fromEntries(
      tasks.map(({ task, trials: count, passed, failed, errored }) => [
        task.id,
        { trials: count, passed, failed, errored },
      ]),
    ),
  };
}

/** What is known to have been spent on a trial, with its abandoned attempts. */
export function spendOf({ costUsd, retries }: TrialSummary): number {
  return (costUsd ?? 0) + (retries ? sumOf(retries, (retry) => retry.costUsd ?? 0) : 0);
}

function reliabilityOf(tasks: Rated[], forRepeats: number): Reliability {
  const all = talliesOf(tasks, ({ limit }) => limit);
  const fixed = talliesOf(tasks, () => forRepeats);
  const maxK = fixed.reduce((least, { trials }) => Math.min(least, trials), fixed.length > 0 ? MAX_K : 0);
  const [rate] = estimates(all, all.length > 0 ? 1 : 0, (tally) => [rateOf(tally)]);
  const [hat, at] = [estimates(fixed, maxK, passHatK), estimates(fixed, maxK, passAtK)];
  return {
    tasks: tasks.length,
    ...totalCounts(tasks),
    passRate: rate?.mean ?? null,
    passRateInterval: rate?.interval ?? null,
    passHatK: hat.map(({ mean }) => mean),
    passAtK: at.map(({ mean }) => mean),
    passHatKIntervals: hat.map(({ interval }) => interval),
    passAtKIntervals: at.map(({ interval }) => interval),
  };
}

type SharedTally = Tally & { tasks: number };

/** The distinct tallies of the tasks' first scored trials; even a large suite has few. */
function talliesOf(tasks: Rated[], limitOf: (task: Rated) => number): SharedTally[] {
  const tallies = new Map<number, SharedTally>();
  for (const task of tasks) {
    const tally = { passed: 0, trials: 0, tasks: 1 };
    for (const { index, status } of task.results) {
      if (status === "errored" || index >= limitOf(task)) continue;
      tally.trials++;
      if (status === "passed") tally.passed++;
    }
    const same = tallies.get(keyOf(tally));
    if (same) same.tasks++;
    else if (tally.trials > 0) tallies.set(keyOf(tally), tally);
  }
  return [...tallies.values()];
}

/** For k = 1 to `maxK`. */
function estimates(
  tallies: SharedTally[],
  maxK: number,
  estimate: typeof passHatK,
): ReturnType<typeof meanWithInterval>[] {
  const curves = tallies.map((tally) => ({ tasks: tally.tasks, byK: estimate(tally, maxK) }));
  const trials = sumOf(tallies, (tally) => tally.tasks * tally.trials);
  return Array.from({ length: maxK }, (_, at) =>
    meanWithInterval(
      curves.map(({ tasks, byK }) => ({ tasks, share: byK[at] as number })),
      trials / (at + 1),
    ),
  );
}

function meanScore(tasks: Rated[], name: "toolSelection" | "argumentAccuracy"): number | null {
  const means: number[] = [];
  for (const { results, limit } of tasks) {
    let sum = 0;
    let count = 0;
    for (const { trajectory, status, index } of results) {
      const score = trajectory?.[name];
      if (typeof score !== "number" || status === "errored" || index >= limit) continue;
      sum += score;
      count++;
    }
    if (count > 0) means.push(sum / count);
  }
  return means.length > 0 ? meanOf(means, (mean) => mean) : null;
}

function totalUsage(trials: TrialSummary[]): Figures["usage"] {
  let total: Usage = { inputTokens: 0, outputTokens: 0 };
  for (const { usage, retries = [] } of trials) {
    if (usage === null) return { inputTokens: null, outputTokens: null };
    total = retries.reduce((sum, retry) => (retry.usage ? addUsage(sum, retry.usage) : sum), addUsage(total, usage));
  }
  return total;
}

function latencyOf(trials: TrialSummary[]): Figures["latencyMs"] {
  const known: number[] = [];
  for (const { status, latencyMs } of trials) if (status !== "errored" && latencyMs !== null) known.push(latencyMs);
  if (known.length === 0) return null;
  const sorted = Array.from(new Float64Array(known).sort());
  return { mean: meanOf(sorted, (ms) => ms), p50: quantileSorted(sorted, 0.5), p95: quantileSorted(sorted, 0.95) };
}

function gradersOf(trials: TrialSummary[]): Figures["byGrader"] {
  const byGrader = new Map<string, Counts & { scores: number }>();
  for (const { grades } of trials) {
    for (const { grader, status, score } of grades) {
      const counts = byGrader.get(grader) ?? { trials: 0, passed: 0, failed: 0, errored: 0, scores: 0 };
      if (counts.trials++ === 0) byGrader.set(grader, counts);
      if (status === "pass") counts.passed++;
      else if (status === "fail") counts.failed++;
      else counts.errored++;
      counts.scores += score ?? 0;
    }
  }
  return Object.fromEntries(
    [...byGrader].map(([name, { scores, ...counts }]) => {
      const scored = counts.passed + counts.failed;
      return [name, { ...counts, meanScore: scored > 0 ? scores / scored : null }];
    }),
  );
}
