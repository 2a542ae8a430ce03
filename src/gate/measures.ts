import type { BaselineTask, Measured } from "../core/baseline.js";
import { own } from "../core/json.js";
import type { Policy } from "../core/policy.js";
import { wholeCostOf } from "../core/side-spend.js";
import type { SuiteInfo, TaskInfo } from "../core/suite-info.js";
import type { TrialSummary } from "../core/trial.js";
import { totalTokens } from "../core/usage.js";
import { type Moments, momentsOfTally, tallyOfMoments } from "../stats/moments.js";
import { passAtK, passHatK, rateOf, type Tally } from "../stats/reliability.js";
import { dollars, percent } from "./words.js";

/** Something that a rule can be set for: one value a trial, averaged within each task and then over tasks. */
export interface Measure {
  name: string;
  /** For the middle of a sentence. */
  label: string;
  /** `passes`: the trial's result. `grade`: 0 or 1. `score`: from 0 to 1. `amount`: any size, and less is better. */
  scale: "passes" | "grade" | "score" | "amount";
  /** Undefined if the trial has no such value; null if it should have one, which is unknown. */
  read(trial: TrialSummary): number | null | undefined;
  format(value: number): string;
  /** A smaller rise is the machine's noise, whatever share of the baseline it is. */
  leastRise?: number;
  tag?: string;
  grader?: string;
  /** For pass^k and pass@k: the trials that a task needs, and its figure in place of the mean. */
  repeats?: { k: number; figure(tally: Tally): number };
}

const amount = (name: string, label: string, read: Measure["read"], format: Measure["format"]): Measure => ({
  name,
  label,
  scale: "amount",
  read: (trial) => (trial.status === "errored" ? undefined : read(trial)),
  format,
});

/** By the option of the policy that limits their rise. */
export const AMOUNTS = {
  maxCostIncrease: amount("cost", "the cost of a trial", (trial) => (trial.replayed ?? trial).costUsd, dollars),
  maxTokenIncrease: amount(
    "tokens",
    "the number of tokens in a trial",
    ({ usage }) => usage && totalTokens(usage),
    (tokens) => String(Math.round(tokens)),
  ),
  maxLatencyIncrease: {
    ...amount(
      "latency",
      "the duration of a trial",
      ({ latencyMs }) => latencyMs,
      (ms) => `${Number(ms.toPrecision(3))} ms`,
    ),
    leastRise: 10,
  },
};

const WHOLE_COST = amount(
  "wholeCost",
  "the cost of a trial with its user and judges",
  // A gate has fewer trials of a task than its baseline, so it can seldom reuse a judge's answer.
  (trial) => (trial.grades.some(({ judged }) => judged?.reused) ? undefined : wholeCostOf(trial)),
  dollars,
);

/** All that a trial of this suite costs. */
export function priceMeasureOf({ judges = [], fingerprints }: SuiteInfo): Measure {
  return judges.length > 0 || "(user)" in fingerprints.graders ? WHOLE_COST : AMOUNTS.maxCostIncrease;
}

const SCORES = { toolSelection: "tool selection", argumentAccuracy: "argument accuracy" };

/** The measure that a key of `floors` or `maxDrops` names; undefined if it names none. */
export function measureNamed(name: string): Measure | undefined {
  const passes = (label: string): Measure => ({
    name,
    label,
    scale: "passes",
    read: ({ status }) => (status === "errored" ? null : Number(status === "passed")),
    format: percent,
  });
  if (name === "passRate") return passes("the pass rate");
  if (name === "toolSelection" || name === "argumentAccuracy") {
    const read: Measure["read"] = ({ status, trajectory }) =>
      status === "errored" ? null : (trajectory?.[name] ?? undefined);
    return { name, label: SCORES[name], scale: "score", read, format: percent };
  }
  const [, prefix, rest = ""] = /^(tag:|grader:|pass\^|pass@)(.+)$/s.exec(name) ?? [];
  if (prefix === "tag:") return { ...passes(`the pass rate of the tag "${rest}"`), tag: rest };
  if (prefix === "grader:") {
    const read: Measure["read"] = ({ status, grades }) => {
      const grade = grades.find(({ grader }) => grader === rest);
      if (!grade) return status === "errored" ? null : undefined;
      return grade.status === "pass" || grade.status === "fail" ? Number(grade.status === "pass") : null;
    };
    return {
      name,
      label: `the pass rate of the grader "${rest}"`,
      scale: "grade",
      grader: rest,
      read,
      format: percent,
    };
  }
  if (prefix === undefined || !/^[1-9]\d{0,2}$/.test(rest)) return undefined;
  const [k, estimate] = [Number(rest), prefix === "pass^" ? passHatK : passAtK];
  return { ...passes(name), repeats: { k, figure: (tally) => estimate(tally, k)[k - 1] as number } };
}

/** One rule of a policy. `option` is how the user wrote it. */
export interface Limit {
  measure: Measure;
  option: string;
  value: number;
}

export function floorsOf(policy: Policy): Limit[] {
  return limitsOf(policy, "floors");
}

/** The rules that compare a measure with the baseline. */
export function changeLimitsOf(policy: Policy): Limit[] {
  const rises = Object.entries(AMOUNTS).flatMap(([option, measure]) => {
    const value = policy[option as keyof typeof AMOUNTS];
    return value === undefined ? [] : [{ measure, option: `gate.${option}`, value }];
  });
  return [...limitsOf(policy, "maxDrops"), ...rises];
}

function limitsOf(policy: Policy, group: "floors" | "maxDrops"): Limit[] {
  return Object.entries(policy[group] ?? {}).flatMap(([name, value]) => {
    if (value === undefined) return [];
    // A name from a damaged or newer file finds no values, which makes its rule inconclusive.
    const measure = measureNamed(name) ?? { name, label: name, scale: "score", read: () => undefined, format: percent };
    return [{ measure, option: `gate.${group}["${name}"]`, value }];
  });
}

/** Capability tasks count towards what a run uses, but their results never block. */
export function covers({ scale, tag }: Measure, task: Pick<TaskInfo, "kind" | "tags">): boolean {
  return scale === "amount" || (task.kind === "regression" && (tag === undefined || task.tags.includes(tag)));
}

/** The baseline's values of the measure for one task, if it has enough of them. */
export function measuredIn(task: BaselineTask, measure: Measure): Moments | undefined {
  if (measure.scale === "passes") return task.trials >= (measure.repeats?.k ?? 1) ? momentsOfTally(task) : undefined;
  const stored = own(task.measures, measure.name);
  return stored && fromMeasured(stored);
}

export function fromMeasured([count, mean, deviation]: Measured): Moments {
  return { count, mean, deviation };
}

/** One task's figure. */
export function levelOf({ scale, repeats }: Measure, moments: Moments): number {
  return scale === "passes" || scale === "grade" ? (repeats?.figure ?? rateOf)(tallyOfMoments(moments)) : moments.mean;
}
