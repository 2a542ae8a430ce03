import { customEnvironment } from "trialgate";
import { expect, onTestFinished, test, vi } from "vitest";
import { idle, play } from "./worlds-support.js";

test("a world whose set-up ends after its time is up is torn down", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  const closed = [];
  let count = 0;
  let arrive;
  const environment = customEnvironment({
    setup: () => {
      const id = ++count;
      if (id !== 2) return { id };
      setImmediate(() => vi.advanceTimersByTime(600_000));
      return new Promise((resolve) => {
        arrive = () => resolve({ id });
      });
    },
    snapshot: () => ({}),
    teardown: ({ id }) => closed.push(id),
    tools: {},
  });
  const { trial } = await play(environment, idle);
  expect([trial.status, closed]).toEqual(["passed", [1, 3]]);
  arrive();
  await vi.waitFor(() => expect(closed).toEqual([1, 3, 2]));
});
