import type { Run } from "../core/run.js";
import type { SuiteInfo, TaskInfo } from "../core/suite-info.js";
import type { TrialSummary } from "../core/trial.js";
import { byAge, exclusionByHeader, setupOf } from "../gate/history.js";
import { fixedPart, trialsByTask } from "../gate/task-trials.js";
import type { Store } from "../store/store.js";

/** What the stored runs say of one task as it is now, done by the agent as it is now. */
export interface TaskEvidence {
  task: TaskInfo;
  passed: number;
  failed: number;
  /** Errors that may hide a failure, such as a grader that throws on a wrong outcome. Outages are left out. */
  unscored: number;
  /** Passes that rest on an uncalibrated judge. They count for nothing. */
  unconfirmed: number;
  /** The passed (true), failed and unscored trials, oldest first. */
  outcomes: boolean[];
}

export interface Evidence {
  tasks: TaskEvidence[];
  /** How many runs were read, and how many were not, by reason. */
  runs: number;
  leftOut: Record<string, number>;
}

export async function evidenceOf(store: Store, info: SuiteInfo): Promise<Evidence> {
  const leftOut: Record<string, number> = {};
  const runs: Pick<Run, "id" | "createdAt">[] = [];
  for await (const run of store.runs(info.suite)) {
    const reason = whyLeftOut(run, info);
    if (reason) leftOut[reason] = (leftOut[reason] ?? 0) + 1;
    else runs.push({ id: run.id, createdAt: run.createdAt });
  }

  const tasks = new Map<string, TaskEvidence>(
    info.tasks.map((task) => [task.id, { task, passed: 0, failed: 0, unscored: 0, unconfirmed: 0, outcomes: [] }]),
  );
  const drawn = new Set<string>();
  // All of them: if old failures dropped out, a lucky stretch would sooner or later clear the bar.
  for (const { id } of runs.sort(byAge)) {
    const run = (await store.findRun(id)) as Run;
    for (const { task, results } of fixedPart(run, trialsByTask(run, await store.summaries(id)))) {
      const evidence = tasks.get(task.id);
      if (evidence?.task.fingerprint !== task.fingerprint) continue;
      for (const trial of results) {
        const draw = `${run.seed}:${trial.index}:${task.id}`;
        if (trial.replayed || isOutage(trial) || drawn.has(draw)) continue;
        drawn.add(draw);
        add(evidence, trial);
      }
    }
  }
  return { tasks: [...tasks.values()], runs: runs.length, leftOut };
}

/** Unlike in trends, a gate that blocked counts: it ran this very agent, and leaving it out would hide failures. */
function whyLeftOut(run: Run, info: SuiteInfo): string | null {
  const [then, now] = [run.fingerprints, info.fingerprints];
  const isSameAgent = then.agent === now.agent && (now.agent !== undefined || then.code === now.code);
  const exclusion = exclusionByHeader(run);
  if (exclusion) return exclusion;
  if (run.seed === null || !isSameAgent) return "other-agent";
  return setupOf(run) === setupOf(info) && !hadIdleJudge(run, info) ? null : "not-comparable";
}

/** Whether a judge that now decides only advised in that run. */
function hadIdleJudge({ judges: then = [] }: Run, { judges: now = [] }: SuiteInfo): boolean {
  const deciding = new Set(now.filter(({ standing }) => standing !== "advisory").map(({ name }) => name));
  return then.some(({ name, standing }) => standing === "advisory" && deciding.has(name));
}

function isOutage({ status, interruption }: TrialSummary): boolean {
  return status === "errored" && interruption?.kind === "outage";
}

function add(evidence: TaskEvidence, { status, restsOnUncalibrated }: TrialSummary): void {
  if (status === "passed" && restsOnUncalibrated) {
    evidence.unconfirmed++;
    return;
  }
  evidence[status === "errored" || restsOnUncalibrated ? "unscored" : status]++;
  evidence.outcomes.push(status === "passed");
}
