import { setTimeout as sleep } from "node:timers/promises";
import type { Json } from "../core/json.js";
import type { Interruption, Retry, Trial, TrialKey } from "../core/trial.js";
import type { World } from "../environments/environment.js";
import { keepSecretsOf } from "../privacy/secrets.js";
import type { PreparedSuite } from "../suites/prepared.js";
import { AgentTurn } from "./agent-turn.js";
import { type Attempt, trialOf } from "./attempt.js";
import { gradeAttempt } from "./grade-attempt.js";
import { inWorld } from "./in-world.js";
import { replay } from "./replay.js";
import { MAX_WAIT_MS, retryOf } from "./retry.js";
import { UNWATCHED, type Watcher } from "./watcher.js";

export interface TrialRequest extends TrialKey {
  seed: number | null;
  variant?: string;
  /** Played in place of the agent. */
  recording?: Attempt;
  /** Earlier attempts at this trial that ended in an error. */
  retries?: Retry[];
}

/** One trial, from a fresh world to its grades. The library and the CLI's workers both call this. */
export async function runTrial(
  suite: PreparedSuite,
  { task, index, seed, variant, recording, retries: earlier = [] }: TrialRequest,
  watcher: Watcher = UNWATCHED,
): Promise<Trial> {
  const prepared = suite.tasks.get(task);
  if (!prepared) throw new Error(`The suite has no task "${task}". Does it make other tasks each time it is loaded?`);

  const trial = { task, index, seed: seed ?? 0 };
  const request = { changes: prepared.task.state as Json | undefined, trial };
  const act = (world: World): Promise<Attempt> =>
    recording
      ? replay(recording, prepared.tools, world, trial, suite.limits)
      : new AgentTurn(suite, prepared, world, trial, watcher).run(suite.agentNamed(variant));

  const retries = [...earlier];
  for (let mayRetry = recording === undefined; ; mayRetry = false) {
    const played = await inWorld(suite, request, watcher, act);
    const grading = await gradeAttempt(suite, prepared, request, played);
    retries.push(...played.retries, ...(grading.retries ?? []));
    const graded = trialOf({ task, index, seed }, played.attempt, grading, retries);

    const isWorthRetrying = mayRetry && graded.status === "errored" && !played.isWorldBroken;
    const waitMs = isWorthRetrying ? waitBeforeRetry(graded.interruption) : undefined;
    if (waitMs === undefined) return withSecretsKnown(graded);

    retries.push(retryOf(graded));
    await sleep(waitMs);
  }
}

/** Undefined when running the agent again would not help: a grader broke, or the wait is too long. */
function waitBeforeRetry(interruption: Interruption | undefined): number | undefined {
  const waitMs = interruption?.retryAfterMs ?? 0;
  return interruption && waitMs <= MAX_WAIT_MS ? waitMs : undefined;
}

const RESCAN_MS = 5;
let scannedAt = Number.NEGATIVE_INFINITY;

/** The agent may have loaded a .env file. Reading all variables takes longer than a quick trial, so those share a look. */
function withSecretsKnown(trial: Trial): Trial {
  if (trial.status !== "passed" || performance.now() - scannedAt > RESCAN_MS) {
    keepSecretsOf(process.env);
    scannedAt = performance.now();
  }
  return trial;
}
