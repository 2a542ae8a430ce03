import type { Finding } from "../core/result.js";
import type { Allocation } from "../stats/allocation.js";
import { atLastPass, evidenceOfCollapse } from "../stats/collapse.js";
import type { Look } from "../stats/drop-test.js";
import { chanceOfFall, type TallyPair } from "../stats/exact-test.js";
import { rateOf } from "../stats/reliability.js";
import { meanOf, sumOf } from "../stats/sums.js";
import { doubling, type Extent, OPENING, pairOf, type Results, type Rule, ratesOf, type Unscored } from "./evidence.js";
import type { Layout, Paired, Subject } from "./layout.js";
import type { Resolution } from "./resolution.js";
import { count, percent, points } from "./words.js";

/** A tag that has lost this share of its passes gets further trials. */
const SUSPECT_LOSS = 0.3;

/** The first `trials` of the allocation, and the opening of every task that is not in it. */
export function extentOf({ subjects, tested, first }: Layout, allocation: Allocation | null, trials: number): Extent {
  if (!allocation || trials <= tested.length * first) return OPENING;
  const extents = subjects.map(OPENING);
  const shares = allocation.share(trials);
  tested.forEach(({ at }, position) => {
    extents[at] = shares[position] as number;
  });
  return ({ at }) => extents[at] as number;
}

/** A run of a fixed size has one look, at all its trials. */
function looksOf(
  { rates }: Layout,
  resolution: Resolution | undefined,
): Pick<Look, "trials" | "blockChance" | "passFall">[] {
  return resolution
    ? (resolution.test?.looks ?? [])
    : [{ trials: 0, blockChance: rates.falseBlock, passFall: Infinity }];
}

/** Blocks a fall in the mean pass rate that luck does not explain. `onLook` hears of each look that is taken. */
export function* meanRule(
  layout: Layout,
  results: Results,
  resolution: Resolution | undefined,
  unscored: Unscored,
  onLook: (at: number) => void,
  cannotPass: boolean,
): Rule {
  const { tested, paired } = layout;
  const halveTies = layout.sequential && layout.confirmations > layout.first && !resolution?.provisional;
  const allocation = resolution?.allocation ?? null;
  const pairsIn = (extent: Extent): TallyPair[] => tested.map((subject) => pairOf(results, subject, extent, unscored));
  const fallOf = (pairs: TallyPair[]): number => meanOf(pairs, ({ before, after }) => rateOf(before) - rateOf(after));
  // Without a pass to be had, further trials are worth their price only for a fall of some size.
  const slight = cannotPass ? (resolution?.drop ?? 0) / 2 : -Infinity;
  if (cannotPass && fallOf(pairsIn(OPENING)) <= slight) return undefined;
  for (const [at, look] of looksOf(layout, resolution).entries()) {
    const extent = extentOf(layout, allocation, look.trials);
    yield { subjects: tested, extent };
    onLook(at);
    const pairs = pairsIn(extent);
    const fall = fallOf(pairs);
    if (fall > 0 && chanceOfFall(pairs, { halveTies, threshold: look.blockChance }) <= look.blockChance) {
      const fell = describeFall(paired.map((subject) => pairOf(results, subject, extent, "left out")));
      return { verdict: "block", rule: "pass-rate", message: `The pass rate ${fell}, more than luck explains.` };
    }
    if (fall <= Math.max(look.passFall, slight)) break;
  }
  return undefined;
}

/** Reruns a reliable task while it mostly fails, and blocks once that cannot be luck. */
export function* taskRule(layout: Layout, results: Results, subject: Paired, unscored: Unscored): Rule {
  const limit = layout.sequential ? layout.confirmations : subject.opening;
  for (let trials = subject.opening; ; ) {
    const extent = (): number => trials;
    yield { subjects: [subject], extent };
    const { before, after } = pairOf(results, subject, extent, unscored);
    if (3 * after.passed > trials) return undefined;
    const confirms = (total: number): boolean =>
      evidenceOfCollapse({ before, after: { passed: after.passed, trials: total } }) * layout.allowance.task >= 1;
    if (confirms(trials)) return collapsed(results, subject, extent);
    if (trials >= limit || !confirms(limit)) return undefined;
    // The longer it fails, the more reruns go at once, but never more than could confirm it.
    const most = Math.ceil(1.5 * trials);
    do trials++;
    while (trials < most && !confirms(trials));
  }
}

function collapsed(results: Results, subject: Paired, extent: Extent): Finding {
  const [before, { after }] = [atLastPass(subject.before), pairOf(results, subject, extent, "left out")];
  const { id } = subject.task;
  const message = `The task "${id}" collapsed: it passed ${after.passed} of ${count(after.trials, "trial")}, against ${before.passed} of ${before.trials} in the baseline.`;
  const index = results[subject.at]?.find((trial) => trial?.status === "failed")?.index;
  return { verdict: "block", rule: "task-collapse", message, task: id, index };
}

/** Reruns a tag's tasks while their pass rate is far below the baseline's, and blocks once that cannot be luck. */
export function* tagRule(layout: Layout, results: Results, tag: string, subjects: Paired[], unscored: Unscored): Rule {
  const spare = layout.budget - sumOf(layout.subjects, OPENING);
  const lastRound = Math.min(
    2 * (layout.run.trialsPerTask ?? 1),
    layout.first + Math.floor(spare / 2 / subjects.length),
  );
  const extents = layout.sequential ? doubling(layout.first, lastRound).map((round) => () => round) : [OPENING];
  const confirms = (pairs: TallyPair[]): boolean => chanceOfFall(pairs) <= layout.allowance.tag / extents.length;
  for (const extent of extents) {
    yield { subjects, extent };
    const pairs = subjects.map((subject) => pairOf(results, subject, extent, unscored));
    const { before, after } = ratesOf(pairs);
    if (after >= (1 - SUSPECT_LOSS) * before) break;
    if (confirms(pairs)) {
      const fall = describeFall(subjects.map((subject) => pairOf(results, subject, extent, "left out")));
      return { verdict: "block", rule: "tag-collapse", message: `The tag "${tag}" collapsed: its pass rate ${fall}.` };
    }
    if (
      !layout.sequential ||
      !confirms(pairs.map((pair) => ({ ...pair, after: { ...pair.after, trials: lastRound } })))
    )
      break;
  }
  return undefined;
}

/** A new or changed task has nothing to be compared with, so it must pass most of its trials. */
export function* newTaskRule(results: Results, subject: Subject, unscored: Unscored): Rule {
  const { at, task, opening } = subject;
  yield { subjects: [subject], extent: OPENING };
  const trials = (results[at] ?? []).slice(0, opening);
  const passed = sumOf(trials, (trial) => Number(trial?.status === "passed"));
  const errored = sumOf(trials, (trial) => Number(trial?.status === "errored"));
  if (2 * (unscored === "passed" ? passed + errored : passed) > opening) return undefined;
  const message =
    `The new or changed task "${task.id}" passed ${passed} of ${count(opening, "trial")}, and must pass most. ` +
    'If the agent is not expected to manage it yet, give it kind: "capability".';
  const index = trials.find((trial) => trial?.status !== "passed")?.index;
  return { verdict: "block", rule: "new-task", message, task: task.id, index };
}

export function describeFall(pairs: TallyPair[]): string {
  const { before, after } = ratesOf(pairs);
  return `fell by ${points(before - after)}, from ${percent(before)} to ${percent(after)} over ${count(pairs.length, "task")}`;
}
