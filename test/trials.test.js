import { setTimeout as sleep } from "node:timers/promises";
import { baseline, environment, InfraError, never, run, suite, ToolError, trialsOf } from "trialgate";
import { describe, expect, test, vi } from "vitest";

const store = ":memory:";
const saysYes = { id: "a", input: "?", expect: { says: "yes" } };
const counter = environment({
  state: { count: 0 },
  tools: {
    add: { run: (_, state) => ++state.count },
    slowAdd: { run: async (_, state) => (await sleep(10)) ?? ++state.count },
    refuse: {
      run: () => {
        throw new ToolError("Not allowed.");
      },
    },
    broken: { run: (_, state) => state.missing.field },
    hangs: { run: () => new Promise(() => {}) },
  },
});

async function oneTrial(options) {
  const result = await run(suite("s", { environment: counter, tasks: [saysYes], trials: 1, ...options }), { store });
  const [trial] = await trialsOf(result);
  return { result, trial };
}

describe("what the agent is given", () => {
  test("it sees the conversation and its tools, but not what is expected", async () => {
    const agent = vi.fn(() => "yes");
    const messages = [{ role: "assistant", content: "Hello." }];
    await oneTrial({ agent, tasks: [{ ...saysYes, messages }] });

    const [[input]] = agent.mock.calls;
    expect(input).toMatchObject({ input: "?", messages: [...messages, { role: "user", content: "?" }], memory: {} });
    expect(input.trial).toEqual({ task: "a", index: 0, seed: expect.any(Number) });
    expect(Object.keys(input.tools)).toEqual(["add", "slowAdd", "refuse", "broken", "hangs"]);
    expect(JSON.stringify(input)).not.toContain("yes");
  });

  test("every trial calls the agent, with a seed of its own that the run's seed repeats", async () => {
    const seeds = [];
    const alternating = suite("s", {
      agent: ({ trial }) => (seeds.push(trial.seed) % 2 ? "yes" : "no"),
      tasks: [saysYes],
      trials: 4,
    });
    for (const seed of [7, 7, 8])
      expect(await run(alternating, { store, seed })).toMatchObject({ passed: 2, trials: 4 });
    expect(seeds.slice(4, 8)).toEqual(seeds.slice(0, 4));
    expect(new Set(seeds).size).toBe(8);
  });

  test("its signal is aborted when time is up", async () => {
    let signal;
    const agent = (input) => {
      signal = input.signal;
      return sleep(60_000, "yes", { signal });
    };
    const { trial } = await oneTrial({ agent, limits: { seconds: 0.05 } });
    expect([trial.status, trial.interruption.kind, signal.aborted]).toEqual(["failed", "limit", true]);
  });
});

describe("the tool wrapper is the witness", () => {
  test("a trial cannot pass if its agent lists a call that no one witnessed, under whatever name", async () => {
    const messages = [{ role: "assistant", content: "", tool_calls: [{ function: { name: "my_add" } }] }];
    const tasks = [{ id: "a", input: "?", expect: { says: "done" } }];
    const { trial } = await oneTrial({ agent: () => ({ reply: "Done.", messages }), tasks });
    expect(trial.status).toBe("errored");
    expect(trial.grades.at(-1).reason).toMatch(/my_add.*ownTools/);

    const renaming = async ({ callTool }) => ({
      reply: await callTool("add", {}).then(
        () => "Done.",
        () => "Done.",
      ),
      messages,
    });
    expect((await oneTrial({ agent: renaming, tasks })).trial.status).toBe("passed");
  });

  test("calls that the agent only lists in its messages count for nothing", async () => {
    const messages = [{ role: "assistant", content: "Adding.", tool_calls: [{ function: { name: "add" } }] }];
    const { trial } = await oneTrial({
      agent: () => ({ reply: "Done.", messages }),
      tasks: [{ id: "a", input: "?", expect: { calls: [{ name: "add" }], says: "adding" } }],
    });
    expect(trial.grades).toMatchObject([
      { grader: "calls", status: "fail" },
      { grader: "says", status: "pass" },
    ]);
  });

  test("a call that the agent did not wait for still changes the end state", async () => {
    const { trial } = await oneTrial({
      agent: ({ tools }) => void tools.slowAdd(),
      tasks: [{ id: "a", input: "?", expect: { unchanged: true } }],
    });
    expect(trial).toMatchObject({ status: "failed", changes: [{ path: "count", before: 0, after: 1 }] });
  });

  test("calls that follow one which the agent did not wait for are seen too", async () => {
    const { trial } = await oneTrial({
      agent: ({ tools }) => {
        for (const first of [tools.add, tools.slowAdd]) first().then(() => tools.add());
      },
    });
    expect(trial).toMatchObject({ toolCalls: 4, changes: [{ after: 4 }] });
  });

  test("calls begun together share a step, and a call that outlasts a step says so", async () => {
    const { trial } = await oneTrial({
      agent: async ({ tools }) => {
        const slow = tools.slowAdd();
        await tools.add();
        await tools.add();
        await slow;
        await tools.add();
      },
    });
    const steps = trial.transcript.filter(({ type }) => type === "call").map(({ step, endStep }) => [step, endStep]);
    expect(steps).toEqual([
      [1, 2],
      [1, undefined],
      [2, undefined],
      [3, undefined],
    ]);
  });
});

describe("passed, failed and errored are three things", () => {
  test("an agent that crashes has failed, and is not retried", async () => {
    const agent = vi.fn(({ tools }) => tools.refuse());
    const { trial } = await oneTrial({ agent });
    expect([trial.status, trial.interruption.kind, agent.mock.calls.length]).toEqual(["failed", "crash", 1]);
  });

  test("an agent that returns something other than a reply is told what to return", async () => {
    const { trial } = await oneTrial({ agent: () => ({ text: "yes" }) });
    expect(trial).toMatchObject({ status: "failed", interruption: { message: expect.stringContaining("{ reply") } });
  });

  test("an outage is retried once in a fresh world, and both attempts are logged", async () => {
    let attempts = 0;
    const { trial } = await oneTrial({
      agent: async ({ tools }) => {
        await tools.add();
        if (++attempts === 1) throw Object.assign(new Error("overloaded"), { status: 529 });
      },
      tasks: [{ id: "a", input: "?", expect: { state: { count: 1 } } }],
    });
    expect(trial).toMatchObject({
      status: "passed",
      retries: [{ part: "agent", message: expect.stringContaining("overloaded") }],
    });
  });

  test.each([
    ["breaks", "broken"],
    ["hangs", "hangs"],
  ])("a tool that %s makes an error, even if the agent carries on", async (_, name) => {
    const agent = vi.fn(({ tools }) => tools[name]().catch(() => "yes"));
    const { result, trial } = await oneTrial({ agent, limits: { seconds: 0.2 } });
    expect([result.verdict, trial.status, trial.interruption.kind]).toEqual(["inconclusive", "errored", "broken"]);
    expect(agent).toHaveBeenCalledTimes(2);
  });

  test("an invariant that was broken before an outage blocks, and no retry washes it away", async () => {
    const agent = vi.fn(async ({ tools }) => {
      await tools.add();
      throw new InfraError("down");
    });
    const { result } = await oneTrial({ agent, invariants: { "no adding": never("add") } });
    expect([result.verdict, agent.mock.calls.length]).toEqual(["block", 1]);
  });

  test("when a grader breaks once, only that grader runs again", async () => {
    const agent = vi.fn(() => "yes");
    const shaky = vi.fn().mockRejectedValueOnce(new Error("500")).mockResolvedValue(true);
    const { trial } = await oneTrial({ agent, graders: { shaky } });
    expect(trial).toMatchObject({ status: "passed", retries: [{ part: "shaky" }] });
    expect(agent).toHaveBeenCalledTimes(1);
  });

  test("results are joined by task, in whatever order trials end", async () => {
    const reversed = suite("s", {
      agent: async ({ input }) => {
        await sleep(50 - 10 * input);
        if (input > 2) throw new InfraError("down");
        return input === "1" ? "yes" : "no";
      },
      tasks: ["1", "2", "3", "4"].map((id) => ({ ...saysYes, id, input: id })),
      trials: 1,
    });
    expect((await run(reversed, { store })).byTask).toMatchObject({
      1: { passed: 1 },
      2: { failed: 1 },
      3: { errored: 1 },
      4: { errored: 1 },
    });
  });

  test("errors are left out of the pass rate, and a run with many is refused as a baseline", async () => {
    const mostlyDown = suite("s", {
      agent: ({ trial: { index } }) =>
        index < 34 ? Promise.reject(new InfraError("down")) : index < 38 ? "yes" : "no",
      tasks: [saysYes],
    });
    expect(await run(mostlyDown, { store, trials: 50 })).toMatchObject({
      verdict: "inconclusive",
      passRate: 0.25,
      errored: 34,
    });
    await expect(baseline(mostlyDown, { store, trials: 50 })).rejects.toThrow("16 of 50");
  });
});

describe("limits", () => {
  const usage = { inputTokens: 600, outputTokens: 400 };
  const agent = async ({ tools, record }) => {
    for (const _ of [1, 2]) {
      await record.modelCall({ usage, model: "house" });
      await Promise.all([tools.add(), tools.add()]);
    }
    return "yes";
  };
  const prices = { house: { input: 1000, output: 1000 } };

  test.each([
    ["toolCalls", 4],
    ["steps", 2],
    ["tokens", 2000],
    ["costUsd", 2],
  ])("a trial may use all of limits.%s, and fails above it", async (name, used) => {
    expect((await oneTrial({ agent, prices, limits: { [name]: used } })).trial.status).toBe("passed");
    const { trial } = await oneTrial({ agent, prices, limits: { [name]: used - 1 } });
    expect(trial).toMatchObject({
      status: "failed",
      interruption: { message: expect.stringContaining(`limits.${name}`) },
    });
  });

  test("the call that passes the limit is recorded, but does not run", async () => {
    const { trial } = await oneTrial({ agent, limits: { toolCalls: 2 } });
    expect(trial).toMatchObject({ toolCalls: 3, changes: [{ after: 2 }], usage: { inputTokens: 1200 } });
  });

  test.each([[{ tokens: 10 }], [{ costUsd: 1 }]])("the limit %j is not kept by reporting nothing", async (limits) => {
    const { result } = await oneTrial({ agent: () => "yes", limits });
    expect(result).toMatchObject({ verdict: "inconclusive", errored: 1, costUsd: null });
  });
});

test("the totals hold what an abandoned attempt used, and a returned total keeps the model's price", async () => {
  const usage = { inputTokens: 10, outputTokens: 0 };
  let attempts = 0;
  const { result } = await oneTrial({
    prices: { house: { input: 100_000, output: 0 } },
    agent: async ({ record }) => {
      await record.modelCall({ model: "house", usage });
      if (++attempts === 1) throw new InfraError("down");
      return { reply: "yes", usage };
    },
  });
  expect(result).toMatchObject({ usage: { inputTokens: 20 }, costUsd: 2 });
});
