import type { Baseline } from "../core/baseline.js";
import type { Effort, Plan } from "../core/plan.js";
import { DEFAULT_FALSE_BLOCK, DEFAULT_POWER } from "../core/policy.js";
import type { Run } from "../core/run.js";
import type { SuiteInfo } from "../core/suite-info.js";
import { isReliable } from "../stats/collapse.js";
import { lossOf } from "../stats/strength.js";
import { meanOf, sumOf } from "../stats/sums.js";
import { fitSpread, taskRate } from "../stats/task-rates.js";
import { refuseRulesOnAdvisory } from "./check-policy.js";
import { OPENING } from "./evidence.js";
import { openingOf } from "./inquiry.js";
import { uncalibratedProblem } from "./judge-remarks.js";
import { type Layout, layoutOf } from "./layout.js";
import { measuredIn, priceMeasureOf } from "./measures.js";
import { extentOf } from "./pass-rules.js";
import { COARSEST_DROP, type Resolution, resolutionOf, smallestDropOf, unresolvable } from "./resolution.js";

export interface PlanOptions {
  /** The budget a task. */
  trialsPerTask: number;
  mustPassTrials: number;
  concurrency: number;
}

/** Multiples of the gate's drop that a plan shows the price of. */
const COARSER = [1.25, 1.5, 2];
/** Reruns that a reliable task needs, on average, after its first trial failed by chance. */
const RERUNS = 1.5;

/** What a gate against this baseline can detect, and the trials, money and time to expect. It runs nothing. */
export function planGate(info: SuiteInfo, baseline: Baseline, { concurrency, ...trials }: PlanOptions): Plan {
  refuseRulesOnAdvisory(info);
  // Planned as if approved: a change that needs approval does not alter what the suite can resolve.
  const run: Run = { ...info, ...trials, id: "", kind: "gate", createdAt: "", seed: null, baseline, approved: true };
  const layout = layoutOf(run);
  const resolution = resolutionOf(layout);
  const { drop } = resolution;
  const effort = (byTask: number[], waits: number): Effort => effortOf(layout, byTask, waits, concurrency);
  const expected = (resolved: Resolution, regressed: boolean): Effort =>
    effort(...expectedTrials(layout, resolved, regressed));

  const unchanged = expected(resolution, false);
  const coarser: Plan["coarser"] = [];
  for (const multiple of drop === null ? [] : COARSER) {
    const larger = Math.ceil(100 * multiple * (drop as number) - 1e-9) / 100;
    if (larger > 2 * COARSEST_DROP) break;
    const cheaper = expected(resolutionOf(layout, larger), false);
    if (cheaper.trials < (coarser.at(-1)?.unchanged ?? unchanged).trials)
      coarser.push({ drop: larger, unchanged: cheaper });
  }
  const problems = [resolution.resolvable ? undefined : unresolvable(layout), uncalibratedProblem(info)].filter(
    (each) => each !== undefined,
  );
  return {
    suite: info.suite,
    tasks: info.tasks.length,
    falseBlock: info.policy.falseBlock ?? DEFAULT_FALSE_BLOCK,
    power: info.policy.power ?? DEFAULT_POWER,
    drop,
    smallestDrop: resolution.provisional ? drop : smallestDropOf(layout),
    budget: effort(
      layout.subjects.map(({ opening }) => Math.max(opening, trials.trialsPerTask)),
      resolution.test?.looks.length ?? 1,
    ),
    unchanged,
    regressed: expected(resolution, true),
    coarser,
    problem: problems[0]
      ? {
          message: problems.map(({ message }) => message).join(" "),
          remedy: problems.map(({ remedy }) => remedy).join(" "),
        }
      : null,
  };
}

/** The mean trials of each task, and the mean number of times that the run waits for all in flight. */
function expectedTrials(layout: Layout, resolution: Resolution, regressed: boolean): [byTask: number[], waits: number] {
  const opened = new Set(openingOf(layout, resolution));
  const looks = (resolution.test?.looks ?? []).map((look) => ({
    chance: regressed ? look.endsIfRegressed : look.endsIfUnchanged,
    extent: extentOf(layout, resolution.allocation, look.trials),
  }));
  if (looks.length === 0) return [layout.subjects.map((subject) => (opened.has(subject) ? OPENING(subject) : 0)), 1];

  const total = sumOf(looks, ({ chance }) => chance);
  const byTask = layout.subjects.map(
    (subject) => sumOf(looks, ({ chance, extent }) => chance * extent(subject)) / total,
  );
  const spread = fitSpread(layout.tested.map(({ before }) => before));
  const kept = regressed ? 1 - lossOf(resolution.drop ?? 0, spread) : 1;
  for (const { at, before } of layout.tested.filter((subject) => isReliable(subject.before))) {
    // Later looks would have asked for some of the reruns anyway.
    const trials = byTask[at] as number;
    byTask[at] = trials + (RERUNS * (1 - kept * taskRate(before, spread).rate)) / trials ** 2;
  }
  return [byTask, 1 + looks.reduce((waits, { chance }, at) => waits + (at * chance) / total, 0)];
}

function effortOf({ subjects, run }: Layout, byTask: number[], waits: number, concurrency: number): Effort {
  const price = priceMeasureOf(run);
  const costs = subjects.map(({ before }) => before && measuredIn(before, price)?.mean);
  const known = costs.filter((cost) => cost !== undefined);
  const usual = meanOf(known, (cost) => cost);
  const trials = Math.round(sumOf(byTask, (each) => each));
  const latencyMs = run.baseline?.latencyMs;
  // Each wait leaves the slots half idle for one trial's time, and takes no less than that time.
  const rounds = trials === 0 ? 0 : Math.max(waits, trials / concurrency + (waits * (1 - 1 / concurrency)) / 2);
  return {
    trials,
    costUsd: known.length > 0 ? byTask.reduce((sum, each, at) => sum + each * (costs[at] ?? usual), 0) : null,
    seconds: latencyMs === undefined ? null : (rounds * latencyMs) / 1000,
  };
}
