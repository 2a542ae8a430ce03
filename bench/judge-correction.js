// Labels a simulated judge's trials, and sets the product's corrected pass rate of another run beside the truth.
import { correctedRate } from "../src/stats/correction.ts";
import { meanWithInterval } from "../src/stats/reliability.ts";
import { createRandom } from "./gate/random.js";

const LABELS = 100;
const LENIENCY = 0.1;
/** The judge fails this share of the true passes, and passes as many true failures as its leniency takes. */
const MISSED = 0.02;
/** Tasks' rates come from a beta distribution of this concentration, so trials cluster strongly by task. */
const CONCENTRATION = 1.5;

/** Each task's trials, with the truth and the judge's verdict. */
function playRun(random, rate, falsePositives, { tasks, trials }) {
  return Array.from({ length: tasks }, () => {
    const own = random.beta(rate * CONCENTRATION, (1 - rate) * CONCENTRATION);
    return Array.from({ length: trials }, () => {
      const truth = random.uniform() < own;
      return { truth, judged: random.uniform() < (truth ? 1 - MISSED : falsePositives) };
    });
  });
}

/** `simple` labels any trials; `stratified` labels as many of the judge's failures as of its passes, if it can. */
function label(random, trials, sampling) {
  const shuffled = random.shuffled(trials);
  const [passed, failed] = [true, false].map((verdict) => shuffled.filter(({ judged }) => judged === verdict));
  const fromFailed =
    sampling === "simple"
      ? shuffled.slice(0, LABELS).filter(({ judged }) => !judged).length
      : Math.min(failed.length, Math.max(LABELS / 2, LABELS - passed.length));
  const stratum = (all, labels) => {
    const good = all.slice(0, labels).filter(({ truth }) => truth).length;
    return { population: all.length, passed: good, failed: labels - good };
  };
  return { judgePassed: stratum(passed, LABELS - fromFailed), judgeFailed: stratum(failed, fromFailed) };
}

/** `rate` is true where the labels are drawn, and `later` in the run that is corrected; without it, that is the same run. */
export function simulate({ rate, later, size, sampling }, repeats, seed = 1) {
  const random = createRandom(seed);
  const falsePositives = (LENIENCY + MISSED * rate) / (1 - rate);
  const truth = later ?? rate;
  const sums = { rawBias: 0, bias: 0, error: 0, coverage: 0, width: 0 };
  let given = 0;
  for (let repeat = 0; repeat < repeats; repeat++) {
    const labelled = playRun(random, rate, falsePositives, size);
    const run = later === undefined ? labelled : playRun(random, later, falsePositives, size);
    const shares = run.map((trials) => ({
      tasks: 1,
      share: trials.filter(({ judged }) => judged).length / size.trials,
    }));
    const raw = meanWithInterval(shares, size.tasks * size.trials);
    const corrected = correctedRate(raw, label(random, labelled.flat(), sampling));
    if (!corrected) continue;
    const [low, high] = corrected.interval;
    given++;
    sums.rawBias += raw.mean - truth;
    sums.bias += corrected.mean - truth;
    sums.error += Math.abs(corrected.mean - truth);
    sums.coverage += Number(low <= truth && truth <= high);
    sums.width += high - low;
  }
  const means = Object.entries(sums).map(([name, sum]) => [name, sum / given]);
  return { ...Object.fromEntries(means), refused: 1 - given / repeats };
}

const SIZES = [
  { tasks: 40, trials: 3, repeats: 10_000 },
  { tasks: 50, trials: 10, repeats: 3000 },
  { tasks: 400, trials: 2, repeats: 2000 },
];

function main() {
  console.log(
    "| True rate | Corrected run | Tasks × trials | Labels | Raw bias | Bias | Mean error | Coverage | Width | No rate |",
  );
  console.log(`|${" --- |".repeat(10)}`);
  let seed = 0;
  for (const rate of [0.3, 0.5, 0.7, 0.8]) {
    for (const later of [undefined, rate, rate - 0.15, rate + 0.1]) {
      for (const size of SIZES) {
        for (const sampling of ["simple", "stratified"]) {
          const figures = Object.values(simulate({ rate, later, size, sampling }, size.repeats, ++seed));
          const run = later === undefined ? "the labelled one" : `a later one at ${later.toFixed(2)}`;
          const cells = [
            rate,
            run,
            `${size.tasks} × ${size.trials}`,
            sampling,
            ...figures.map((share) => (100 * share).toFixed(1)),
          ];
          console.log(`| ${cells.join(" | ")} |`);
        }
      }
    }
  }
}

if (!process.env.VITEST) main();
