import type { Tally } from "./reliability.js";
import { lossOf, type Noise, noiseOf, regressedVariance, strengthOf } from "./strength.js";
import { sumOf } from "./sums.js";
import { fitSpread, type RateSpread, type TaskRate, taskRate } from "./task-rates.js";

/** Tasks with the same baseline tally, which are treated alike. */
interface Group extends TaskRate {
  /** Positions among the suite's tasks. */
  members: number[];
}

export interface TaskGroups {
  tasks: number;
  spread: RateSpread;
  groups: Group[];
}

/** The state after a whole group got one more trial a task. */
interface Step extends Noise {
  group?: Group;
  trials: number;
  strength: number;
}

export function groupTasks(tallies: readonly Tally[]): TaskGroups {
  const spread = fitSpread(tallies);
  const groups = new Map<number, Group>();
  tallies.forEach((tally, position) => {
    const key = (tally.trials * (tally.trials + 1)) / 2 + tally.passed;
    const group = groups.get(key);
    if (group) group.members.push(position);
    else groups.set(key, { ...taskRate(tally, spread), members: [position] });
  });
  return { tasks: tallies.length, spread, groups: [...groups.values()] };
}

/**
 * The order in which trials go to tasks: each to the task whose variance it reduces most. It depends on the
 * baseline alone, so the results cannot bias it.
 */
export class Allocation {
  readonly #steps: Step[];

  /** Every task gets `first` trials, and all together at most `most`. */
  constructor(
    private readonly suite: TaskGroups,
    drop: number,
    private readonly first: number,
    readonly most: number,
  ) {
    const loss = lossOf(drop, suite.spread);
    const states = suite.groups.map((group) => ({
      group,
      trials: first,
      noise: noiseOf(group, first, loss),
      gain: regressedVariance(group, loss) / (first * (first + 1)),
    }));
    const total = (part: keyof Noise): number =>
      sumOf(states, ({ group, noise }) => group.members.length * noise[part]);
    let [trials, unchanged, regressed] = [first * suite.tasks, total("unchanged"), total("regressed")];
    // Without room for a second look, the one test is exact, and so gives away half a step.
    const steps = sumOf(suite.groups, ({ members, trials: before }) => members.length * (1 / before + 1 / first));
    const halfStep = most > trials ? 0 : steps / suite.tasks / 2;
    const step = (group?: Group): Step => {
      const strength = strengthOf(drop * suite.tasks, { unchanged, regressed }, halfStep);
      return { group, trials, unchanged, regressed, strength };
    };
    this.#steps = [step()];
    while (trials < most) {
      const best = states.reduce((a, b) => (b.gain > a.gain ? b : a));
      const size = best.group.members.length;
      const noise = noiseOf(best.group, ++best.trials, loss);
      trials += size;
      unchanged += size * (noise.unchanged - best.noise.unchanged);
      regressed += size * (noise.regressed - best.noise.regressed);
      best.noise = noise;
      best.gain *= (best.trials - 1) / (best.trials + 1);
      this.#steps.push(step(best.group));
    }
  }

  get least(): number {
    return this.first * this.suite.tasks;
  }

  strengthAfter(trials: number): number {
    return this.#interpolate("trials", trials, "strength");
  }

  /** The standard error of the mean fall after this many trials, if the drop is real. */
  errorAfter(trials: number): number {
    return Math.sqrt(this.#interpolate("trials", trials, "regressed")) / this.suite.tasks;
  }

  trialsFor(strength: number): number {
    return Math.min(this.most, Math.ceil(this.#interpolate("strength", strength, "trials")));
  }

  /** How many of the first `trials` go to each task. */
  share(trials: number): number[] {
    const shares = new Array<number>(this.suite.tasks).fill(this.first);
    let left = trials - this.least;
    for (const { group } of this.#steps) {
      for (const member of group?.members ?? []) {
        if (left-- <= 0) return shares;
        shares[member] = (shares[member] as number) + 1;
      }
    }
    return shares;
  }

  #interpolate(from: "trials" | "strength", value: number, to: "trials" | "strength" | "regressed"): number {
    const at = this.#steps.findIndex((step) => step[from] >= value);
    if (at <= 0) return (this.#steps.at(at) as Step)[to];
    const [low, high] = [this.#steps[at - 1], this.#steps[at]] as [Step, Step];
    return low[to] + ((high[to] - low[to]) * (value - low[from])) / (high[from] - low[from]);
  }
}
