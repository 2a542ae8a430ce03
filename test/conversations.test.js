import { setTimeout as sleep } from "node:timers/promises";
import { baseline, gate, suite, toolLoop } from "trialgate";
import { describe, expect, test, vi } from "vitest";
import { modelServer } from "./model-server.js";
import { play, refund, shop, spoken } from "./plot-support.js";
import { shopEval } from "./shop.js";
import { project } from "./support.js";

const STOP = "###STOP###";
const prices = { person: { input: 1, output: 1 }, agent: { input: 10, output: 10 } };
const userOn = ({ baseUrl }, name = "person") => ({ userModel: { name, baseUrl }, prices });
const confirming = async ({ input, tools }) => {
  if (!input.startsWith("Yes")) return "Shall I refund it?";
  await tools.issue_refund(refund.args);
  return "Refunded.";
};

describe("scripted turns", () => {
  test("follow each reply, with the conversation and the agent's memory", async () => {
    const seen = [];
    const agent = ({ input, messages, memory }) => {
      memory.turns = (memory.turns ?? 0) + 1;
      seen.push(messages.map(({ content }) => content));
      messages.length = 0;
      return `${input} is turn ${memory.turns}`;
    };
    const { trial } = await play({ input: "a", user: ["b", "c"], expect: { says: "a is turn 1" } }, agent);
    expect(seen.at(-1)).toEqual(["a", "a is turn 1", "b", "b is turn 2", "c"]);
    expect(trial).toMatchObject({ status: "passed", reply: "c is turn 3" });
    expect(trial.user).toBeUndefined();
  });

  test("open the conversation in a task without input", async () => {
    const { trial } = await play({ user: ["Refund A-1", "Yes"], expect: { actions: [refund] } }, confirming);
    expect(trial.status).toBe("passed");
  });

  test("add up what each turn used, and one turn without a total makes it unknown", async () => {
    const task = { input: "a", user: ["b"], expect: { unchanged: true } };
    const usage = { inputTokens: 10, outputTokens: 1 };
    const totalling = async ({ record }) => {
      await record.modelCall({ usage: { inputTokens: 999, outputTokens: 0 } });
      return { reply: "ok", usage };
    };
    expect((await play(task, totalling)).trial.usage).toEqual({ inputTokens: 20, outputTokens: 2 });
    const forgetful = ({ input }) => (input === "b" ? { reply: "ok", usage } : "ok");
    expect((await play(task, forgetful)).trial.usage).toBeNull();
  });

  test("end at a crash, and cleanups run once, the latest first, before the end state is taken", async () => {
    const order = [];
    const agent = ({ input, onEnd }) => {
      onEnd(async () => order.push(await sleep(1, input)));
      if (input === "b") throw new Error("Oops.");
      return "ok";
    };
    const graders = { clean: () => order.join() === "b,a" };
    const { trial } = await play({ input: "a", user: ["b", "c"], graders }, agent);
    expect(trial).toMatchObject({ status: "failed", grades: [{ status: "pass" }], interruption: { kind: "crash" } });
    expect(spoken(trial)).toEqual(["user: a", "assistant: ok", "user: b"]);
  });
});

describe("a simulated user", () => {
  const user = { goal: "Get a refund for A-1. Your PIN is 4711.", persona: "Terse." };
  const task = { user, expect: { actions: [refund] } };

  test("opens, sees the agent's words but not its calls, and is paid apart", async () => {
    const server = await modelServer([{ text: "Refund A-1" }, { text: "Yes" }, { text: STOP }]);
    const agent = vi.fn(async (turn) => ({
      reply: await confirming(turn),
      model: "agent",
      usage: { inputTokens: 1000, outputTokens: 0 },
    }));
    const { trial, result } = await play(task, (turn) => agent(turn), userOn(server));

    expect(spoken(trial)).toEqual([
      "user: Refund A-1",
      "assistant: Shall I refund it?",
      "user: Yes",
      "agent calls issue_refund",
      "assistant: Refunded.",
    ]);
    expect(trial).toMatchObject({
      status: "passed",
      usage: { inputTokens: 2000 },
      user: { usage: { inputTokens: 300 } },
    });
    expect(result.costUsd).toBeCloseTo(0.02, 9);
    expect(trial.user.costUsd).toBeCloseTo(0.00033, 9);

    const [system, ...heard] = server.requests.at(-1).body.messages;
    expect(system.content).toMatch(/4711[\s\S]*Terse/);
    expect(heard.map(({ role }) => role)).toEqual(["user", "assistant", "user", "assistant", "user"]);
    expect(JSON.stringify(heard)).not.toContain("issue_refund");
    expect(JSON.stringify(agent.mock.calls)).not.toContain("4711");
  });

  test("who agrees and stops in one message still gets the agent's answer", async () => {
    const server = await modelServer([{ text: `Yes, refund it. ${STOP}` }]);
    const { trial } = await play({ ...task, input: "Refund A-1" }, confirming, userOn(server));
    expect(trial).toMatchObject({ status: "passed", reply: "Refunded." });
    expect(spoken(trial)).toContain("user: Yes, refund it.");
    expect(server.requests).toHaveLength(1);
  });

  test("has tools of its own in the same world, which count for the outcome but not as the agent's calls", async () => {
    const server = await modelServer([{ calls: [{ name: "restart_phone" }] }, { text: "It works." }, { text: STOP }]);
    const expected = { actions: [{ name: "restart_phone", by: "user" }], calls: [] };
    const agent = ({ tools }) => `Restart it. I have ${Object.keys(tools)}.`;
    const options = { ...userOn(server), limits: { toolCalls: 0 } };
    const { trial } = await play({ input: "No signal", user, expect: expected }, agent, options);
    expect(trial).toMatchObject({ status: "passed", toolCalls: 0, reply: "Restart it. I have verify,issue_refund." });
    expect(spoken(trial)).toContain("user calls restart_phone");
    expect(server.requests[0].body.tools.map((tool) => tool.function.name)).toEqual(["restart_phone"]);
  });

  test("keeps its tools from the agent", async () => {
    const agent = ({ callTool }) => callTool("restart_phone", {}).catch(({ message }) => message);
    const { trial } = await play({ input: "No signal", expect: { state: { phone: "on" } } }, agent);
    expect(trial).toMatchObject({ status: "failed", reply: expect.stringContaining("no tool named") });
  });

  test("takes none of the agent's time", async () => {
    const server = await modelServer(() => sleep(400, { text: `Yes ${STOP}` }));
    const { trial } = await play(task, confirming, { ...userOn(server), limits: { seconds: 0.3 } });
    expect(trial.status).toBe("passed");
  });

  test("who is never satisfied fails the agent at limits.turns", async () => {
    const server = await modelServer([{ text: "Hello?" }]);
    const agent = vi.fn(() => "Hm.");
    const { trial } = await play({ user, expect: { unchanged: true } }, () => agent(), {
      ...userOn(server),
      limits: { turns: 3 },
    });
    expect(trial).toMatchObject({
      status: "failed",
      interruption: { message: expect.stringContaining("limits.turns") },
    });
    expect(agent).toHaveBeenCalledTimes(3);
  });

  test.each([
    ["is down", { status: 503, headers: { "retry-after": "0" } }, "outage"],
    ["rejects the request", { status: 400 }, "broken"],
    ["says nothing", { text: "" }, "broken"],
    ["leaves before it has spoken", { text: STOP }, "broken"],
    ["never stops calling tools", { calls: [{ name: "restart_phone" }] }, "broken"],
  ])("whose model %s makes an error, never a pass or a fail", async (_what, turn, kind) => {
    const server = await modelServer([turn]);
    const { trial } = await play({ user, expect: { unchanged: true } }, confirming, userOn(server));
    expect(trial).toMatchObject({ status: "errored", interruption: { kind } });
  });

  test("talks to the tool loop, which keeps its earlier calls", async () => {
    const server = await modelServer(({ body }) => {
      const turns = body.messages.filter(({ role }) => role === "assistant").length;
      if (body.model === "person") return { text: ["Refund A-1", "Thanks", STOP][turns] };
      return turns === 0 ? { calls: [refund] } : { text: "Done." };
    });
    const agent = toolLoop({ model: { name: "agent", baseUrl: server.baseUrl } });
    const { trial } = await play(task, agent, userOn(server));
    expect(trial.status).toBe("passed");
    expect(server.requests.findLast(({ body }) => body.model === "agent").results).toEqual(['{"number":1}']);
  });

  test("is part of the baseline's identity", async () => {
    const server = await modelServer([{ text: `Yes ${STOP}` }]);
    const tasks = Array.from({ length: 8 }, (_, id) => ({ ...task, id: `t${id}` }));
    const playedBy = (name) => suite("s", { environment: shop(), agent: confirming, tasks, ...userOn(server, name) });
    const frozen = await baseline(playedBy("person"), { store: ":memory:", trials: 5 });
    const verdictOf = async (name) => (await gate(playedBy(name), { baseline: frozen, store: ":memory:" })).verdict;
    expect(await verdictOf("person")).toBe("pass");
    expect(await verdictOf("another")).toBe("inconclusive");
  });

  test.each([
    [{ user }, {}, /no model plays it.*\n.*userModel/],
    [{ user }, { userModel: "gpt" }, /userModel: .*no known provider/],
    [{ user: { goal: "x", tools: ["restart_fone"] } }, { userModel: "openai/x" }, /Did you mean "restart_phone"/],
    [{ user: [] }, {}, /input: It is missing/],
    [{ input: "x", user: { gaol: "x" } }, {}, /user/],
  ])("is refused before any trial in %j with %j", async (fields, options, message) => {
    await expect(play({ ...fields, expect: { unchanged: true } }, confirming, options)).rejects.toThrow(message);
  });

  test("runs in the CLI's workers, and `grade` plays its calls again without its model", async () => {
    const server = await modelServer([{ calls: [{ name: "pay" }] }, { text: STOP }]);
    const { json } = project({
      "shop.eval.js": shopEval(`
        environment: environment({ state: { paid: false }, tools: {}, userTools: { pay: { run: (_, state) => (state.paid = true) } } }),
        agent: () => "Please pay.",
        userModel: "openai/gpt-4.1",
        tasks: [{ id: "pay", input: "Hi", user: { goal: "Pay." }, expect: { state: { paid: true } } }]`),
    });
    const noKey = { OPENAI_API_KEY: "" };
    expect(await json(["run"], noKey)).toMatchObject({ code: 3, stderr: expect.stringContaining("OPENAI_API_KEY") });
    expect((await json(["run"], server.env)).run).toMatchObject({ passed: 1 });
    expect((await json(["grade", "latest", "--suite", "shop.eval.js"], noKey)).run).toMatchObject({ passed: 1 });
  });
});
