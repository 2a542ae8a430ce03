import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { run, suite, trialsOf } from "trialgate";

/** Runs a suite in this process. `seen` has what graders got, and `trials` what was stored. */
export async function play(environment, agent, { task = {}, trials = 1, concurrency, seed, ...more } = {}) {
  const seen = [];
  const definition = {
    environment,
    agent: async (input) => {
      await agent(input.tools, input);
      return "Done.";
    },
    tasks: [{ id: "work", input: "Go.", ...task }],
    graders: { sees: (input) => seen.push(input) > 0 },
    trials,
    ...more,
  };
  const result = await run(suite("world", definition), { store: ":memory:", concurrency, seed });
  const stored = await trialsOf(result, {});
  return { ...seen[0], seen, result, trials: stored, trial: stored[0] };
}

export const idle = () => {};

/** What a call was refused with. */
export const refusalOf = (call) =>
  call.then(
    () => "not refused",
    (error) => error.message,
  );

/** Resolves for all callers once `count` have called. */
export function barrier(count) {
  const waiting = [];
  return () => new Promise((resolve) => waiting.push(resolve) >= count && waiting.map((go) => go()));
}

export async function until(condition) {
  while (!(await condition())) await sleep(20);
}

/** A process that has ended but was not yet collected by its parent does not count. */
export function isRunning(pid) {
  return new Promise((resolve) =>
    execFile("ps", ["-o", "stat=", "-p", String(pid)], (_error, state) => resolve(/^\s*[^Z\s]/.test(state))),
  );
}
