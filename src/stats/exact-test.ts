import { skewedTail } from "./normal.js";
import { rateOf, type Tally } from "./reliability.js";
import { sumOf } from "./sums.js";

export interface TallyPair {
  before: Tally;
  after: Tally;
}

interface TestOptions {
  /** The figure of one task; it must not fall when a failure becomes a pass. Default: its pass rate. */
  figure?: (tally: Tally) => number;
  /** Counts a tie with the observed fall as half, which suits a boundary that was set on a normal curve. */
  halveTies?: boolean;
  /** Only which side of this the answer lies on matters, so one that is far from it may be rough. */
  threshold?: number;
}

/** The ways in which one task's passes can be dealt between the runs, from the largest fall to the smallest. */
interface Dealings {
  falls: number[];
  chances: number[];
  /** Which of them happened. */
  observed: number;
}

/** With more dealings than this in all, a curve is as good as counting them. */
const MAX_COUNTED = 120;
const ALWAYS_COUNTED = 25;
/** Falls are counted in units of this share of the mean step between two dealings. */
const UNITS_PER_STEP = 6;

/**
 * The one-sided p-value for a fall in the sum of the tasks' figures. If nothing changed, each task's passes are dealt
 * at random between the two runs, whatever its true rate. With one trial a task in both, this is McNemar's exact test.
 */
export function chanceOfFall(pairs: readonly TallyPair[], options: TestOptions = {}): number {
  const { figure = rateOf, halveTies, threshold } = options;
  const tasks = pairs.filter(isMixed).map((pair) => dealingsOf(pair, figure));
  const range = sumOf(tasks, ({ falls }) => (falls[0] as number) - (falls.at(-1) as number));
  if (range === 0) return 1;
  const steps = sumOf(tasks, ({ falls }) => falls.length - 1);
  const rough = curveTail(tasks, halveTies ? 0 : range / steps / 2);
  const isFar = threshold !== undefined && steps > ALWAYS_COUNTED && Math.abs(Math.log(rough / threshold)) > 1;
  return steps > MAX_COUNTED || isFar ? rough : countTail(tasks, range / steps / UNITS_PER_STEP, halveTies ? 0.5 : 1);
}

function curveTail(tasks: Dealings[], halfStep: number): number {
  let [excess, variance, thirdCumulant] = [0, 0, 0];
  for (const { falls, chances, observed } of tasks) {
    const mean = falls.reduce((sum, fall, at) => sum + fall * (chances[at] as number), 0);
    excess += (falls[observed] as number) - mean;
    falls.forEach((fall, at) => {
      const square = (chances[at] as number) * (fall - mean) * (fall - mean);
      variance += square;
      thirdCumulant += square * (fall - mean);
    });
  }
  return skewedTail(excess - halfStep, variance, thirdCumulant);
}

function isMixed({ before, after }: TallyPair): boolean {
  const passes = before.passed + after.passed;
  return passes > 0 && passes < before.trials + after.trials;
}

/** Convolves the tasks' distances from their largest fall, as far as the observed total. */
function countTail(tasks: Dealings[], unit: number, tieWeight: number): number {
  const distances = tasks.map(({ falls }) => falls.map((fall) => Math.round(((falls[0] as number) - fall) / unit)));
  const limit = tasks.reduce((sum, { observed }, task) => sum + (distances[task]?.[observed] as number), 0);
  let [totals, next] = [new Float64Array(limit + 1).fill(1, 0, 1), new Float64Array(limit + 1)];
  tasks.forEach(({ chances }, task) => {
    next.fill(0);
    distances[task]?.forEach((distance, at) => {
      const chance = chances[at] as number;
      for (let total = distance; total <= limit; total++) {
        next[total] = (next[total] as number) + chance * (totals[total - distance] as number);
      }
    });
    [totals, next] = [next, totals];
  });
  return Math.min(1, totals.reduce((sum, chance) => sum + chance) - (1 - tieWeight) * (totals[limit] as number));
}

/** Hypergeometric chances, built outwards from the likeliest so that they cannot overflow. */
function dealingsOf({ before, after }: TallyPair, figure: (tally: Tally) => number): Dealings {
  const passes = before.passed + after.passed;
  const [fewest, most] = [Math.max(0, passes - before.trials), Math.min(passes, after.trials)];
  const oneMore = (dealt: number): number =>
    ((passes - dealt) * (after.trials - dealt)) / ((dealt + 1) * (before.trials - passes + dealt + 1));
  const likeliest = Math.floor(((after.trials + 1) * (passes + 1)) / (before.trials + after.trials + 2)) - fewest;
  const falls: number[] = [];
  for (let dealt = fewest; dealt <= most; dealt++) {
    const earlier = figure({ passed: passes - dealt, trials: before.trials });
    falls.push(earlier - figure({ passed: dealt, trials: after.trials }));
  }
  const odds = falls.map(() => 1);
  for (let at = likeliest + 1; at < falls.length; at++) odds[at] = (odds[at - 1] as number) * oneMore(fewest + at - 1);
  for (let at = likeliest - 1; at >= 0; at--) odds[at] = (odds[at + 1] as number) / oneMore(fewest + at);
  const total = sumOf(odds, (each) => each);
  return { falls, chances: odds.map((each) => each / total), observed: after.passed - fewest };
}
