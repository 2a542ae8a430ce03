import { normalTail } from "./normal.js";
import type { Tally } from "./reliability.js";
import { sumOf } from "./sums.js";

export interface TallyPair {
  before: Tally;
  after: Tally;
}

/** Beyond this many possible totals, the normal curve is as good as counting them. */
const MAX_TOTALS = 2000;
/** Unequal weights are rounded to whole numbers, with the lightest at this. */
const WEIGHT_STEPS = 4;

/**
 * The one-sided p-value for a fall in the mean pass rate. If nothing changed, each task's passes are dealt at random
 * between the two runs, whatever its true rate. With one trial a task in both runs, this is McNemar's exact test.
 */
export function chanceOfFall(pairs: readonly TallyPair[]): number {
  const tasks = withWeights(pairs.filter((pair) => fewestAfter(pair) < mostAfter(pair)));
  const observed = sumOf(tasks, ({ pair, weight }) => weight * (pair.after.passed - fewestAfter(pair)));
  const range = sumOf(tasks, ({ pair, weight }) => weight * (mostAfter(pair) - fewestAfter(pair)));
  if (range > MAX_TOTALS) {
    const mean = sumOf(tasks, ({ pair, weight }) => weight * (meanAfter(pair) - fewestAfter(pair)));
    const variance = sumOf(tasks, ({ pair, weight }) => weight ** 2 * varianceAfter(pair));
    return normalTail((mean - observed - 0.5) / Math.sqrt(variance));
  }
  let chances = new Float64Array(observed + 1).fill(1, 0, 1);
  for (const { pair, weight } of tasks) {
    const next = new Float64Array(observed + 1);
    dealings(pair).forEach((chance, extra) => {
      for (let total = extra * weight; total <= observed; total++) {
        next[total] = (next[total] as number) + chance * (chances[total - extra * weight] as number);
      }
    });
    chances = next;
  }
  return Math.min(
    1,
    chances.reduce((sum, chance) => sum + chance),
  );
}

/** One pass moved between the runs changes a task's difference by 1/before + 1/after. */
function withWeights(pairs: TallyPair[]): { pair: TallyPair; weight: number }[] {
  const steps = pairs.map(({ before, after }) => 1 / before.trials + 1 / after.trials);
  const lightest = steps.reduce((a, b) => Math.min(a, b), Infinity);
  const weights = steps.map((step) => Math.round((WEIGHT_STEPS * step) / lightest));
  const equal = weights.every((weight) => weight === WEIGHT_STEPS);
  return pairs.map((pair, at) => ({ pair, weight: equal ? 1 : (weights[at] as number) }));
}

const passes = ({ before, after }: TallyPair): number => before.passed + after.passed;
const trials = ({ before, after }: TallyPair): number => before.trials + after.trials;
const fewestAfter = (pair: TallyPair): number => Math.max(0, passes(pair) - pair.before.trials);
const mostAfter = (pair: TallyPair): number => Math.min(passes(pair), pair.after.trials);
const meanAfter = (pair: TallyPair): number => (pair.after.trials * passes(pair)) / trials(pair);

function varianceAfter(pair: TallyPair): number {
  const rate = passes(pair) / trials(pair);
  return (pair.before.trials * pair.after.trials * rate * (1 - rate)) / (trials(pair) - 1);
}

/** The hypergeometric chances of each number of passes in the later run, from the fewest possible. */
function dealings(pair: TallyPair): number[] {
  const logs = [0];
  for (let dealt = fewestAfter(pair); dealt < mostAfter(pair); dealt++) {
    const left = passes(pair) - dealt;
    const ratio = (left * (pair.after.trials - dealt)) / ((dealt + 1) * (pair.before.trials - left + 1));
    logs.push((logs.at(-1) as number) + Math.log(ratio));
  }
  const peak = Math.max(...logs);
  const total = sumOf(logs, (log) => Math.exp(log - peak));
  return logs.map((log) => Math.exp(log - peak) / total);
}
