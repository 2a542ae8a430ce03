import { isDeepStrictEqual } from "node:util";
import { SetupError } from "../core/errors.js";
import { copyAsJson } from "../core/json.js";
import type { Run } from "../core/run.js";
import type { TrialSummary } from "../core/trial.js";
import { createSchedule } from "../gate/schedule.js";
import type { Store } from "../store/store.js";
import { agentLane, type Lane } from "./lane.js";
import type { RunSettings } from "./new-run.js";

/**
 * The stored run that `fresh` stands in for, ready to go on: the one with this id, or else the suite's latest of its kind.
 * Undefined if there is nothing to resume.
 */
export async function resumedLane(
  store: Store,
  fresh: Run,
  settings: RunSettings,
  id?: string,
): Promise<Lane | undefined> {
  const stored = await findResumable(store, fresh, id);
  if (!stored) return undefined;

  const trials = await store.summaries(stored.id);
  const isSameAgent = stored.fingerprints.agent === fresh.fingerprints.agent;
  const change = whatChanged(stored, fresh, settings);
  // A finished run's verdict must never stand in for that of a changed agent.
  if (isFinished(stored, trials) && id === undefined && (change || !isSameAgent)) return undefined;
  if (change) {
    throw new SetupError({
      file: fresh.file,
      message: `Run ${stored.id} cannot be resumed, because ${change} since it began.`,
      remedy: "Undo that change, or leave out --resume to start a new run.",
    });
  }
  const fingerprints = isSameAgent ? stored.fingerprints : { ...stored.fingerprints, agent: undefined };
  return agentLane({ ...stored, fingerprints, approved: stored.approved ?? fresh.approved }, trials);
}

async function findResumable(store: Store, fresh: Run, id: string | undefined): Promise<Run | undefined> {
  for await (const run of store.runs(fresh.suite)) {
    const isMeant = id === undefined ? run.onlyIndex === fresh.onlyIndex : run.id === id;
    if (isMeant && run.kind === fresh.kind) return run;
  }
  if (id === undefined) return undefined;
  throw new SetupError({
    file: fresh.file,
    message: `The store has no run ${id} made by \`${fresh.kind}\` for the suite "${fresh.suite}".`,
    remedy: "Give --resume without an id to resume the latest.",
  });
}

function isFinished(run: Run, trials: TrialSummary[]): boolean {
  const schedule = createSchedule(run, trials);
  return schedule.settled || schedule.next() === undefined;
}

function whatChanged(stored: Run, fresh: Run, settings: RunSettings): string | undefined {
  const differs = (read: (run: Run) => unknown): boolean =>
    !isDeepStrictEqual(copyAsJson(read(stored)), copyAsJson(read(fresh)));
  const storedIds = new Set(stored.tasks.map(({ id }) => id));
  const isNarrowed = stored.skippedTasks !== undefined && !settings.task && !settings.tag;

  if (differs(({ tasks }) => tasks.filter(({ id }) => !isNarrowed || storedIds.has(id))))
    return "its tasks have changed";
  if (differs(({ fingerprints: { agent: _, ...rest } }) => rest)) return "the eval file or the agent has changed";
  if (settings.trials !== undefined && differs((run) => run.trialsPerTask)) return "the number of trials has changed";
  if (settings.seed !== undefined && differs((run) => run.seed)) return "the seed has changed";
  return undefined;
}
