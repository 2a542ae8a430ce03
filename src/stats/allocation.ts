import { keyOf, type Tally } from "./reliability.js";
import { addNoise, lossOf, NO_NOISE, type Noise, noiseOf, regressedVariance, strengthOf } from "./strength.js";
import { sumOf } from "./sums.js";
import { fitSpread, isFlaky, type RateSpread, type TaskRate, taskRate } from "./task-rates.js";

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

/** The state after this many trials. */
interface Step {
  trials: number;
  noise: Noise;
  strength: number;
  /** Every trial that lowers the variance by this much has been given out. */
  gain: number;
}

/** Once new trials outnumber the baseline's, the dealings are lopsided, and blocking takes this much more of a step. */
const LOPSIDED = 0.4;

export function groupTasks(tallies: readonly Tally[]): TaskGroups {
  const spread = fitSpread(tallies);
  const groups = new Map<number, Group>();
  tallies.forEach((tally, position) => {
    const key = keyOf(tally);
    const group = groups.get(key);
    if (group) group.members.push(position);
    else groups.set(key, { ...taskRate(tally, spread), members: [position] });
  });
  return { tasks: tallies.length, spread, groups: [...groups.values()] };
}

/**
 * The order in which trials go to tasks: each to the task whose variance it reduces most. It is settled before the
 * first trial, so the results cannot bias it.
 */
export class Allocation {
  /** In each round, every task of one group gets one more trial. */
  readonly #rounds: Group[] = [];
  readonly #steps: Step[];
  readonly #loss: number;
  readonly least: number;

  /** Every task gets `first` trials, and all together at most `most`. */
  constructor(
    private readonly suite: TaskGroups,
    drop: number,
    private readonly first: number,
    readonly most: number,
  ) {
    const [loss, fall] = [lossOf(drop, suite.spread), drop * suite.tasks];
    const perBaselineTrial = sumOf(suite.groups, ({ members, trials }) => members.length / trials) / suite.tasks;
    const states = suite.groups.map((group) => ({
      group,
      trials: first,
      noise: noiseOf(group, first, loss),
      gain: regressedVariance(group, loss) / (first * (first + 1)),
    }));
    this.#loss = loss;
    this.least = first * suite.tasks;
    let trials = this.least;
    let noise = states.reduce((sum, state) => addNoise(sum, state.noise, state.group.members.length), NO_NOISE);
    // Without room for a second look, the one test is exact, and so gives away half a step.
    const halfStep = most > trials ? 0 : (perBaselineTrial + 1 / first) / 2;
    this.#steps = [{ trials, noise, strength: strengthOf(fall, noise, halfStep), gain: Infinity }];
    while (trials < most) {
      const best = states.reduce((a, b) => (b.gain > a.gain ? b : a));
      const size = best.group.members.length;
      this.#rounds.push(best.group);
      const { gain } = best;
      best.gain *= best.trials / (best.trials + 2);
      noise = addNoise(noise, best.noise, -size);
      best.noise = noiseOf(best.group, ++best.trials, loss);
      noise = addNoise(noise, best.noise, size);
      trials += size;
      const lag = LOPSIDED * Math.max(0, perBaselineTrial - suite.tasks / trials);
      this.#steps.push({ trials, noise, strength: strengthOf(fall, noise, lag), gain });
    }
  }

  strengthAfter(trials: number): number {
    return this.#interpolate("trials", trials, (step) => step.strength);
  }

  trialsFor(strength: number): number {
    return Math.min(this.most, Math.ceil(this.#interpolate("strength", strength, (step) => step.trials)));
  }

  /** The standard error of the mean fall after this many trials, if the drop is real. */
  errorAfter(trials: number): number {
    return Math.sqrt(this.#interpolate("trials", trials, ({ noise }) => noise.regressed)) / this.suite.tasks;
  }

  /**
   * Dealing a task's passes between the runs takes its number of trials as given. But a task that looked steady by
   * luck got few, so dealing finds too little variance. This factor makes up for it. Each pair of a pass and a failure
   * in the baseline measures a task's variance, and its other trials show how many new ones such a task may get.
   */
  hiddenVariance(trials: number): number {
    const { groups, spread } = this.suite;
    const flaky = groups.filter(isFlaky);
    const variance = (gain: number, passes: (group: Group) => number): number =>
      sumOf(flaky, (group) => {
        const like = taskRate({ passed: passes(group), trials: group.trials }, spread);
        const earned = Math.floor(0.5 + Math.sqrt(0.25 + regressedVariance(like, this.#loss) / gain) + 1e-9);
        const pairs = (group.passed * (group.trials - group.passed)) / (group.trials * (group.trials - 1));
        return group.members.length * pairs * (1 / group.trials + 1 / Math.max(this.first, earned));
      });
    const withoutPair = ({ passed, trials: all }: Group): number =>
      all > 2 ? Math.round((all * (passed - 1)) / (all - 2)) : 0;
    const factor = ({ gain }: Step): number => variance(gain, withoutPair) / variance(gain, ({ passed }) => passed);
    return flaky.length > 0 ? Math.max(1, this.#interpolate("trials", trials, factor)) : 1;
  }

  /** How many of the first `trials` go to each task. */
  share(trials: number): number[] {
    const shares = new Array<number>(this.suite.tasks).fill(this.first);
    let left = trials - this.least;
    for (const { members } of this.#rounds) {
      for (const member of members) {
        if (left-- <= 0) return shares;
        shares[member] = (shares[member] as number) + 1;
      }
    }
    return shares;
  }

  #interpolate(from: "trials" | "strength", value: number, read: (step: Step) => number): number {
    const at = this.#steps.findIndex((step) => step[from] >= value);
    if (at <= 0) return read(this.#steps.at(at) as Step);
    const [low, high] = [this.#steps[at - 1], this.#steps[at]] as [Step, Step];
    return read(low) + ((read(high) - read(low)) * (value - low[from])) / (high[from] - low[from]);
  }
}
