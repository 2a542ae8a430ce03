import { run } from "trialgate";
import { expect, test } from "vitest";
import { header, IN_MEMORY, numberedTasks, play, scripted } from "./gate-support.js";

const near = (values) => values.map((value) => expect.closeTo(value, 9));

test("3 passes in 5 give pass^2 = 0.3 and pass@2 = 0.9, and nothing beyond k = 5", async () => {
  const result = await run(
    scripted(1, (_, index) => index < 3),
    { ...IN_MEMORY, trials: 5 },
  );
  expect(result.passHatK).toEqual(near([0.6, 0.3, 0.1, 0, 0]));
  expect(result.passAtK).toEqual(near([0.6, 0.9, 1, 1, 1]));
  expect(result.flaky).toEqual(["t0"]);
});

test("intervals keep their width at 100% and at 0%", async () => {
  const interval = async (passes) =>
    (
      await run(
        scripted(20, () => passes),
        { ...IN_MEMORY, trials: 3 },
      )
    ).passRateInterval;
  expect(await interval(true)).toEqual([expect.closeTo(0.839, 3), 1]);
  expect(await interval(false)).toEqual([0, expect.closeTo(0.161, 3)]);
});

test("figures are given by tag, whatever its name", async () => {
  const tasks = numberedTasks(4, (at) => ({ tags: at < 2 ? ["__proto__", "all"] : ["all"] }));
  const { byTag } = await run(
    scripted(tasks, (task) => task > 0),
    { ...IN_MEMORY, trials: 2 },
  );
  expect(Object.entries(byTag).map(([tag, { tasks, passRate }]) => [tag, tasks, passRate])).toEqual([
    ["__proto__", 2, 0.5],
    ["all", 4, 0.75],
  ]);
});

test("errored trials are counted, but are in no rate", () => {
  const { result } = play(header(50, { trialsPerTask: 1 }), (task) => (task < 34 ? "outage" : task < 38));
  expect(result).toMatchObject({ trials: 50, passed: 4, failed: 12, errored: 34, passRate: 0.25, passHatK: [0.25] });
});

test("every task weighs the same, however many of its trials were scored", () => {
  const script = (task, index) =>
    task === 0 && index > 0
      ? "outage"
      : { status: task === 0 ? "passed" : "failed", trajectory: { toolSelection: 1 - task, argumentAccuracy: null } };
  expect(play(header(2), script).result).toMatchObject({ passRate: 0.5, toolSelection: 0.5, argumentAccuracy: null });
});

test("one unknown cost makes the total unknown, and retries count as spend", () => {
  const usage = { inputTokens: 10, outputTokens: 1 };
  const known = { costUsd: 1, usage, retries: [{ part: "agent", message: "503", costUsd: 0.5 }] };
  const totals = (script) => play(header(2, { trialsPerTask: 1 }), script).result;
  expect(totals(() => known)).toMatchObject({ costUsd: 3, usage: { inputTokens: 20, outputTokens: 2 } });
  expect(totals((task) => task === 0 || known)).toMatchObject({
    costUsd: null,
    knownCostUsd: 1.5,
    trialsWithoutCost: 1,
    usage: { inputTokens: null },
  });
});

test("latency has its mean, median and 95th percentile", () => {
  const { latencyMs } = play(header(101, { trialsPerTask: 1 }), (task) => ({ latencyMs: 100 - task })).result;
  expect(latencyMs).toEqual({ mean: 50, p50: 50, p95: 95 });
});
