import { meanWithInterval } from "./reliability.js";
import { clamp } from "./sums.js";

export interface Estimate {
  mean: number;
  interval: [number, number];
}

/** The trials to which the judge gave one verdict, and how the labeller graded a random few of them. */
interface Stratum {
  population: number;
  passed: number;
  failed: number;
}

/** The judge's pass rate now and where it was measured, and the labeller's among its passes and its failures. */
type Shares = [now: number, then: number, amongPasses: number, amongFailures: number];

/**
 * The rate at which the labeller would pass the trials that a judge passes at the rate `raw`. It takes the judge's
 * true-positive and true-negative rates to hold from run to run, which the share of true passes need not.
 * Undefined if the labels do not show that the judge tells passes from failures.
 */
export function correctedRate(
  raw: Estimate,
  { judgePassed, judgeFailed }: { judgePassed: Stratum; judgeFailed: Stratum },
): Estimate | undefined {
  const then = shareOf(judgePassed.population, judgeFailed.population);
  const amongPasses = shareOf(judgePassed.passed, judgePassed.failed);
  const amongFailures = shareOf(judgeFailed.passed, judgeFailed.failed);
  const isTelling = then.mean > 0 && then.mean < 1 && amongPasses.interval[0] > amongFailures.interval[1];
  if (!isTelling) return undefined;

  // The four are independent. Each is moved to either end of its own interval, and the shifts add in squares.
  const inputs = [raw, then, amongPasses, amongFailures];
  const shares = inputs.map(({ mean }) => mean) as Shares;
  const rate = trueRate(shares);
  let [down, up] = [0, 0];
  for (const [at, { interval }] of inputs.entries()) {
    const shifts = interval.map((end) => trueRate(shares.with(at, end) as Shares) - rate);
    down += Math.min(0, ...shifts) ** 2;
    up += Math.max(0, ...shifts) ** 2;
  }
  // From the bounded rate, so that an estimate beyond 0 or 1 keeps an interval with some width.
  const mean = clamp(rate - curvature(shares, [then, amongPasses, amongFailures]), 0, 1);
  return { mean, interval: [clamp(mean - Math.sqrt(down), 0, 1), clamp(mean + Math.sqrt(up), 0, 1)] };
}

/** Rogan and Gladen's estimator, with the labels weighted by the size of their stratum. */
function trueRate([now, then, amongPasses, amongFailures]: Shares): number {
  const labelled = then * amongPasses + (1 - then) * amongFailures;
  const truePositives = (then * amongPasses) / labelled;
  const falsePositives = (then * (1 - amongPasses)) / (1 - labelled);
  return (now - falsePositives) / (truePositives - falsePositives);
}

/**
 * The bias of a ratio of noisy figures, to second order. There is none for the very run that was labelled, where the
 * estimator comes to a weighted mean of the labels.
 */
function curvature(shares: Shares, measured: Share[]): number {
  if (Math.abs(shares[0] - shares[1]) < 1e-9) return 0;
  let bias = 0;
  for (const [at, { mean, error }] of measured.entries()) {
    const moved = (step: number): number => trueRate(shares.with(at + 1, mean + step) as Shares);
    bias += (moved(error) + moved(-error)) / 2 - moved(0);
  }
  return bias;
}

interface Share extends Estimate {
  /** The standard error. */
  error: number;
}

/** Its mean is NaN if there are none of either. */
function shareOf(some: number, others: number): Share {
  const all = some + others;
  return {
    ...meanWithInterval([{ share: some / all, tasks: all }], all),
    error: Math.sqrt((some * others) / all ** 3),
  };
}
