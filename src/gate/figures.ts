import { quantileSorted } from "simple-statistics";
import type { Grade } from "../core/grade.js";
import type { Figures, Interval, Reliability } from "../core/result.js";
import type { TrialSummary } from "../core/trial.js";
import { addUsage, type Usage } from "../core/usage.js";
import { meanInterval, passAtK, passHatK, rateOf, type Tally } from "../stats/reliability.js";
import { meanOf, sumOf } from "../stats/sums.js";
import { addTo, type FairTrials, type TaskTrials, totalCounts } from "./task-trials.js";

/** pass^k and pass@k are listed up to this k. */
const MAX_K = 100;

/** A task with the scored trials that its rates come from, and their tallies. */
interface Rated {
  entry: TaskTrials;
  scored: TrialSummary[];
  forRates: Tally;
  forRepeats: Tally;
}

/** Counts and totals cover all trials. Rates cover only the fair ones. */
export function figuresOf(tasks: TaskTrials[], fair: FairTrials): Figures {
  const trials = tasks.flatMap(({ results }) => results);
  const rated = tasks.map((entry, at): Rated => {
    const limit = fair.forRates(at);
    const scored = entry.results.filter(({ status, index }) => status !== "errored" && index < limit);
    return { entry, scored, forRates: tallyOf(scored, limit), forRepeats: tallyOf(scored, fair.forRepeats) };
  });
  const meanScore = (name: "toolSelection" | "argumentAccuracy"): number | null =>
    meanOfKnown(rated.map(({ scored }) => meanOfKnown(scored.map(({ trajectory }) => trajectory?.[name]))));
  const trialsWithoutCost = sumOf(trials, ({ costUsd }) => Number(costUsd === null));
  const knownCostUsd = sumOf(trials, spendOf);
  const byTag = new Map<string, Rated[]>();
  for (const task of rated) for (const tag of new Set(task.entry.task.tags)) addTo(byTag, tag, task);
  return {
    ...reliabilityOf(rated),
    toolCalls: sumOf(trials, ({ toolCalls }) => toolCalls),
    toolSelection: meanScore("toolSelection"),
    argumentAccuracy: meanScore("argumentAccuracy"),
    usage: totalUsage(trials),
    costUsd: trialsWithoutCost > 0 ? null : knownCostUsd,
    knownCostUsd,
    trialsWithoutCost,
    latencyMs: latencyOf(trials.filter(({ status }) => status !== "errored")),
    flaky: tasks.filter(({ passed, failed }) => passed > 0 && failed > 0).map(({ task }) => task.id),
    byTag: Object.fromEntries([...byTag].map(([tag, tagged]) => [tag, reliabilityOf(tagged)])),
    byGrader: gradersOf(trials),
    byTask: Object.fromEntries(tasks.map((entry) => [entry.task.id, totalCounts([entry])])),
  };
}

/** What is known to have been spent on a trial, with its abandoned attempts. */
export function spendOf({ costUsd, retries }: TrialSummary): number {
  return (costUsd ?? 0) + (retries ? sumOf(retries, (retry) => retry.costUsd ?? 0) : 0);
}

function tallyOf(scored: TrialSummary[], limit: number): Tally {
  return {
    passed: sumOf(scored, ({ index, status }) => Number(index < limit && status === "passed")),
    trials: sumOf(scored, ({ index }) => Number(index < limit)),
  };
}

function reliabilityOf(tasks: Rated[]): Reliability {
  const all = tasks.map(({ forRates }) => forRates).filter(({ trials }) => trials > 0);
  const fixed = tasks.map(({ forRepeats }) => forRepeats).filter(({ trials }) => trials > 0);
  const maxK = fixed.reduce((least, { trials }) => Math.min(least, trials), fixed.length > 0 ? MAX_K : 0);
  const [hat, at] = [curve(fixed, maxK, passHatK), curve(fixed, maxK, passAtK)];
  const rates = all.map(rateOf);
  const scored = sumOf(all, ({ trials }) => trials);
  return {
    tasks: tasks.length,
    ...totalCounts(tasks.map(({ entry }) => entry)),
    passRate: meanOfKnown(rates),
    passRateInterval: scored > 0 ? meanInterval(rates, scored) : null,
    passHatK: hat.means,
    passAtK: at.means,
    passHatKIntervals: hat.intervals,
    passAtKIntervals: at.intervals,
  };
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
