import { groupBy } from "../core/groups.js";
import { own } from "../core/json.js";
import type { RunResult } from "../core/result.js";
import type { Run } from "../core/run.js";
import type { TrialKey, TrialSummary } from "../core/trial.js";
import type { CauseKind, Divergence } from "./divergence.js";
import { findingsAndAlerts } from "./troubled-tasks.js";

/** Failed trials that first went wrong in the same way. */
export interface Cause {
  kind: CauseKind;
  trials: number;
  tasks: number;
  /** How many of `trials` were compared with a passing trial; the others are grouped by their grades. */
  compared: number;
  /** The tools, arguments or graders concerned, most frequent first. */
  subjects: { name: string; trials: number }[];
  example: TrialKey & Pick<Divergence, "message" | "call">;
}

export type Diagnosis = TrialKey & Divergence;

/** The failures that need explaining: against a baseline, those of tasks that got worse or that a finding names. */
export function failuresToExplain({ baseline }: Run, result: RunResult, trials: TrialSummary[]): TrialSummary[] {
  const findings = findingsAndAlerts(result);
  if (baseline && findings.length === 0) return [];
  const named = new Set([...findings.map(({ task }) => task), ...(result.comparison?.changedTasks ?? [])]);
  return trials.filter(({ task, status }) => {
    if (status !== "failed") return false;
    const [before, now] = [own(baseline?.tasks, task), own(result.byTask, task)];
    if (!before?.trials || !now || named.has(task)) return true;
    return now.passed * before.trials < before.passed * (now.passed + now.failed);
  });
}

/** The largest group first. Its example is a trial with its most frequent subject. */
export function groupCauses(diagnoses: Diagnosis[]): Cause[] {
  return largestFirst(diagnoses, ({ kind }) => kind).map(([kind, group]) => {
    const subjects = largestFirst(group, ({ subject }) => subject);
    const typical = subjects[0]?.[1] ?? group;
    const { task, index, message, call } = typical.find(({ compared }) => compared) ?? (typical[0] as Diagnosis);
    return {
      kind,
      trials: group.length,
      tasks: new Set(group.map((each) => each.task)).size,
      compared: group.filter(({ compared }) => compared).length,
      subjects: subjects.flatMap(([name, { length }]) => (name === undefined ? [] : { name, trials: length })),
      example: { task, index, message, call },
    };
  });
}

function largestFirst<Item, Key>(items: Item[], keyOf: (item: Item) => Key): [Key, Item[]][] {
  return [...groupBy(items, keyOf)].sort(([, a], [, b]) => b.length - a.length);
}
