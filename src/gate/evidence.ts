import type { Finding, Note } from "../core/result.js";
import type { TallyPair } from "../stats/exact-test.js";
import type { Weighed } from "./doubt.js";
import { RESUME } from "./hard-rules.js";
import type { Paired, Subject } from "./layout.js";

/** How many of each task's first trials a rule looks at. */
export type Extent = (subject: Subject) => number;

export const OPENING: Extent = ({ opening }) => opening;

/** Each task's trials in their order, by the task's position. A gap is a trial that has not ended. */
export type Results = (Weighed | undefined)[][];

export interface Demand {
  subjects: readonly Subject[];
  extent: Extent;
}

/**
 * A rule yields the trials that it needs, is continued once all of them have ended, and returns what it found.
 * It reads no others, so the order in which trials end cannot change its answer.
 */
export type Rule = Generator<Demand, Finding | Note | undefined, void>;

/** What a trial that was not scored is taken for. */
export type Unscored = "failed" | "passed" | "left out";

export function isFinding(outcome: Finding | Note | undefined): outcome is Finding {
  return outcome !== undefined && "verdict" in outcome;
}

/** Passes only if the rule does with unscored trials as failures, and blocks only if it does with them as passes. */
export function* eitherWay(subject: string, rule: (unscored: Unscored) => Rule): Rule {
  const blocks = (outcome: Finding | Note | undefined): outcome is Finding =>
    isFinding(outcome) && outcome.verdict === "block";
  const strict = yield* rule("failed");
  if (!blocks(strict)) return strict;
  const lenient = yield* rule("passed");
  if (blocks(lenient)) return lenient;
  const message = `The verdict on ${subject} depends on trials that could not be scored. ${RESUME}`;
  return { ...strict, verdict: "inconclusive", rule: "not-scored", message };
}

export function pairOf(results: Results, subject: Paired, extent: Extent, unscored: Unscored): TallyPair {
  const after = { passed: 0, trials: 0 };
  const trials = results[subject.at] ?? [];
  for (let at = Math.min(extent(subject), trials.length) - 1; at >= 0; at--) {
    const status = trials[at]?.status === "errored" ? unscored : (trials[at]?.status ?? "left out");
    if (status !== "left out") after.trials++;
    if (status === "passed") after.passed++;
  }
  return { before: subject.before, after };
}

/** The mean pass rates before and after, over the pairs that have a trial. */
export function ratesOf(pairs: readonly TallyPair[]): { before: number; after: number } {
  let [before, after, tasks] = [0, 0, 0];
  for (const pair of pairs) {
    if (pair.after.trials === 0) continue;
    before += pair.before.passed / pair.before.trials;
    after += pair.after.passed / pair.after.trials;
    tasks++;
  }
  return { before: before / tasks, after: after / tasks };
}

/** `from`, twice that, and so on, ending with `to`. */
export function doubling(from: number, to: number): number[] {
  return from >= to ? [from] : [from, ...doubling(Math.min(2 * from, to), to)];
}
