// An agent here is each task's true pass rate.
import { smallestWhere } from "../../src/stats/search.ts";

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** Ways to draw one task's rate. */
export const RATES = {
  beta: (level, k) => (random) => random.beta(level * k, (1 - level) * k),
  equal: (level) => () => level,
  uniform: (low, high) => (random) => low + (high - low) * random.uniform(),
  /** This share of the tasks is drawn one way, and the rest another. */
  mixed: (share, some, rest) => (random) => (random.uniform() < share ? some : rest)(random),
};

export function shiftLogOdds(rate, shift) {
  const weight = Math.min(rate, 1 - 1e-12) * Math.exp(shift);
  return weight / (weight + 1 - Math.min(rate, 1 - 1e-12));
}

/** Takes tasks in random order and leaves each this share of its rate; the last loses only what is left of the drop. */
function inFewTasks(kept) {
  return (rates, drop, random) => {
    const after = [...rates];
    let left = drop * rates.length;
    for (const at of random.shuffled([...rates.keys()])) {
      const lost = Math.min(left, rates[at] * (1 - kept));
      after[at] -= lost;
      left -= lost;
    }
    return after;
  };
}

/** Ways in which the mean pass rate falls by exactly `drop`. */
export const SHAPES = {
  scaled: (rates, drop) => {
    const kept = Math.max(0, 1 - drop / mean(rates));
    return rates.map((rate) => rate * kept);
  },
  broken: inFewTasks(0),
  logOdds: (rates, drop) => {
    const target = mean(rates) - drop;
    const shift = smallestWhere((by) => mean(rates.map((rate) => shiftLogOdds(rate, -by))) <= target, 0, 40, 1e-3);
    return rates.map((rate) => shiftLogOdds(rate, -shift));
  },
  flaky: inFewTasks(0.5),
};
