import { setTimeout as sleep } from "node:timers/promises";
import { MAX_WAIT_MS } from "../core/errors.js";
import type { Json } from "../core/json.js";
import type { Interruption, Retry, Trial, TrialKey } from "../core/trial.js";
import type { World } from "../environments/environment.js";
import { keepSecretsOf } from "../privacy/secrets.js";
import { AgentTurn } from "./agent-turn.js";
import { type Attempt, trialOf } from "./attempt.js";
import { gradeAttempt } from "./grade-attempt.js";
import type { Host } from "./host.js";
import { inWorld } from "./in-world.js";
import { replay } from "./replay.js";
import { retryOf } from "./retry.js";
import type { Watcher } from "./watcher.js";

export interface TrialRequest extends TrialKey {
  seed: number | null;
  variant?: string;
  /** Played in place of the agent. */
  recording?: Attempt;
  /** Earlier attempts at this trial that ended in an error. */
  retries?: Retry[];
}

/** One trial, from a fresh world to its grades. */
export async function runTrial(
  host: Host,
  { task, index, seed, variant, recording, retries: earlier = [] }: TrialRequest,
  watcher: Watcher,
): Promise<Trial> {
  const { suite } = host;
  const prepared = suite.tasks.get(task);
  if (!prepared) throw new Error(`The suite has no task "${task}". Does it make other tasks each time it is loaded?`);

  const trial = { task, index, seed: seed ?? 0 };
  const request = { changes: prepared.task.state as Json | undefined, trial };
  const act = async (world: World): Promise<Attempt> => {
    if (host.isClosing) throw new Error("The run was stopped.");
    if (recording) return replay(recording, prepared.tools, world, trial, suite.limits);
    const turn = new AgentTurn(suite, prepared, world, trial, watcher);
    host.turns.add(turn);
    try {
      return await turn.run(suite.agentNamed(variant));
    } finally {
      host.turns.delete(turn);
    }
  };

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
    // In steps, so that a run which is stopped need not sit out the wait.
    for (let leftMs = waitMs; leftMs > 0 && !host.isClosing; leftMs -= 100) await sleep(Math.min(leftMs, 100));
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
