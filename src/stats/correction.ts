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
  // Newcombe's interval for the difference must lie above 0.
  const doubt = Math.hypot(amongPasses.mean - amongPasses.interval[0], amongFailures.interval[1] - amongFailures.mean);
  const isTelling = then.mean > 0 && then.mean < 1 && amongPasses.mean - amongFailures.mean > doubt;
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
  const mean = clamp(debiasedRate(shares, [then, amongPasses, amongFailures]), 0, 1);
  return { mean, interval: [clamp(mean - Math.sqrt(down), 0, 1), clamp(mean + Math.sqrt(up), 0, 1)] };
}

/** Rogan and Gladen's estimator, with the labels weighted by the size of their stratum, as a fraction. */
function fractionOf([now, then, amongPasses, amongFailures]: Shares): [top: number, bottom: number] {
  const labelled = then * amongPasses + (1 - then) * amongFailures;
  return [
    labelled * (now * (1 - labelled) - then * (1 - amongPasses)),
    then * (1 - then) * (amongPasses - amongFailures),
  ];
}

function trueRate(shares: Shares): number {
  const [top, bottom] = fractionOf(shares);
  return top / bottom;
}

/**
 * Beale's ratio estimator, which takes out the bias of dividing by a noisy figure and stays bounded when that figure
 * is small. There is no bias for the very run that was labelled, where the rate is a weighted mean of the labels.
 */
function debiasedRate(shares: Shares, measured: Share[]): number {
  if (Math.abs(shares[0] - shares[1]) < 1e-9) return trueRate(shares);
  const centre = fractionOf(shares);
  let [top, bottom] = centre;
  let [covariance, variance] = [0, 0];
  for (const [at, { mean, error }] of measured.entries()) {
    const up = fractionOf(shares.with(at + 1, mean + error) as Shares);
    const down = fractionOf(shares.with(at + 1, mean - error) as Shares);
    // Both parts hold squares, which noise inflates.
    top -= (up[0] + down[0]) / 2 - centre[0];
    bottom -= (up[1] + down[1]) / 2 - centre[1];
    covariance += ((up[0] - down[0]) * (up[1] - down[1])) / 4;
    variance += (up[1] - down[1]) ** 2 / 4;
  }
  return (top * bottom + covariance) / (bottom ** 2 + variance);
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
