import { baseline, gate, InfraError, suite } from "trialgate";
import { baselineOf } from "../src/gate/baseline.js";
import { resultOf } from "../src/gate/result.js";
import { createSchedule } from "../src/gate/schedule.js";

export const IN_MEMORY = { store: ":memory:", seed: 1 };

export const rules = ({ findings }) => findings.map(({ rule }) => rule);
export const noted = ({ notes }) => notes.map(({ rule }) => rule);

/** Tasks `t0`, `t1`, …, each with what `more` gives for its number. */
export function numberedTasks(count, more = () => ({})) {
  return Array.from({ length: count }, (_, at) => ({
    id: `t${at}`,
    input: "Go.",
    expect: { says: "done" },
    ...more(at),
  }));
}

/** `script(task's number, trial's index)` gives true, false, "outage", or a whole reply. */
export function scripted(tasks, script, options = {}) {
  const agent = ({ trial }) => {
    const outcome = script(Number(trial.task.slice(1)), trial.index);
    if (outcome === "outage") throw new InfraError("The provider is down.", { retryAfterMs: 0 });
    return typeof outcome === "boolean" ? (outcome ? "done" : "stuck") : outcome;
  };
  return suite("scripted", { tasks: typeof tasks === "number" ? numberedTasks(tasks) : tasks, agent, ...options });
}

/** Freezes one suite and gates another against it, through the library. */
export async function gateAgainst(before, after, { baselineTrials, ...options } = {}) {
  const frozen = await baseline(before, { ...IN_MEMORY, trials: baselineTrials });
  return gate(after, { ...IN_MEMORY, seed: 2, baseline: frozen, ...options });
}

// The rest drives the pure code directly, where a test must choose the order in which trials end.

export function header(tasks, more = {}) {
  const list = typeof tasks === "number" ? numberedTasks(tasks) : tasks;
  return {
    id: "run-1",
    suite: "scripted",
    kind: "run",
    createdAt: "2027-01-01T00:00:00.000Z",
    seed: 1,
    trialsPerTask: 10,
    mustPassTrials: 3,
    policy: {},
    fingerprints: { fixture: "a", graders: {}, invariants: {} },
    tasks: list.map(({ id, fingerprint = "a", kind = "regression", mustPass = false, tags = [] }) => ({
      id,
      fingerprint,
      kind,
      mustPass,
      tags,
    })),
    ...more,
  };
}

/** The script gives true, false, "outage", or fields of the trial. */
export function trialFrom(script, { task, index }) {
  const outcome = script(Number(task.slice(1)), index);
  const status = outcome === "outage" ? "errored" : outcome ? "passed" : "failed";
  const unknown = { usage: null, costUsd: null, latencyMs: null };
  return { task, index, status, grades: [], toolCalls: 0, ...unknown, ...(typeof outcome === "object" && outcome) };
}

/** Plays a run as the runner does. `pick` chooses which of the trials in flight ends next. */
export function play(run, script, { inFlight = 1, pick = () => 0, stored = [], stopAfter = Infinity } = {}) {
  const schedule = createSchedule(run, stored);
  const [ended, running] = [[], []];
  while (ended.length < stopAfter) {
    while (!schedule.settled && running.length < inFlight) {
      const key = schedule.next();
      if (!key) break;
      running.push(trialFrom(script, key));
    }
    if (running.length === 0) break;
    ended.push(...running.splice(pick(running), 1));
    schedule.record(ended.at(-1));
  }
  const trials = [...new Map([...stored, ...ended].map((trial) => [`${trial.task}/${trial.index}`, trial])).values()];
  return { ended, trials, schedule, result: resultOf(run, trials) };
}

export function frozen(run, script) {
  return baselineOf(run, play(run, script).trials);
}

/** A number in [0, 1) that depends on nothing but its arguments. */
export function chance(...parts) {
  let hash = 0;
  for (const part of [...parts, 0]) {
    hash = Math.imul(hash ^ (hash >>> 16) ^ (part + 0x9e3779b9), 0x85ebca6b);
    hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  }
  return (hash >>> 0) / 2 ** 32;
}
