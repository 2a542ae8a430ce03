import type { BaselineTask } from "../core/baseline.js";
import { addTo } from "../core/groups.js";
import { DEFAULT_FALSE_BLOCK, DEFAULT_POWER } from "../core/policy.js";
import type { Run } from "../core/run.js";
import type { TaskInfo } from "../core/suite-info.js";
import type { ErrorRates } from "../stats/boundaries.js";
import { evidenceOfCollapse } from "../stats/collapse.js";
import { withMargin } from "../stats/margin.js";
import { sumOf } from "../stats/sums.js";
import { type Changes, changesSince } from "./changes.js";
import { mustAlwaysPass } from "./hard-rules.js";
import { changeLimitsOf, floorsOf } from "./measures.js";
import { isSequential } from "./task-trials.js";

/** A task, as the rules see it. */
export interface Subject {
  /** Its position in the run. */
  at: number;
  task: TaskInfo;
  /** The baseline's record, if the task is unchanged. */
  before: BaselineTask | undefined;
  mustPass: boolean;
  /** The trials that it gets whatever the results. */
  opening: number;
}

export interface Paired extends Subject {
  before: BaselineTask;
}

/** All that is settled about a decision before its first trial. */
export interface Layout {
  run: Run;
  sequential: boolean;
  changes: Changes | undefined;
  subjects: Subject[];
  /** The regression tasks that the baseline has unchanged. */
  paired: Paired[];
  /** Those of them that statistics must judge, because one failure does not block. */
  tested: Paired[];
  /** The tags that have several of the tested tasks, but not all. */
  tags: Map<string, Paired[]>;
  /** The opening trials that every task gets. */
  first: number;
  /** The most trials in all. */
  budget: number;
  /** The most trials that one task gets to confirm its collapse. */
  confirmations: number;
  /** The error rates of the rule for the mean pass rate. */
  rates: ErrorRates;
  /** The rest of `falseBlock`: for one task's collapse, one tag's, and one of the policy's own rules. */
  allowance: { task: number; tag: number; limit: number };
}

/** Shares of `falseBlock`. What a suite has no use for goes to the mean pass rate. */
const SHARES = { tasks: 0.1, tags: 0.1, limits: 0.2 };
const NEW_TASK_TRIALS = 5;

/** `sizes` are the trials that each task has in a run of a fixed size. */
export function layoutOf(run: Run, sizes?: number[]): Layout {
  const { policy, baseline } = run;
  const perTask = run.trialsPerTask ?? 1;
  const changes = baseline && changesSince(baseline, run);
  const limits = [...floorsOf(policy), ...changeLimitsOf(policy)];
  const first = Math.min(perTask, Math.max(1, ...limits.map(({ measure }) => measure.repeats?.k ?? 1)));
  const subjects = run.tasks.map((task, at): Subject => {
    const before = changes?.unchanged.get(task.id);
    const mustPass = mustAlwaysPass(task, run.tier);
    const isNew = !before && task.kind === "regression";
    const full = mustPass ? (run.mustPassTrials ?? perTask) : isNew ? Math.min(perTask, NEW_TASK_TRIALS) : 1;
    return { at, task, before, mustPass, opening: sizes?.[at] ?? Math.max(first, full) };
  });
  const paired = subjects.filter(
    (subject): subject is Paired => !!subject.before && subject.task.kind === "regression",
  );
  const tested = changes?.comparable ? paired.filter(({ mustPass }) => !mustPass) : [];
  const tags = new Map<string, Paired[]>();
  for (const subject of tested) for (const tag of new Set(subject.task.tags)) addTo(tags, tag, subject);
  for (const [tag, { length }] of tags) if (length < 2 || length === tested.length) tags.delete(tag);

  const sequential = isSequential(run);
  const budget = sumOf(subjects, ({ opening }) => (sequential ? Math.max(perTask, opening) : opening));
  const spare = budget - sumOf(subjects, ({ opening }) => opening);
  const confirmations = Math.min(6 * perTask, first + Math.floor(0.6 * spare));
  const falseBlock = policy.falseBlock ?? DEFAULT_FALSE_BLOCK;
  const task = (SHARES.tasks * falseBlock) / tested.length;
  const canCollapse = tested.some(({ before, opening }) => {
    const after = { passed: 0, trials: sequential ? confirmations : opening };
    return evidenceOfCollapse({ before, after }) * task >= 1;
  });
  const elsewhere =
    (canCollapse ? SHARES.tasks : 0) + (tags.size > 0 ? SHARES.tags : 0) + (limits.length > 0 ? SHARES.limits : 0);
  const rates = withMargin(
    { falseBlock: falseBlock * (1 - elsewhere), miss: 1 - (policy.power ?? DEFAULT_POWER) },
    tested.map(({ before }) => before),
    spare > 0,
  );
  const allowance = {
    task,
    tag: (SHARES.tags * falseBlock) / tags.size,
    limit: (SHARES.limits * falseBlock) / limits.length,
  };
  return { run, sequential, changes, subjects, paired, tested, tags, first, budget, confirmations, rates, allowance };
}
