import type { Problem } from "../core/errors.js";
import { DEFAULT_POWER } from "../core/policy.js";
import { Allocation, groupTasks, type TaskGroups } from "../stats/allocation.js";
import type { ErrorRates } from "../stats/boundaries.js";
import { type Budget, type DropTest, dropTest, smallestResolvable } from "../stats/drop-test.js";
import { detectableDrop, smallestDrop } from "../stats/strength.js";
import { clamp, meanOf, sumOf } from "../stats/sums.js";
import type { Layout } from "./layout.js";
import { count, points } from "./words.js";

/** A gate that is given no `drop` must resolve at least this one. */
export const COARSEST_DROP = 0.25;
/** This share of the budget beyond the opening is kept for confirming collapses. */
const RESERVE = 0.1;
const STEADY_TRIALS = 3;
const LARGER_SIZES = [3, 5, 10, 20, 40, 80];

/** What a sequential run can resolve, and the test that does it. */
export interface Resolution {
  /** Over all paired tasks. Null if there are none, or if the drop cannot be resolved. */
  drop: number | null;
  test: DropTest | null;
  /** Where further trials go; it serves the policy's own rules too. */
  allocation: Allocation | null;
  resolvable: boolean;
  /** Only the run's own trials will show whether the drop was resolvable. */
  provisional?: true;
}

export function resolutionOf(layout: Layout, asked = layout.run.policy.drop): Resolution {
  if (layout.tested.length === 0) {
    const drop = smallestDropOf(layout);
    const resolvable = asked === undefined || drop === null || drop <= asked;
    return { drop: resolvable ? drop : null, test: null, allocation: null, resolvable };
  }
  const [suite, budget] = [groupsOf(layout), budgetOf(layout, layout.run.trialsPerTask ?? 1)];
  const tested =
    asked === undefined ? (smallestResolvable(suite, budget, layout.rates) ?? 1) : testedDrop(layout, asked);
  const drop = asked ?? wholeDrop(layout, tested);
  // At the very limit, the power that was promised will do, without its margin.
  const bare = { ...layout.rates, miss: 1 - (layout.run.policy.power ?? DEFAULT_POWER) };
  const sized = (rates: ErrorRates): DropTest | null => dropTest(suite, budget, rates, Math.min(1, tested));
  const test = sized(layout.rates) ?? (asked === undefined ? null : sized(bare));
  // A fall of more than the tested tasks can lose reaches the must-pass tasks, which need no test.
  if ((test || tested >= 1) && drop <= (asked ?? COARSEST_DROP)) {
    const allocation = test?.allocation ?? new Allocation(suite, 1, budget.first, budget.most);
    return { drop, test, allocation, resolvable: true };
  }
  return ifSteady(layout, asked ?? COARSEST_DROP) ?? { drop: null, test: null, allocation: null, resolvable: false };
}

/**
 * A baseline of one trial a task cannot show how flaky the tasks are, so the worst was assumed. If steady tasks
 * would resolve the drop, one test on a few trials of each is worth trying.
 */
function ifSteady(layout: Layout, drop: number): Resolution | undefined {
  const { tested, rates } = layout;
  if (tested.some(({ before }) => before.trials > 1)) return undefined;
  const { first, most } = budgetOf(layout, layout.run.trialsPerTask ?? 1);
  const affordable = Math.floor(most / tested.length);
  const perTask = [clamp(STEADY_TRIALS, first, affordable), affordable].find((trials) => {
    const pairs = tested.map(({ before }) => ({ before, after: { passed: before.passed * trials, trials } }));
    return (reportedDrop(layout, detectableDrop(pairs, rates)) ?? Infinity) <= drop;
  });
  if (perTask === undefined) return undefined;
  const trials = perTask * tested.length;
  const allocation = new Allocation(groupsOf(layout), drop, perTask, trials);
  const look = { trials, blockChance: rates.falseBlock, passFall: Infinity, endsIfUnchanged: 1, endsIfRegressed: 1 };
  return { drop, test: { allocation, looks: [look] }, allocation, resolvable: true, provisional: true };
}

/** What the gate would take for `drop`, were there no limit to how coarse it may be. */
export function smallestDropOf(layout: Layout): number | null {
  if (!layout.changes?.comparable || layout.paired.length === 0) return null;
  if (layout.tested.length === 0) return reportedDrop(layout, null);
  const budget = budgetOf(layout, layout.run.trialsPerTask ?? 1);
  return reportedDrop(layout, smallestResolvable(groupsOf(layout), budget, layout.rates));
}

/** The smallest drop over all paired tasks, given that over the tested ones; null if it would take everything. */
export function reportedDrop(layout: Layout, tested: number | null): number | null {
  const drop = wholeDrop(layout, tested ?? 1);
  return drop < 1 ? drop : null;
}

/** Says why a sequential run cannot resolve its drop, and the least that would help. */
export function unresolvable(layout: Layout): Problem {
  const { run, tested, rates } = layout;
  const perTask = run.trialsPerTask ?? 1;
  const asked = run.policy.drop ?? COARSEST_DROP;
  const smallest = smallestDropOf(layout);
  if (tested.length === 0) {
    const message = `With only must-pass tasks to compare, ${cannotResolve(asked, smallest)}`;
    return {
      file: run.file,
      message,
      remedy: `Raise the suite's \`trials\`, or set gate.drop to ${smallest} or more.`,
    };
  }
  const suite = groupsOf(layout);
  const resolves = (baselineTrials: number, budget: number): boolean => {
    const groups = suite.groups.map((group) => ({ ...group, trials: Math.max(group.trials, baselineTrials) }));
    const smallest = smallestResolvable({ ...suite, groups }, budgetOf(layout, Math.max(perTask, budget)), rates);
    return smallest !== null && wholeDrop(layout, smallest) <= asked;
  };
  const budget = LARGER_SIZES.find((size) => size > perTask && resolves(0, size));
  const both = LARGER_SIZES.find((size) => resolves(size, size));
  const helps = [
    run.skippedTasks && "gate the whole suite",
    budget && `raise the budget with --trials ${budget}`,
    both &&
      both !== budget &&
      `freeze a baseline with --trials ${both}${both > perTask ? " and gate with as many" : ""}`,
    "add tasks",
    smallest !== null && `set gate.drop to ${smallest} or more`,
  ].filter(Boolean);
  const baselineTrials = Math.round(meanOf(tested, ({ before }) => before.trials));
  const message =
    `With ${count(tested.length, "task")} to compare, ${count(baselineTrials, "trial")} each in the baseline and a budget of ${perTask}, ` +
    cannotResolve(asked, smallest);
  return { file: run.file, message, remedy: `To get a verdict, ${helps.join(", or ")}.` };
}

export function cannotResolve(asked: number, smallest: number | null): string {
  const best = smallest === null ? "nor can any other" : `the smallest that can is ${points(smallest)}`;
  return `a drop of ${points(asked)} cannot be told from luck; ${best}.`;
}

function groupsOf({ tested }: Layout): TaskGroups {
  return groupTasks(tested.map(({ before }) => before));
}

function budgetOf({ tested, first }: Layout, perTask: number): Budget {
  return { first, most: tested.length * first + Math.floor((1 - RESERVE) * tested.length * (perTask - first)) };
}

/** Were a test's drop smaller by a share x, its chance of a miss would grow at most by the factor e^(this · x). */
const MISS_SLOPE = 7;

/**
 * The fall among the tested tasks that a test must be sized for, if all paired tasks fall by `drop`. What falls on
 * must-pass tasks is lost to the test, but each whole task's worth of it escapes their t trials with a chance of e^-t.
 */
function testedDrop({ paired, tested, rates }: Layout, drop: number): number {
  const strict = paired.filter(({ mustPass }) => mustPass);
  if (strict.length === 0) return drop;
  const trials = strict.reduce((least, { opening }) => Math.min(least, opening), Infinity);
  const unnoticed = Math.min(strict.length * drop, -Math.log(rates.miss) / trials);
  const madeUp = Math.min(1, (trials * drop * tested.length) / MISS_SLOPE);
  return (drop * paired.length - unnoticed * (1 - madeUp)) / tested.length;
}

function wholeDrop(layout: Layout, tested: number): number {
  if (layout.tested.length === layout.paired.length) return tested;
  // With only must-pass tasks, that is the drop which they would miss as often as the power allows.
  if (layout.tested.length === 0) {
    const trials = sumOf(layout.paired, ({ opening }) => opening);
    return smallestDrop((drop) => (1 - drop) ** trials <= layout.rates.miss) ?? 1;
  }
  return smallestDrop((drop) => testedDrop(layout, drop) >= tested) ?? 1;
}
