import type { Finding, Note } from "../core/result.js";
import { chanceOfFall } from "../stats/exact-test.js";
import {
  chanceOfShift,
  type Moments,
  type MomentsPair,
  momentsOf,
  tallyOfMoments,
  varianceOfChange,
} from "../stats/moments.js";
import { upperQuantile } from "../stats/normal.js";
import { meanOf, sumOf } from "../stats/sums.js";
import { type Extent, OPENING, type Results, type Rule, type Unscored } from "./evidence.js";
import { MAX_UNSCORED } from "./hard-rules.js";
import type { Layout, Subject } from "./layout.js";
import { covers, type Limit, levelOf, type Measure, measuredIn } from "./measures.js";
import { count, percent, points } from "./words.js";

/** Keeps a figure that sits exactly on its limit from falling foul of rounding. */
const TOLERANCE = 1e-9;

/** What the policy's own rules work with. */
interface LimitContext {
  layout: Layout;
  results: Results;
  /** Each holds about twice the trials of the one before, up to the budget. */
  extents: Extent[];
  /** No trials are spent on showing that a figure is clear of its limit. */
  cannotPass: boolean;
}

/** Blocks if a figure is below its floor. A gate stops early only when it is clear of the floor on either side. */
export function* floorRule(context: LimitContext, limit: Limit, unscored: Unscored): Rule {
  const { layout, results } = context;
  const { measure, option, value: floor } = limit;
  const subjects = layout.subjects.filter(({ task }) => covers(measure, task));
  const extents = measure.repeats ? [OPENING] : context.extents;
  for (const extent of extents) {
    yield { subjects, extent };
    const known = (taken: Unscored): Moments[] =>
      subjects.flatMap((subject) => momentsIn(results, subject, extent, measure, taken) ?? []);
    const tasks = known(unscored);
    if (tasks.length === 0 || (measure.repeats && tasks.length < subjects.length)) return notMeasured(layout, limit);
    const level = meanOf(tasks, (moments) => levelOf(measure, moments));
    // No value between 0 and 1 with the floor as its mean varies more than this.
    const variance = (floor * (1 - floor) * sumOf(tasks, (moments) => 1 / moments.count)) / tasks.length ** 2;
    const error = extent === extents.at(-1) ? 0 : Math.sqrt(variance);
    const clearance = context.cannotPass ? 0 : upperQuantile(layout.rates.miss / extents.length) * error;
    if (level + TOLERANCE >= floor + clearance) break;
    if (level + upperQuantile(layout.allowance.limit / extents.length) * error < floor) {
      const scored = known("left out");
      const shown = scored.length > 0 ? meanOf(scored, (moments) => levelOf(measure, moments)) : level;
      const message = `${capital(measure.label)} is ${percent(shown)}, below the floor of ${percent(floor)} (${option}).`;
      return { verdict: "block", rule: "floor", message };
    }
  }
  return undefined;
}

/** Blocks if a figure has moved the wrong way from the baseline by more than its limit, and by more than luck. */
export function* changeRule(context: LimitContext, limit: Limit, unscored: Unscored): Rule {
  const { layout, results } = context;
  const { measure, option, value } = limit;
  const isAmount = measure.scale === "amount";
  const befores = baselineValues(layout, limit);
  if (!(befores instanceof Map)) return befores;
  const subjects = [...befores.keys()];

  const extents = measure.repeats ? [OPENING] : context.extents;
  const margin = upperQuantile(layout.rates.miss / 2);
  for (const extent of extents) {
    yield { subjects, extent };
    const unknown = isAmount ? unknownAmounts(results, subjects, extent, limit) : undefined;
    if (unknown) return unknown;
    const pairs = subjects.flatMap((subject) => {
      const after = momentsIn(results, subject, extent, measure, unscored);
      return after ? [{ before: befores.get(subject) as Moments, after }] : [];
    });
    if (pairs.length === 0) return notMeasured(layout, limit);
    const before = meanOf(pairs, (pair) => levelOf(measure, pair.before));
    const after = meanOf(pairs, (pair) => levelOf(measure, pair.after));
    const excess =
      (isAmount ? after - before - Math.max(before * value, measure.leastRise ?? 0) : before - after - value) -
      TOLERANCE;
    // A share that never missed in these trials may still miss as often as the limit allows.
    const variance = sumOf(pairs, (pair) => varianceOfChange(pair) + (isAmount ? 0 : value / pair.after.count));
    const isLast = extent === extents.at(-1);
    const doubt = isLast ? 0 : (margin * Math.sqrt(variance)) / pairs.length;
    if (excess + (context.cannotPass ? 0 : doubt) <= 0) break;
    if (excess - doubt <= 0) continue;

    const change = `${describeChange(limit, before, after)}, and ${option} allows ${(isAmount ? percent : points)(value)}.`;
    const allowance = layout.allowance.limit / (extents.length === 1 ? 1 : isLast ? 2 : 2 * (extents.length - 1));
    if (chanceOfChange(measure, pairs) <= allowance) {
      return { verdict: "block", rule: isAmount ? `${measure.name}-increase` : "max-drop", message: change };
    }
    if (isLast) {
      const message = `${change} With so few trials that could be luck: run more with --trials, or widen the limit.`;
      return { verdict: "inconclusive", rule: "unresolvable", message };
    }
  }
  return undefined;
}

/** The baseline's figure for each task that a limit covers, or else why the limit cannot be checked. */
function baselineValues(layout: Layout, limit: Limit): Map<Subject, Moments> | Finding | Note {
  const { measure } = limit;
  const covered = layout.subjects.filter(({ task }) => covers(measure, task));
  if (covered.length === 0) return notMeasured(layout, limit);
  const paired = covered.filter(({ before }) => before);
  const values = new Map<Subject, Moments>();
  for (const subject of paired) {
    const moments = subject.before && measuredIn(subject.before, measure);
    if (moments) values.set(subject, moments);
  }
  const needed = measure.scale === "amount" || measure.repeats ? (1 - MAX_UNSCORED) * paired.length : 0;
  return values.size > 0 && values.size >= needed ? values : notInBaseline(layout, limit);
}

/** Undefined if the task has too few values for the measure. */
function momentsIn(
  results: Results,
  subject: Subject,
  extent: Extent,
  measure: Measure,
  unscored: Unscored,
): Moments | undefined {
  const values: number[] = [];
  for (const trial of results[subject.at]?.slice(0, extent(subject)) ?? []) {
    const value = trial && measure.read(trial);
    if (typeof value === "number") values.push(value);
    else if (value === null && unscored !== "left out") values.push(Number(unscored === "passed"));
  }
  return values.length >= (measure.repeats?.k ?? 1) ? momentsOf(values) : undefined;
}

function chanceOfChange({ scale, repeats }: Measure, pairs: MomentsPair[]): number {
  if (scale === "amount" || scale === "score") return chanceOfShift(pairs, scale === "amount" ? 1 : -1);
  const tallies = pairs.map(({ before, after }) => ({ before: tallyOfMoments(before), after: tallyOfMoments(after) }));
  return chanceOfFall(tallies, { figure: repeats?.figure });
}

function describeChange({ measure }: Limit, before: number, after: number): string {
  const rise = before > 0 ? `rose by ${percent(after / before - 1)}` : "rose";
  const change = measure.scale === "amount" ? rise : `fell by ${points(before - after)}`;
  return `${capital(measure.label)} ${change}, from ${measure.format(before)} to ${measure.format(after)}`;
}

function unknownAmounts(
  results: Results,
  subjects: Subject[],
  extent: Extent,
  { measure, option }: Limit,
): Finding | undefined {
  const unknown = subjects.flatMap((subject) =>
    (results[subject.at] ?? []).slice(0, extent(subject)).filter((trial) => trial && measure.read(trial) === null),
  );
  const [first] = unknown;
  if (!first) return undefined;
  const message = `${option} cannot be checked: ${measure.label} is unknown for ${count(unknown.length, "trial")}. ${REPORT_USAGE}`;
  return { verdict: "inconclusive", rule: "not-measured", message, task: first.task, index: first.index };
}

export const REPORT_USAGE = "Have the agent report its usage and a model that has a price.";

function notMeasured({ run }: Layout, { measure, option }: Limit): Finding | Note {
  const reason = measure.repeats
    ? `it needs ${count(measure.repeats.k, "trial")} of every regression task. Raise --trials`
    : `no task that it covers has a value for ${measure.label}`;
  const note = { rule: "not-measured", message: `${option} cannot be checked: ${reason}.` };
  // A run of chosen tasks already says that its verdict is partial, and in the commit tier all must pass anyway.
  return run.skippedTasks?.length || run.tier === "commit" ? note : { verdict: "inconclusive", ...note };
}

function notInBaseline({ run }: Layout, { measure, option }: Limit): Finding | Note {
  const isUsage = measure.name === "cost" || measure.name === "tokens";
  const message = `${option} cannot be checked: the baseline does not hold ${measure.label} for these tasks. Freeze a new baseline.${isUsage ? ` ${REPORT_USAGE}` : ""}`;
  if (run.approved) return { rule: "not-measured", message };
  return { verdict: "inconclusive", rule: "not-measured", message: `${message} Until then, --approve skips the rule.` };
}

function capital(text: string): string {
  return /^pass[@^]/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}
