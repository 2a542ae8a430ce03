import { addTo } from "../../core/groups.js";
import type { SuiteInfo } from "../../core/suite-info.js";
import type { Store } from "../../store/store.js";
import type { Passing } from "./reference.js";
import type { Rehearsal } from "./rehearsal.js";

const LATEST_RUNS = 20;

/** Finds a stored trial of the unchanged task that still passes when it is played again. */
export async function storedTrials(
  store: Store,
  info: SuiteInfo,
): Promise<(rehearsal: Rehearsal) => Promise<Passing | undefined>> {
  const fingerprints = new Map(info.tasks.map(({ id, fingerprint }) => [id, fingerprint]));
  const runsOfTask = new Map<string, string[]>();
  for (const runId of (await store.runIds(info.suite)).slice(0, LATEST_RUNS)) {
    for (const { id, fingerprint } of (await store.findRun(runId))?.tasks ?? []) {
      if (fingerprints.get(id) === fingerprint) addTo(runsOfTask, id, runId);
    }
  }

  return async (rehearsal) => {
    const { id } = rehearsal.prepared.task;
    const script = rehearsal.runsCalls ? await store.findPassingTrial(runsOfTask.get(id) ?? [], id) : undefined;
    if (!script) return undefined;
    const played = await rehearsal.play(script);
    const { status, grades, uses } = await rehearsal.grade(played);
    const isScored = grades.every(({ grader, score }) => score !== null || uses.get(grader)?.model);
    return status !== "failed" && isScored && !played.attempt.interruption
      ? { script, played, unmet: new Set() }
      : undefined;
  };
}
