import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import Database from "libsql";
import { InfraError, run, suite, trialsOf } from "trialgate";
import { describe, expect, test, vi } from "vitest";
import { ratedEval } from "./rated.js";
import { shopEval, statuses } from "./shop.js";
import { project } from "./support.js";

/** While the file "stall" exists, the agent stops at task `stallAt`, and outages hit the tasks in `outages`. */
function stallingProject({ count, failing, stallAt, outages = [] }) {
  return project({
    stall: "",
    "shop.eval.ts": shopEval(`
      tasks: manyTasks(${count}),
      concurrency: 1,
      agent: async (context) => {
        const number = Number(context.input);
        if (existsSync("stall") && ${JSON.stringify(outages)}.includes(number)) throw new InfraError("down");
        if (existsSync("stall") && number === ${stallAt}) {
          await sleep(200);
          writeFileSync("stalled", "");
          await sleep(60_000);
        }
        if (!existsSync("stall")) appendFileSync("later.log", number + " ");
        return ${JSON.stringify(failing)}.includes(number) ? "Refunded." : goodAgent(context);
      }`),
  });
}

async function interrupt({ start, dir }, signal) {
  const { child, done } = start(["run"]);
  await vi.waitUntil(() => existsSync(join(dir, "stalled")), { timeout: 60_000 });
  child.kill(signal);
  const result = await done;
  rmSync(join(dir, "stall"));
  return result;
}

test("after kill -9, a resume runs the missing and the errored trials, and does not roll a failure again", async () => {
  const shop = stallingProject({ count: 10, failing: [2], outages: [5, 6], stallAt: 7 });
  await interrupt(shop, "SIGKILL");
  expect((await shop.json(["report", "latest"])).run).toMatchObject({
    verdict: "inconclusive",
    passed: 4,
    failed: 1,
    errored: 2,
  });

  const { code, run } = await shop.json(["run", "--resume"]);
  expect(shop.read("later.log")).toBe("5 6 7 8 9 ");
  expect([code, run.trials, run.passed, run.failed]).toEqual([0, 10, 9, 1]);
});

test("after Ctrl-C the run is inconclusive, and a resume ends as an unbroken run does", async () => {
  const shop = stallingProject({ count: 60, failing: [3, 20, 21, 59], stallAt: 12 });
  const stopped = await interrupt(shop, "SIGINT");
  expect(stopped.code).toBe(2);
  expect(stopped.stderr).toContain("--resume");

  const resumed = await shop.json(["run", "--resume", "shop.eval.ts"]);
  expect(shop.read("later.log").trim().split(" ")).toHaveLength(48);
  const resumedTrials = await shop.trials();
  const unbroken = await shop.json(["run"]);
  expect(resumed.run).toMatchObject({ trials: 60, failed: 4, verdict: unbroken.run.verdict });
  expect(statuses(resumedTrials)).toEqual(statuses(await shop.trials()));
});

test("a run is not resumed with another agent", async () => {
  const shop = stallingProject({ count: 3, failing: [], stallAt: 1 });
  await interrupt(shop, "SIGKILL");
  shop.write("shop.eval.ts", shop.read("shop.eval.ts").replace("Refunded.", "Done."));
  const { code, stderr } = await shop.cli(["run", "--resume"]);
  expect(code).toBe(3);
  expect(stderr).toContain("the agent has changed");
});

test("--resume does not pass off a finished run's verdict for a changed agent", async () => {
  const shop = project({ "shop.eval.ts": shopEval() });
  const first = await shop.json(["run"]);
  expect((await shop.json(["run", "--resume"])).run.id).toBe(first.run.id);
  shop.write("shop.eval.ts", shopEval(`agent: () => "Refunded."`));
  expect((await shop.json(["run", "--resume"])).run).toMatchObject({ passed: 0, failed: 3 });
});

test("wherever a seeded run is interrupted, resuming gives the trials of an unbroken one", async () => {
  const store = join(project().dir, "store");
  const noisy = suite("noisy", {
    agent: ({ trial }) => (trial.seed % 3 === 0 ? "no" : "yes"),
    tasks: ["a", "b", "c", "d"].map((id) => ({ id, input: id, expect: { says: "yes" } })),
    trials: 5,
  });
  const outcomes = async (result) => (await trialsOf(result)).map(({ task, index, status }) => [task, index, status]);

  await fc.assert(
    fc.asyncProperty(
      fc.nat(),
      fc.integer({ min: 1, max: 19 }),
      fc.integer({ min: 1, max: 6 }),
      async (seed, stopAt, concurrency) => {
        const controller = new AbortController();
        const onProgress = ({ done }) => done >= stopAt && controller.abort();
        const stopped = await run(noisy, { seed, store, concurrency, signal: controller.signal, onProgress });
        const resumed = await run(noisy, { store, resume: true });
        expect([stopped.trials, stopped.verdict, resumed.id]).toEqual([stopAt, "inconclusive", stopped.id]);
        expect(await outcomes(resumed)).toEqual(await outcomes(await run(noisy, { seed, store: ":memory:" })));
      },
    ),
    { seed: 1, numRuns: 15 },
  );
});

test("an outage that asks for a day's wait stops the run at once, and it can be resumed", async () => {
  const store = join(project().dir, "store");
  let isDown = true;
  let calls = 0;
  const limited = suite("limited", {
    agent: () => {
      calls += 1;
      if (isDown) throw new InfraError("429", { retryAfterMs: 86_400_000 });
      return "yes";
    },
    tasks: [{ id: "a", input: "", expect: { says: "yes" } }],
    trials: 50,
  });
  expect(await run(limited, { store, concurrency: 2 })).toMatchObject({ verdict: "inconclusive", errored: 2 });
  expect(calls).toBe(2);
  isDown = false;
  expect(await run(limited, { store, resume: true })).toMatchObject({ verdict: "pass", passed: 50 });
});

test("runs that start together on one new store lose no trial", async () => {
  const shop = project({ "shop.eval.ts": shopEval("tasks: manyTasks(300)") });
  const results = await Promise.all([1, 2, 3].map(() => shop.json(["run"])));
  for (const { run } of results) expect(await shop.trials(run.id)).toHaveLength(300);
});

test("a run waits for a write lock that is held for two seconds", async () => {
  const shop = project({ "shop.eval.ts": shopEval() });
  await shop.cli(["run"]);
  const other = new Database(join(shop.dir, ".trialgate/store.db"));
  other.exec("begin immediate");
  setTimeout(() => other.exec("commit"), 2000);
  const { run } = await shop.json(["run"]);
  expect(await shop.trials(run.id)).toHaveLength(3);
});

describe("an interrupted run", () => {
  async function capped(command) {
    const source = `const prompt = () => readFileSync(join("prompts", "system.md"), "utf8");
      import { readFileSync } from "node:fs";
      import { join } from "node:path";
      globalThis.settings = [prompt, process.env.AGENT_MODEL, process.env.PROXY];
      ${ratedEval()}`;
    const shop = project({ "rated.eval.js": source, "prompts/system.md": "Be kind." });
    await shop.cli(["baseline"]);
    expect((await shop.cli([command, "--max-spend", "0.1"])).code).toBe(2);
    return shop;
  }

  test.each(["run", "gate", "baseline"])("of %s is not resumed with another prompt or model", async (command) => {
    const shop = await capped(command);
    expect((await shop.cli([command, "--resume"], { AGENT_MODEL: "other" })).code).toBe(3);
    shop.write("prompts/system.md", "Be brief.");
    expect((await shop.cli([command, "--resume"])).stderr).toContain("the agent has changed");
  });

  test("goes on after another variable has changed, says so, and tops up no baseline", async () => {
    const shop = await capped("run");
    const { run } = await shop.json(["run", "--resume"], { PROXY: "mended" });
    expect([run.trials, run.notes.map(({ rule }) => rule)]).toEqual([60, ["no-baseline", "resumed"]]);
  });

  test("is not resumed against a baseline with another policy", async () => {
    const shop = await capped("gate");
    shop.write(
      "rated.baseline.json",
      shop.read("rated.baseline.json").replace('"policy": {}', '"policy": {"power":0.95}'),
    );
    expect((await shop.cli(["gate", "--resume"])).stderr).toContain("the baseline has been replaced");
  });
});

test("a finished run of one task is not taken up as the verdict on all", async () => {
  const shop = project({ "shop.eval.ts": shopEval() });
  await shop.cli(["run", "--task", "0"]);
  expect((await shop.json(["run", "--resume"])).run.tasks).toBe(3);
});

test.each(["SIGINT", "SIGKILL"])("after %s, the worlds that were open are torn down", async (signal) => {
  const { start, dir } = project({
    "box.eval.js": `import { rmSync, writeFileSync } from "node:fs";
      import { customEnvironment, suite } from "trialgate";
      const setup = ({ trial }) => (writeFileSync("box-" + trial.task, ""), "box-" + trial.task);
      export default suite("box", {
        environment: customEnvironment({ setup, snapshot: () => 1, teardown: (file) => rmSync(file), tools: {} }),
        agent: () => new Promise(() => {}),
        tasks: [{ id: "a", input: "", expect: { says: "x" } }],
        trials: 1,
      });`,
  });
  const { child, done } = start(["run"]);
  await vi.waitUntil(() => existsSync(join(dir, "box-a")), { timeout: 60_000 });
  child.kill(signal);
  await done;
  await vi.waitFor(() => expect(existsSync(join(dir, "box-a"))).toBe(false), { timeout: 60_000 });
});

test("stopping a run in the library stops its agents", async () => {
  const controller = new AbortController();
  let agentsSignal;
  const agent = ({ signal }) => {
    agentsSignal = signal;
    return new Promise(() => controller.abort());
  };
  const tasks = [{ id: "a", input: "", expect: { says: "x" } }];
  const result = await run(suite("s", { agent, tasks, trials: 1 }), { store: ":memory:", signal: controller.signal });
  expect([result.trials, result.verdict, agentsSignal.aborted]).toEqual([0, "inconclusive", true]);
});
