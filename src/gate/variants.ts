import type { VariantDifference, VariantRow, VariantTable } from "../core/variants.js";
import { varianceOfRateChange } from "../stats/moments.js";
import { upperQuantile } from "../stats/normal.js";
import { rateOf, type Tally } from "../stats/reliability.js";
import { clamp, meanOf, sumOf } from "../stats/sums.js";
import type { StoredRun } from "./compare.js";
import { tokensPerTrial, unitCosts } from "./cost-audit.js";
import { resultOf } from "./result.js";
import { fixedPart, trialsByTask } from "./task-trials.js";

/** How often any of several equally good variants may be called better or worse than the first. */
const FALSE_DIFFERENCE = 0.05;

/** Sets the runs of one suite's variants side by side. The first is the suite's own agent. */
export function compareVariants(runs: StoredRun[]): VariantTable {
  const entries = runs.map((stored) => ({
    ...stored,
    result: resultOf(stored.run, stored.trials),
    tallies: talliesOf(stored),
  }));
  const [first] = entries;
  const repeats = entries.map(({ result }) => result.passHatK.length).filter((length) => length > 0);
  const k = repeats.length > 0 && Math.min(...repeats) > 1 ? Math.min(...repeats) : null;
  const z = upperQuantile(FALSE_DIFFERENCE / 2 / Math.max(1, runs.length - 1));
  const variants = entries.map(
    ({ run, trials, result, tallies }, at): VariantRow => ({
      variant: run.variant ?? "agent",
      run: run.id,
      verdict: result.verdict,
      trials: result.trials,
      passed: result.passed,
      failed: result.failed,
      errored: result.errored,
      passRate: result.passRate,
      passRateInterval: result.passRateInterval,
      difference: first && at > 0 ? differenceOf(first.tallies, tallies, z) : null,
      passHatK: k === null ? null : (result.passHatK[k - 1] ?? null),
      ...unitCosts(trials),
      tokensPerTrial: tokensPerTrial(trials),
      latencyMs: result.latencyMs && { p50: result.latencyMs.p50, p95: result.latencyMs.p95 },
    }),
  );
  return { suite: first?.run.suite ?? "", k, variants };
}

function talliesOf({ run, trials }: StoredRun): Map<string, Tally> {
  const scored = fixedPart(run, trialsByTask(run, trials)).filter(({ passed, failed }) => passed + failed > 0);
  return new Map(scored.map(({ task, passed, failed }) => [task.id, { passed, trials: passed + failed }]));
}

function differenceOf(first: Map<string, Tally>, other: Map<string, Tally>, z: number): VariantDifference | null {
  const pairs = [...other].flatMap(([task, after]) => {
    const before = first.get(task);
    return before ? { before, after } : [];
  });
  if (pairs.length === 0) return null;
  const change = meanOf(pairs, ({ before, after }) => rateOf(after) - rateOf(before));
  const variance = sumOf(pairs, varianceOfRateChange);
  // The worth of one trial. It corrects the normal curve for counts, and keeps the width when no task ever varied.
  const step = meanOf(pairs, ({ before, after }) => (1 / before.trials + 1 / after.trials) / 2);
  const margin = (z * Math.sqrt(Math.max(variance, step ** 2)) + step) / pairs.length;
  return {
    pairedTasks: pairs.length,
    change,
    interval: [clamp(change - margin, -1, 1), clamp(change + margin, -1, 1)],
    beyondNoise: Math.abs(change) > margin,
  };
}
