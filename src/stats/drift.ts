import { clamp, meanOf, sumOf } from "./sums.js";

/** One run's values of one figure: for each of its tasks, a number that names the task, and its values' moments. */
export interface Sample {
  tasks: ArrayLike<number>;
  counts: ArrayLike<number>;
  means: ArrayLike<number>;
  deviations: ArrayLike<number>;
}

/** `share`: from 0 to 1, moves by points, and less is worse. `amount`: moves by a factor, and more is worse. */
export type Scale = "share" | "amount";

export interface Shift {
  from: number;
  to: number;
  pairedTasks: number;
  runs: number;
}

/** With fewer runs, a trend cannot be told from the scatter between them. */
export const MIN_RUNS = 6;
/** How far back a drift may have begun, besides at the first run. */
const RAMPS = [4, 8, 16, 32];
/**
 * In standard errors. Set by simulation (bench/drift.js), since every new run tries every ramp again.
 * Amounts need more: there are several of them, and most of their noise has to be estimated from a few runs.
 */
const ALERT = { share: 3, amount: 3.3 };
/** What must remain without the run that speaks most for a drift, so that one bad night is none. */
const WITHOUT_WORST_RUN = 2;
/** The runs that stand for the level at either end. */
const END_RUNS = 3;

/** One task in one run. */
interface Cell {
  run: number;
  count: number;
  mean: number;
  deviation: number;
}

/** Looks for a move for the worse that lasts up to the latest run. Each task is compared only with itself. */
export function findDrift(samples: Sample[], scale: Scale): Shift | undefined {
  const runs = samples.length;
  if (runs < MIN_RUNS) return undefined;
  const tasks = byTask(samples);
  const worse = tasks.map((cells) => asWorsening(cells, scale));
  const fits = [...RAMPS.filter((length) => length < runs - 1), runs - 1].map((length) => {
    const ramp = samples.map((_, run) => Math.max(0, run - (runs - 1 - length)));
    return { length, ramp, ...fitRamp(worse, ramp) };
  });
  const { length, ramp, z, worstRun } = fits.reduce((best, fit) => (fit.z > best.z ? fit : best));
  if (z < ALERT[scale]) return undefined;
  const others = worse.map((cells) => cells.filter(({ run }) => run !== worstRun));
  if (fitRamp(others, ramp).z < WITHOUT_WORST_RUN) return undefined;

  const pairs = tasks.flatMap((cells) => {
    const before = cells.filter(({ run }) => run < Math.max(END_RUNS, runs - length));
    const after = cells.filter(({ run }) => run >= runs - END_RUNS);
    return before.length > 0 && after.length > 0 ? { from: meanOver(before), to: meanOver(after) } : [];
  });
  if (pairs.length === 0) return undefined;
  const [from, to] = [meanOf(pairs, (pair) => pair.from), meanOf(pairs, (pair) => pair.to)];
  return { from, to, pairedTasks: pairs.length, runs: length + 1 };
}

/** Each run's figure as if it had had all tasks, so that a run of the hard or costly ones is no dip or peak. */
export function adjustedLevels(samples: Sample[], scale: Scale): number[] {
  const tasks = byTask(samples);
  const sums = samples.map(() => ({ actual: 0, usual: 0, tasks: 0 }));
  for (const cells of tasks) {
    const usual = meanOver(cells);
    for (const { run, mean } of cells) {
      const sum = sums[run] as (typeof sums)[number];
      sum.actual += mean;
      sum.usual += usual;
      sum.tasks++;
    }
  }
  const overall = meanOf(tasks, meanOver);
  return sums.map((sum) => {
    if (scale === "share") return clamp(overall + (sum.actual - sum.usual) / sum.tasks, 0, 1);
    return sum.usual > 0 ? (overall * sum.actual) / sum.usual : overall;
  });
}

function byTask(samples: Sample[]): Cell[][] {
  const cells = new Map<number, Cell[]>();
  samples.forEach(({ tasks, counts, means, deviations }, run) => {
    for (let at = 0; at < tasks.length; at++) {
      const cell = { run, count: counts[at], mean: means[at], deviation: deviations[at] } as Cell;
      if (!cells.get(tasks[at] as number)?.push(cell)) cells.set(tasks[at] as number, [cell]);
    }
  });
  return [...cells.values()];
}

/** On a scale that all tasks share, and on which more is worse. */
function asWorsening(cells: Cell[], scale: Scale): Cell[] {
  const unit = scale === "share" ? -1 : meanOver(cells);
  if (unit === 0) return [];
  return cells.map(({ run, count, mean, deviation }) => ({
    run,
    count,
    mean: mean / unit,
    deviation: deviation / unit,
  }));
}

/**
 * Mantel's test for a trend along `ramp`, with the tasks as strata, as a normal deviate. Its variance is that of
 * dealing each task's values at random among the runs, plus whatever more the runs scatter around the fitted ramp:
 * a slow machine or a provider's bad hour moves all trials of a run together.
 */
function fitRamp(tasks: Cell[][], ramp: number[]): { z: number; worstRun: number } {
  const runs = ramp.map(() => ({ trials: 0, excess: 0, lever: 0, noise: 0, score: 0 }));
  let [spread, variance] = [0, 0];
  for (const cells of tasks) {
    if (cells.length < 2) continue;
    const trials = sumOf(cells, ({ count }) => count);
    const usual = meanOver(cells);
    const centre = sumOf(cells, ({ run, count }) => count * (ramp[run] as number)) / trials;
    const noise = sumOf(cells, (cell) => cell.count * (cell.deviation ** 2 + (cell.mean - usual) ** 2)) / (trials - 1);
    for (const { run, count, mean } of cells) {
      const sum = runs[run] as (typeof runs)[number];
      const offset = (ramp[run] as number) - centre;
      sum.trials += count;
      sum.excess += count * (mean - usual);
      sum.lever += count * offset;
      sum.noise += count * noise;
      sum.score += count * offset * (mean - usual);
      spread += count * offset ** 2;
      variance += count * offset ** 2 * noise;
    }
  }
  const worstRun = runs.reduce((worst, { score }, run) => (score > (runs[worst]?.score as number) ? run : worst), 0);
  const paired = runs.filter(({ trials }) => trials > 0);
  const score = sumOf(paired, (run) => run.score);
  const freedom = paired.length - 2;
  if (score <= 0 || variance <= 0 || freedom < 1) return { z: 0, worstRun };

  const residue = sumOf(paired, ({ excess, lever, trials }) => (excess - (lever * score) / spread) ** 2 / trials);
  const unexplained = (residue * paired.length) / freedom - sumOf(paired, ({ noise, trials }) => noise / trials);
  const betweenRuns = Math.max(0, unexplained / sumOf(paired, ({ trials }) => trials));
  const t = score / Math.sqrt(variance + betweenRuns * sumOf(paired, ({ lever }) => lever ** 2));
  // Wallace's approximation of Student's t by a normal deviate.
  return { z: ((8 * freedom + 1) / (8 * freedom + 3)) * Math.sqrt(freedom * Math.log1p(t ** 2 / freedom)), worstRun };
}

function meanOver(cells: Cell[]): number {
  return sumOf(cells, ({ count, mean }) => count * mean) / sumOf(cells, ({ count }) => count);
}
