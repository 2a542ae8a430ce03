// The usual test: a one-sided paired t-test on task means, with the same number of trials for every task.
import { upperQuantile } from "../../src/stats/normal.ts";
import { mean, SHAPES } from "./agents.js";
import { createRandom } from "./random.js";

const BASELINE_TRIALS = 10;
const MOST_TRIALS = 10;

/** Student's quantile by the Cornish-Fisher series, exact to 0.001 from 20 degrees of freedom. */
function criticalT(level, freedom) {
  const z = upperQuantile(level);
  return z + (z ** 3 + z) / (4 * freedom) + (5 * z ** 5 + 16 * z ** 3 + 3 * z) / (96 * freedom ** 2);
}

/** The share of runs that are blocked, for 1 to 10 trials a task. */
function powerCurve({ tasks, rate, policy }, shape, { repeats, seed }) {
  const random = createRandom(seed);
  const critical = criticalT(policy.falseBlock, tasks - 1);
  const power = new Array(MOST_TRIALS).fill(0);
  for (let repeat = 0; repeat < repeats; repeat++) {
    const rates = Array.from({ length: tasks }, () => rate(random));
    const before = rates.map((each) => random.passes(BASELINE_TRIALS, each) / BASELINE_TRIALS);
    const after = SHAPES[shape](rates, policy.drop, random);
    let passes = rates.map(() => 0);
    for (let trials = 1; trials <= MOST_TRIALS; trials++) {
      passes = passes.map((passed, task) => passed + random.passes(1, after[task]));
      const falls = passes.map((passed, task) => before[task] - passed / trials);
      const fall = mean(falls);
      const error = Math.sqrt(mean(falls.map((each) => (each - fall) ** 2)) / (tasks - 1));
      if (fall > critical * error) power[trials - 1] += 1 / repeats;
    }
  }
  return power;
}

/** The fewest trials that reach 90% power on all of the shapes; failing that, the power with the most. */
export function sizePeer(setting, shapes, options) {
  const curves = shapes.map((shape) => powerCurve(setting, shape, options));
  const worst = curves[0].map((_, at) => Math.min(...curves.map((curve) => curve[at])));
  const enough = worst.findIndex((power) => power >= 0.9);
  if (enough >= 0) return String((enough + 1) * setting.tasks);
  return `${Math.round(100 * worst.at(-1))}% power at ${MOST_TRIALS * setting.tasks}`;
}
