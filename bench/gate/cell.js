import { SHAPES } from "./agents.js";
import { createRandom } from "./random.js";
import { drawSuite, freeze, gate } from "./simulate.js";

/** Shares of each verdict, and mean trials, over the results that are added. */
export class Outcomes {
  runs = 0;
  #totals = { pass: 0, block: 0, inconclusive: 0, trials: 0 };

  add({ verdict, trials }) {
    this.runs++;
    this.#totals[verdict]++;
    this.#totals.trials += trials;
  }

  mean(name) {
    return this.#totals[name] / this.runs;
  }
}

/**
 * Each repeat draws new rates and a new baseline, and gates an unchanged agent and one for each shape of drop.
 * Without a `drop` in the policy, the agents fall by what the gate itself says that it can detect.
 */
export function measure(setting, { repeats, seed, shapes = Object.keys(SHAPES) }) {
  const random = createRandom(seed);
  const cell = {
    drop: 0,
    refused: 0,
    unchanged: new Outcomes(),
    regressed: new Map(shapes.map((shape) => [shape, new Outcomes()])),
  };
  let resolved = 0;
  for (let repeat = 0; repeat < repeats; repeat++) {
    const suite = drawSuite(setting, random);
    const baseline = freeze(suite, setting, random);
    const result = gate(suite, baseline, suite.agent, setting, random);
    // A drop that this baseline cannot resolve is refused before any trial, whatever the agent.
    if (result.trials === 0) {
      cell.refused += 1 / repeats;
      continue;
    }
    cell.unchanged.add(result);
    const drop = setting.policy.drop ?? result.comparison?.detectableDrop;
    if (drop) cell.drop += (drop - cell.drop) / ++resolved;
    for (const [shape, outcomes] of cell.regressed) {
      const rates = SHAPES[shape](suite.agent.rates, drop ?? 0.25, random);
      outcomes.add(gate(suite, baseline, { ...suite.agent, rates }, setting, random));
    }
  }
  return cell;
}
