import type { Run } from "../core/run.js";
import type { TrialKey, TrialSummary } from "../core/trial.js";
import { sumOf } from "../stats/sums.js";
import { type Weigh, weigherOf } from "./doubt.js";
import type { Results } from "./evidence.js";
import { isBrokenInvariant, isFinal } from "./hard-rules.js";
import { Inquiry } from "./inquiry.js";
import { type Layout, layoutOf, type Subject } from "./layout.js";
import { type Resolution, resolutionOf } from "./resolution.js";

/** Starts only the trials that a rule is waiting for, so more concurrency never makes a pass cost more. */
export class SequentialSchedule {
  readonly #layout: Layout;
  readonly #resolution: Resolution;
  readonly #subjects: Map<string, Subject>;
  readonly #results: Results;
  readonly #weigh: Weigh;
  /** By the task's position and the trial's index. */
  readonly #started: boolean[][];
  /** Stored trials that ended in an error, until they have run again. */
  #repeats: TrialKey[] = [];
  #inquiry: Inquiry;
  #nextWanted = 0;
  #trials = 0;
  #blocked = false;

  constructor(run: Run, stored: TrialSummary[]) {
    this.#layout = layoutOf(run);
    this.#resolution = resolutionOf(this.#layout);
    this.#subjects = new Map(this.#layout.subjects.map((subject) => [subject.task.id, subject]));
    this.#weigh = weigherOf(run);
    this.#results = run.tasks.map(() => []);
    this.#started = run.tasks.map(() => []);
    for (const trial of stored) {
      if (!this.#subjects.has(trial.task)) continue;
      if (!isFinal(trial)) this.#repeats.push(trial);
      else if (this.#start(trial)) this.#put(trial);
    }
    this.#inquiry = new Inquiry(this.#layout, this.#results, this.#resolution);
  }

  next(): TrialKey | undefined {
    if (this.settled || this.#trials >= this.#layout.budget) return undefined;
    for (const { task, index } of this.#repeats) if (this.#start({ task, index })) return { task, index };
    const { wanted } = this.#inquiry;
    while (this.#nextWanted < wanted.length) {
      const key = wanted[this.#nextWanted++] as TrialKey;
      if (this.#start(key)) return key;
    }
    return undefined;
  }

  record(trial: TrialSummary): void {
    const { at } = this.#subjects.get(trial.task) as Subject;
    const revised = this.#results[at]?.[trial.index] !== undefined;
    this.#start(trial);
    this.#put(trial);
    if (this.#repeats.length > 0) {
      this.#repeats = this.#repeats.filter(({ task, index }) => task !== trial.task || index !== trial.index);
    }
    if (revised) {
      this.#inquiry = new Inquiry(this.#layout, this.#results, this.#resolution);
      this.#nextWanted = 0;
    } else this.#inquiry.arrived(at);
  }

  get settled(): boolean {
    const { open, findings } = this.#inquiry;
    return (
      this.#blocked || findings.some(({ verdict }) => verdict === "block") || (open === 0 && this.#repeats.length === 0)
    );
  }

  get expectedTrials(): number {
    if (this.settled) return this.#trials;
    const { wanted, mean } = this.#inquiry;
    const known = this.#trials + wanted.length - this.#nextWanted;
    const looks = mean.open ? (this.#resolution.test?.looks.slice(mean.looks) ?? []) : [];
    const asked = mean.looks > 0 ? (looks[0]?.trials ?? 0) : this.#layout.tested.length * this.#layout.first;
    const further = sumOf(looks, (look) => look.endsIfUnchanged * (look.trials - asked));
    const chance = sumOf(looks, (look) => look.endsIfUnchanged);
    return Math.min(this.#layout.budget, known + (chance > 0 ? Math.round(further / chance) : 0));
  }

  /** False if the trial has started before. */
  #start({ task, index }: TrialKey): boolean {
    const started = this.#started[(this.#subjects.get(task) as Subject).at] as boolean[];
    if (started[index]) return false;
    started[index] = true;
    this.#trials++;
    return true;
  }

  #put(ended: TrialSummary): void {
    const { at, task, mustPass } = this.#subjects.get(ended.task) as Subject;
    const trial = this.#weigh(ended, task);
    (this.#results[at] as Results[number])[trial.index] = trial;
    if ((mustPass && trial.status === "failed") || trial.grades.some(isBrokenInvariant)) this.#blocked = true;
  }
}
