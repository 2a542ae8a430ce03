import { messageOf } from "../core/errors.js";
import type { Json } from "../core/json.js";
import { withDeadline } from "../core/promises.js";
import type { Retry } from "../core/trial.js";
import type { World, WorldRequest } from "../environments/environment.js";
import { worldInTime } from "../environments/world-in-time.js";
import type { PreparedSuite } from "../suites/prepared.js";
import { type Attempt, emptyAttempt, interruptionFrom } from "./attempt.js";
import type { Watcher } from "./watcher.js";

export interface Played {
  attempt: Attempt;
  /** Missing if the world could not be set up. */
  states?: { before: Json; after: Json };
  /** Steps of the environment that broke and were tried again. */
  retries: Retry[];
  /** The environment broke twice. The agent is not run again for that. */
  isWorldBroken: boolean;
}

/** Opens a fresh world, lets `act` work in it, takes its end state and closes it. */
export function inWorld(...args: Parameters<typeof inFreshWorld>): Promise<Played> {
  const room = args[0].fixture.reserve?.();
  if (!room) return inFreshWorld(...args);
  return room.then(
    (leave) => inFreshWorld(...args).finally(leave),
    (error) => {
      const attempt = emptyAttempt(interruptionFrom(error, "broken", "The environment's setup broke"));
      return { attempt, retries: [], isWorldBroken: true };
    },
  );
}

async function inFreshWorld(
  { fixture, outline }: PreparedSuite,
  request: WorldRequest,
  watcher: Watcher,
  act: (world: World) => Promise<Attempt>,
): Promise<Played> {
  const retries: Retry[] = [];
  let failure: Attempt["interruption"];

  async function step<T>(
    name: string,
    work: () => T | Promise<T>,
    inTime = withDeadline<T>,
    isRetry = false,
  ): Promise<T | undefined> {
    try {
      const result = work();
      return result instanceof Promise ? await inTime(result, outline.timeouts.harnessMs) : result;
    } catch (error) {
      if (isRetry) failure ??= interruptionFrom(error, "broken", `The environment's ${name} broke`);
      else retries.push({ part: name, message: messageOf(error) });
      return isRetry ? undefined : step(name, work, inTime, true);
    }
  }

  const world = await step("setup", () => fixture.open(request), worldInTime);
  if (!world) return { attempt: emptyAttempt(failure as NonNullable<typeof failure>), retries, isWorldBroken: true };

  let attempt: Attempt;
  let after: Json | undefined;
  try {
    attempt = await act(world);
    watcher.harnessWorks();
    after = await step("snapshot", () => world.snapshot());
  } finally {
    if (world.close) await step("teardown", () => world.close?.());
  }
  attempt.interruption ??= failure;
  const states = { before: world.start, after: after === undefined ? world.start : after };
  return { attempt, states, retries, isWorldBroken: failure !== undefined };
}
