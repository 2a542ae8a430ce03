import { own } from "../core/json.js";
import type { Finding, RunResult } from "../core/result.js";
import type { Run } from "../core/run.js";
import { type TrialSummary, trialId } from "../core/trial.js";

/**
 * Why a task deserves the reader's time, most urgent first. `finding`: the verdict names it. `broke`: it fell against
 * the baseline. `known`: the baseline fails it too. `errored`: no trial failed, but one was not scored.
 */
const CONCERNS = ["finding", "broke", "failed", "known", "errored"] as const;
type Concern = (typeof CONCERNS)[number];

export interface TroubledTask {
  concern: Concern;
  /** The trial that shows the trouble best. */
  trial: TrialSummary;
}

/** Every task with a trial that did not pass, most urgent first. */
export function troubledTasks(run: Run, result: RunResult, trials: TrialSummary[]): TroubledTask[] {
  const findings = findingsAndAlerts(result);
  const named = [...findings.map(({ task }) => task), ...(result.comparison?.broke ?? []).map(({ task }) => task)];
  const places = new Map<string | undefined, number>();
  for (const [place, task] of named.entries()) if (!places.has(task)) places.set(task, place);
  const changed = new Set(result.comparison?.changedTasks);

  function concernOf({ task, status }: TrialSummary): Concern {
    const place = places.get(task);
    if (place !== undefined) return place < findings.length ? "finding" : "broke";
    if (status === "errored") return "errored";
    const before = changed.has(task) ? undefined : own(run.baseline?.tasks, task);
    return before && before.passed < before.trials ? "known" : "failed";
  }

  const order = new Map(run.tasks.map(({ id }, place) => [id, place]));
  const placeOf = ({ trial }: TroubledTask): number => places.get(trial.task) ?? order.get(trial.task) ?? 0;
  return tellingTrials(result, trials)
    .map((trial) => ({ concern: concernOf(trial), trial }))
    .sort((a, b) => CONCERNS.indexOf(a.concern) - CONCERNS.indexOf(b.concern) || placeOf(a) - placeOf(b));
}

/** Under a passing verdict, a failure that the baseline has too is not news. */
export function isNews({ concern }: TroubledTask, result: RunResult): boolean {
  return concern !== "known" || findingsAndAlerts(result).length > 0;
}

/** Empty for a plain pass. An alert deserves the same evidence as the block that it stands for. */
export function findingsAndAlerts({ findings, alerts = [] }: RunResult): Finding[] {
  return [...alerts, ...findings];
}

/** For each task, the trial that a finding names, or else its first failure, or else its first error. */
function tellingTrials(result: RunResult, trials: TrialSummary[]): TrialSummary[] {
  const named = new Map<string, number>();
  for (const { task, index, verdict } of findingsAndAlerts(result).toReversed()) {
    if (task !== undefined && index !== undefined) named.set(trialId({ task, index }), verdict === "block" ? 0 : 1);
  }
  const rank = (trial: TrialSummary): number =>
    named.get(trialId(trial)) ?? (trial.status !== "failed" ? 4 : trial.restsOnUncalibrated ? 3 : 2);
  const best = new Map<string, TrialSummary>();
  for (const trial of trials) {
    if (trial.status === "passed") continue;
    const rival = best.get(trial.task);
    if (!rival || (rank(trial) - rank(rival) || trial.index - rival.index) < 0) best.set(trial.task, trial);
  }
  return [...best.values()];
}
