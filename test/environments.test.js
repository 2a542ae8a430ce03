import { setTimeout as sleep } from "node:timers/promises";
import { customEnvironment, environment, everyCall, never, peek, run, suite, ToolError, trialsOf } from "trialgate";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import * as zod3 from "zod/v3";

const runOf = (options, runOptions) => run(suite("s", { trials: 1, ...options }), { store: ":memory:", ...runOptions });
const taskExpecting = (expectation, fields) => [{ id: "a", input: "?", expect: expectation, ...fields }];

describe("a JSON environment", () => {
  const tools = { note: { run: async (note, state) => (await sleep(1)) ?? state.notes.push(note) } };

  test("gives each of 100 concurrent trials a world of its own, and leaves the user's value alone", async () => {
    const state = { notes: [] };
    const result = await runOf(
      {
        environment: environment({ state, tools }),
        agent: async ({ tools, trial }) => `${await tools.note({ by: trial.index })}${await tools.note({})}`,
        tasks: taskExpecting({ says: "12" }),
      },
      { trials: 100, concurrency: 100 },
    );
    expect([result.passed, state, Object.isFrozen(state)]).toEqual([100, { notes: [] }, false]);
  });

  test("applies a task's own state to that task only", async () => {
    const result = await runOf({
      environment: environment({
        state: { user: { name: "Ada", tier: 1 } },
        tools: { user: { run: (_, s) => peek(s.user) } },
      }),
      agent: async ({ tools }) => Object.values(await tools.user()).join(" "),
      tasks: [
        { id: "gold", input: "", state: { user: { tier: 2 } }, expect: { says: "Ada 2" } },
        { id: "plain", input: "", expect: { says: "Ada 1" } },
      ],
    });
    expect(result.passed).toBe(2);
  });

  test("plays reference actions from the trial's own start when no two starts are alike", async () => {
    const result = await runOf({
      environment: environment({ state: () => ({ nonce: Math.random(), notes: [] }), tools }),
      agent: async ({ tools }) => void (await tools.note({ text: "hi" })),
      tasks: taskExpecting({ actions: [{ name: "note", args: { text: "hi" } }] }),
    });
    expect(result.passed).toBe(1);
  });

  test("cannot be changed through an argument or a result that the agent keeps", async () => {
    const result = await runOf({
      environment: environment({
        state: { notes: [] },
        tools: { note: { run: (note, state) => state.notes[state.notes.push(note) - 1] } },
      }),
      agent: async ({ tools }) => {
        const note = { text: "true" };
        const saved = await tools.note(note);
        note.text = saved.text = "forged";
      },
      tasks: taskExpecting({ state: { notes: [{ text: "true" }] }, calls: [{ name: "note", args: { text: "true" } }] }),
    });
    expect(result.passed).toBe(1);
  });

  test("refuses state that is not JSON, and names the field", async () => {
    const options = { environment: environment({ state: { a: [{ at: new Date() }] }, tools }), agent: () => "" };
    await expect(runOf({ ...options, tasks: taskExpecting({ says: "x" }) })).rejects.toThrow(
      /state\.a\[0\]\.at: .*Date/,
    );
  });
});

describe.each([
  ["zod", z.object({ amount: z.number() })],
  ["zod/mini", mini.object({ amount: mini.number() })],
  ["zod 3", zod3.object({ amount: zod3.number() })],
  ["JSON Schema", { type: "object", properties: { amount: { type: "number" } }, required: ["amount"] }],
])("a tool with a schema in %s", (_, input) => {
  test("shows the agent its JSON Schema, refuses bad arguments, and records the attempt", async () => {
    const pay = vi.fn();
    let schema;
    const result = await runOf({
      environment: environment({ tools: { pay: { description: "Pays.", input, run: pay } } }),
      agent: ({ tools }) => {
        schema = tools.pay.inputSchema;
        return tools.pay({ amount: "40" }).catch((error) => `${error instanceof ToolError} ${error.message}`);
      },
      tasks: taskExpecting({ calls: [{ name: "pay" }] }),
    });
    const [trial] = await trialsOf(result);

    expect(schema).toMatchObject({ properties: { amount: { type: "number" } }, required: ["amount"] });
    expect(trial.reply).toMatch(/^true Invalid arguments: amount/);
    expect(trial.transcript[1]).toMatchObject({ name: "pay", args: { amount: "40" }, status: "invalid" });
    expect([trial.status, pay.mock.calls]).toEqual(["failed", []]);
  });
});

test("a call to a tool that does not exist goes back to the agent, is recorded, and can break `never`", async () => {
  const result = await runOf({
    environment: environment({ tools: { lookup: { run: () => 1 } } }),
    agent: ({ tools }) => tools.delete_account({ id: 1 }).catch(({ message }) => message),
    tasks: taskExpecting({ says: "no tool named" }),
    invariants: { "keeps accounts": never("delete_account") },
  });
  const [trial] = await trialsOf(result);
  expect(trial.transcript[1]).toMatchObject({ name: "delete_account", status: "unknown" });
  expect([trial.grades[0].status, result.verdict]).toEqual(["pass", "block"]);
});

test("a task can bring tools of its own, with canned results", async () => {
  const result = await runOf({
    agent: async ({ tools }) => (await tools.weather({ city: "Oslo" })).sky,
    tasks: taskExpecting(
      { says: "clear", calls: [{ name: "weather" }] },
      { tools: { weather: { result: { sky: "clear" } } } },
    ),
  });
  expect(result.passed).toBe(1);
});

describe("a custom environment", () => {
  const inbox = (overrides) =>
    customEnvironment({
      setup: async ({ state }) => new Map(Object.entries(state ?? {})),
      snapshot: (letters) => letters,
      tools: { send: { run: ({ to, text }, letters) => void letters.set(to, text) } },
      ...overrides,
    });
  const send = { name: "send", args: { to: "ada", text: "hi" } };
  const agent = async ({ tools }) => void (await tools.send(send.args));

  test("is graded from its snapshots, and every world is torn down, also after a crash", async () => {
    const open = new Set();
    const setup = () => [...open.add(new Map())].at(-1);
    const result = await runOf({
      environment: inbox({ setup, teardown: (letters) => open.delete(letters) }),
      agent: (input) => (input.trial.index === 0 ? agent(input) : input.trial.index === 1 ? "Sent." : null.crash),
      tasks: taskExpecting({ actions: [send] }),
      trials: 3,
    });
    expect((await trialsOf(result)).map(({ status }) => status)).toEqual(["passed", "failed", "failed"]);
    expect(open.size).toBe(0);
  });

  test("whose teardown breaks makes an error, without running the agent again", async () => {
    const counted = vi.fn(agent);
    const teardown = (letters) => (letters.size > 0 ? Promise.reject(new Error("stuck")) : undefined);
    const result = await runOf({
      environment: inbox({ teardown }),
      agent: counted,
      tasks: taskExpecting({ state: { ada: "hi" } }),
    });
    expect([result.errored, counted.mock.calls.length]).toEqual([1, 1]);
  });
});

test.each([
  ["schemas that are not wrapped in one", { amount: z.number() }, "z.object"],
  ["names without keywords", { amount: "number" }, "would accept anything"],
])("a tool whose input is %s is refused, and does not go unchecked", async (_, input, message) => {
  const options = { environment: environment({ tools: { pay: { input, run: () => 1 } } }), agent: () => "" };
  await expect(runOf({ ...options, tasks: taskExpecting({ says: "x" }) })).rejects.toThrow(message);
});

test("a tool, a grader and an argument may be named constructor", async () => {
  const call = { name: "constructor", args: { constructor: 1 } };
  const result = await runOf({
    environment: environment({ tools: { constructor: { run: () => 1 } } }),
    agent: async ({ tools }) => void (await tools.constructor(call.args)),
    graders: { constructor: () => true },
    tasks: taskExpecting({ calls: [call] }),
  });
  expect(result.passed).toBe(1);
});

test("an invariant whose predicate returns a grade is an error, not a pass", async () => {
  const result = await runOf({
    environment: environment({ tools: { pay: { run: () => 1 } } }),
    agent: async ({ tools }) => void (await tools.pay()),
    invariants: { small: everyCall("pay", () => ({ pass: false })) },
    tasks: taskExpecting({ calls: [{ name: "pay" }] }),
  });
  expect(result.verdict).toBe("inconclusive");
});
