import type { Finding, Note } from "../core/result.js";
import type { TrialKey } from "../core/trial.js";
import { sumOf } from "../stats/sums.js";
import {
  type Demand,
  doubling,
  type Extent,
  eitherWay,
  isFinding,
  OPENING,
  type Results,
  type Rule,
} from "./evidence.js";
import { MAX_UNSCORED } from "./hard-rules.js";
import type { Layout, Subject } from "./layout.js";
import { changeRule, floorRule } from "./limit-rules.js";
import { changeLimitsOf, floorsOf } from "./measures.js";
import { extentOf, meanRule, newTaskRule, tagRule, taskRule } from "./pass-rules.js";
import type { Resolution } from "./resolution.js";

/** A rule that is waiting for its demand, of which the first `met` tasks are in. */
interface Waiting {
  rule: Rule;
  demand: Demand;
  met: number;
}

/**
 * Takes every rule as far as the results allow. A schedule feeds it trials as they end, and a verdict gives it all
 * the stored ones at once; both come to the same findings.
 */
export class Inquiry {
  readonly findings: Finding[] = [];
  readonly notes: Note[] = [];
  /** Every trial that a rule has had to wait for, in the order of asking. */
  readonly wanted: TrialKey[] = [];
  /** The rules that have no answer yet. */
  open = 0;
  /** The looks that the rule for the mean has taken, and whether it will take more. */
  readonly mean = { looks: 0, open: true };
  /** An opening trial is in doubt, so there can be no pass, and a rule goes on only while it looks like blocking. */
  #cannotPass = false;
  readonly #asked: number[];
  readonly #waiting = new Map<number, Waiting[]>();

  /** `resolution` is that of a sequential run. */
  constructor(
    private readonly layout: Layout,
    private readonly results: Results,
    private readonly resolution?: Resolution,
  ) {
    this.#asked = layout.subjects.map(() => 0);
    this.#start(this.#opening());
  }

  /** Call it when a trial of the task at this position has been put into the results. */
  arrived(at: number): void {
    const waiting = this.#waiting.get(at);
    if (!waiting) return;
    this.#waiting.delete(at);
    for (const each of waiting) this.#advance(each);
  }

  /** The trials on which the mean pass rate was last judged. No result chose them, so they give unbiased figures. */
  get extent(): Extent {
    return extentOf(this.layout, this.resolution?.allocation ?? null, this.#lastLook);
  }

  get #lastLook(): number {
    return this.resolution?.test?.looks[this.mean.looks - 1]?.trials ?? 0;
  }

  *#opening(): Rule {
    const { layout, results } = this;
    const subjects = openingOf(layout, this.resolution);
    yield { subjects, extent: OPENING };
    this.#cannotPass =
      layout.sequential &&
      subjects.some(({ at, opening }) => results[at]?.slice(0, opening).some((trial) => trial?.doubt));
    const errored = (subject: Subject): number =>
      sumOf(results[subject.at]?.slice(0, subject.opening) ?? [], (trial) => Number(trial?.status === "errored"));
    for (const subject of subjects.filter((each) => isNew(layout, each))) {
      this.#start(eitherWay(`the task "${subject.task.id}"`, (unscored) => newTaskRule(results, subject, unscored)));
    }
    // After this many errors no number of further trials could give a pass.
    const hopeless = layout.sequential && sumOf(subjects, errored) > MAX_UNSCORED * layout.budget;
    if (!hopeless && canConclude(layout, this.resolution)) {
      this.#startComparing();
      return undefined;
    }
    this.mean.open = false;
    if (hopeless || !isOnlyTooSmall(layout, this.resolution)) return undefined;
    this.#confirmSuspects();
    this.#checkLimits();
    return undefined;
  }

  #confirmSuspects(): void {
    const { layout, results } = this;
    for (const subject of layout.tested) {
      if (subject.opening === 1 && results[subject.at]?.[0]?.status === "passed") continue;
      this.#start(
        eitherWay(`the task "${subject.task.id}"`, (unscored) => taskRule(layout, results, subject, unscored)),
      );
    }
  }

  #startComparing(): void {
    const { layout, results } = this;
    this.#start(this.#mean());
    this.#confirmSuspects();
    for (const [tag, subjects] of layout.tags) {
      this.#start(eitherWay(`the tag "${tag}"`, (unscored) => tagRule(layout, results, tag, subjects, unscored)));
    }
  }

  /** They start from the trials that the mean was judged on, so that no pass shows a figure beyond its limit. */
  #checkLimits(): void {
    const { layout, results } = this;
    const limits = [
      ...floorsOf(layout.run.policy).map((limit) => ({ limit, rule: floorRule })),
      ...(layout.changes?.comparable ? changeLimitsOf(layout.run.policy) : []).map((limit) => ({
        limit,
        rule: changeRule,
      })),
    ];
    if (limits.length === 0) return;
    const allocation = this.resolution?.allocation ?? null;
    const sizes = allocation ? doubling(Math.max(allocation.least, this.#lastLook), allocation.most) : [0];
    const extents = sizes.map((trials) => extentOf(layout, allocation, trials));
    const context = { layout, results, extents, cannotPass: this.#cannotPass };
    for (const { limit, rule } of limits) {
      this.#start(eitherWay(limit.measure.label, (unscored) => rule(context, limit, unscored)));
    }
  }

  *#mean(): Rule {
    const onLook = (at: number): void => {
      this.mean.looks = Math.max(this.mean.looks, at + 1);
    };
    const outcome = yield* eitherWay("the pass rate", (unscored) =>
      meanRule(this.layout, this.results, this.resolution, unscored, onLook, this.#cannotPass),
    );
    this.mean.open = false;
    this.#checkLimits();
    return outcome;
  }

  #start(rule: Rule): void {
    this.open++;
    this.#advance({ rule, demand: { subjects: [], extent: OPENING }, met: 0 });
  }

  #advance(waiting: Waiting): void {
    for (;;) {
      const { subjects, extent } = waiting.demand;
      for (; waiting.met < subjects.length; waiting.met++) {
        const subject = subjects[waiting.met] as Subject;
        if (this.#has(subject, extent(subject))) continue;
        this.#waiting.set(subject.at, [...(this.#waiting.get(subject.at) ?? []), waiting]);
        return;
      }
      const step = waiting.rule.next();
      if (step.done) {
        this.open--;
        if (isFinding(step.value)) this.findings.push(step.value);
        else if (step.value) this.notes.push(step.value);
        return;
      }
      waiting.demand = step.value;
      waiting.met = 0;
      this.#ask(step.value);
    }
  }

  #has({ at }: Subject, trials: number): boolean {
    const results = this.results[at] ?? [];
    for (let index = trials - 1; index >= 0; index--) if (!results[index]) return false;
    return true;
  }

  #ask({ subjects, extent }: Demand): void {
    for (const subject of subjects) {
      const { at, task } = subject;
      for (let index = this.#asked[at] as number; index < extent(subject); index++) {
        this.#asked[at] = index + 1;
        if (!this.results[at]?.[index]) this.wanted.push({ task: task.id, index });
      }
    }
  }
}

function isNew({ changes }: Layout, { before, task, mustPass }: Subject): boolean {
  return changes !== undefined && !before && task.kind === "regression" && !mustPass;
}

/** False for a sequential run that is known to end without a pass, before any trial. */
function canConclude({ changes }: Layout, resolution: Resolution | undefined): boolean {
  return !resolution || (resolution.resolvable && changes?.findings.length === 0);
}

/** Such a suite cannot pass, but a collapse or a broken limit can still be shown. */
function isOnlyTooSmall({ changes, run }: Layout, resolution: Resolution | undefined): boolean {
  return resolution?.resolvable === false && run.policy.drop === undefined && changes?.findings.length === 0;
}

/** The tasks that run before any statistics, those that can block by themselves first. */
export function openingOf(layout: Layout, resolution: Resolution | undefined): Subject[] {
  const { subjects, changes, run } = layout;
  const urgent = (subject: Subject): boolean => subject.mustPass || isNew(layout, subject);
  const all = [...subjects.filter(urgent), ...subjects.filter((subject) => !urgent(subject))];
  if (canConclude(layout, resolution) || isOnlyTooSmall(layout, resolution)) return all;
  // A mistake in the setup costs nothing. A suite that has changed still has its hard rules.
  const weakened = changes?.findings.some(({ verdict }) => verdict === "block");
  if (!changes || weakened || (!resolution?.resolvable && run.policy.drop !== undefined)) return [];
  return Object.keys(run.fingerprints.invariants).length > 0 ? all : all.filter(urgent);
}
