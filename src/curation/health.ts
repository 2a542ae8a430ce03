import type { CheckFinding } from "../core/check.js";
import type { SuiteInfo } from "../core/suite-info.js";
import { count, percent } from "../gate/words.js";
import { meanOf, sumOf } from "../stats/sums.js";
import type { Store } from "../store/store.js";
import { passesLacking } from "./health-bar.js";
import { evidenceOf, type TaskEvidence } from "./health-evidence.js";

const NEVER_AFTER_TRIALS = 10;
/** A flaky task has at least this many passes and failures, and each make up at least this share. */
const FLAKY = { trials: 2, share: 0.15 };
const SATURATED = { passRate: 0.9, trials: 20 };

/** Advice from the stored runs of the current agent. */
export async function healthFindings(store: Store, info: SuiteInfo): Promise<CheckFinding[]> {
  return findingsOf((await evidenceOf(store, info)).tasks, info);
}

export function findingsOf(tasks: TaskEvidence[], { taskFile, file }: SuiteInfo): CheckFinding[] {
  const ofTasks = tasks.flatMap((evidence) => {
    const advice = adviceOn(evidence);
    return advice ? { ...advice, task: evidence.task.id } : [];
  });
  return [...saturation(tasks), ...ofTasks].map((advice) => ({ ...advice, level: "advice", file: taskFile ?? file }));
}

export function isReady({ task, outcomes }: TaskEvidence): boolean {
  return task.kind === "capability" && passesLacking(outcomes) === 0;
}

type Advice = Pick<CheckFinding, "rule" | "message">;

function adviceOn(evidence: TaskEvidence): Advice | undefined {
  const { task, passed, failed, unconfirmed, outcomes } = evidence;
  const record = `It passed ${passed} of ${count(outcomes.length, "trial")}`;
  if (isReady(evidence)) {
    return { rule: "ready-to-promote", message: `${record}. Make it a regression task with \`trialgate promote\`.` };
  }
  // With some of its passes left out, the task would look worse than it is.
  if (unconfirmed > 0) return undefined;
  if (passed === 0 && failed >= NEVER_AFTER_TRIALS) {
    const otherwise = task.kind === "regression" ? ' If it is only too hard, give it kind: "capability".' : "";
    const message = `${record}. Read one with \`trialgate show\`: the task or its grader may be wrong.${otherwise}`;
    return { rule: "never-passes", message };
  }
  if (Math.min(passed, failed) >= Math.max(FLAKY.trials, FLAKY.share * (passed + failed))) {
    const message = `${record}. Compare a pass with a failure: either the agent is unsteady, or the task allows two readings.`;
    return { rule: "flaky", message };
  }
  return undefined;
}

function saturation(all: TaskEvidence[]): Advice[] {
  const tasks = all.filter(({ task }) => task.kind === "capability");
  const trials = sumOf(tasks, ({ outcomes }) => outcomes.length);
  if (trials < SATURATED.trials) return [];
  // A task that has not run yet may be the hard one.
  const passRate = meanOf(tasks, ({ passed, outcomes }) => passed / Math.max(1, outcomes.length));
  if (passRate < SATURATED.passRate) return [];
  const message = `The agent passes ${percent(passRate)} of the trials of ${count(tasks.length, "capability task")}, so they can hardly show progress. Add harder ones.`;
  return [{ rule: "saturated", message }];
}
