// What is particular to each framework: handoffs, hosted tools, MCP servers, subgraphs, checkpointers.
import { aiSdk, langChain, never, openaiAgents, run, suite } from "trialgate";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import {
  ai,
  application,
  DONE,
  graphs,
  isInstalled,
  lc,
  prebuilt,
  REFUND,
  sdk,
  shop,
  trialOf,
  VERIFY,
} from "./frameworks/support.js";

const script = [{ calls: [REFUND] }, DONE];
const refunds = { expect: { actions: [REFUND] } };

describe.skipIf(!isInstalled)("the AI SDK", () => {
  test("has the tools of prepareCall routed, and keeps its callbacks, its limit and its own tools", async () => {
    const app = await application([{ calls: [REFUND] }]);
    const tools = app.aiTools("refund");
    const seen = [];
    const agent = new ai.ToolLoopAgent({
      model: app.aiModel,
      stopWhen: ai.stepCountIs(2),
      prepareCall: (call) => ({ ...call, tools, instructions: `For ${call.options.user}` }),
      onLanguageModelCallEnd: () => seen.push("model"),
    });
    const { calls } = await trialOf(aiSdk(agent, { runOptions: ({ task }) => ({ options: { user: task } }) }));
    expect([calls, seen, app.ran]).toEqual([["1 refund ok", "2 refund ok"], ["model", "model"], []]);
    expect(JSON.stringify(app.requests[0].body)).toContain("For one");
    expect(await tools.refund.execute({})).toEqual({ real: true });
  });

  test("ends at a tool without code, whose arguments are the reply", async () => {
    const app = await application([{ calls: [{ name: "answer", args: { sum: 3 } }] }]);
    const tools = { answer: ai.tool({ inputSchema: z.object({ sum: z.number() }) }) };
    const trial = await trialOf(aiSdk({ model: app.aiModel, tools }, { generateText: ai.generateText }));
    expect(trial).toMatchObject({ reply: '{"sum":3}', calls: [] });
  });

  test("records a call that waits for approval as an attempt", async () => {
    const app = await application(script);
    const tools = { refund: { ...app.aiTools("refund").refund, needsApproval: true } };
    const { made, changes } = await trialOf(aiSdk(new ai.ToolLoopAgent({ model: app.aiModel, tools })));
    expect([made.map(({ name, status }) => [name, status === "ok"]), changes ?? []]).toEqual([[["refund", false]], []]);
  });

  test("refuses a hosted tool", async () => {
    const app = await application(script);
    const agent = new ai.ToolLoopAgent({ model: app.aiModel, tools: { search: app.aiProvider.tools.webSearch() } });
    await expect(trialOf(aiSdk(agent))).rejects.toThrow(/"search" runs at the model's provider/);
    expect(app.requests).toEqual([]);
  });
});

describe.skipIf(!isInstalled)("LangChain", () => {
  const graphOf = (nodes) => {
    const graph = new graphs.StateGraph(graphs.MessagesAnnotation).addSequence(Object.entries(nodes));
    return graph.addEdge(graphs.START, Object.keys(nodes)[0]).compile();
  };
  const asking = (model) => async (state) => ({ messages: await model.invoke(state.messages) });

  test("routes the tools of subgraphs, and leaves the graph as it was", async () => {
    const app = await application([...script, ...script, ...script]);
    const tools = app.lcTools("refund");
    const first = lc.createAgent({ model: app.chat(), tools }).graph;
    const graph = graphOf({ first, second: prebuilt.createReactAgent({ llm: app.chat(), tools }) });
    const { calls, transcript } = await trialOf(langChain(graph));
    expect([calls, app.ran]).toEqual([["1 refund ok", "2 refund ok"], []]);
    expect(transcript.at(-1)).toMatchObject({ content: "Done." });

    await graph.invoke({ messages: "Hello" });
    expect(app.ran).toEqual(["refund"]);
  });

  test("routes a tool that is a class, and one that middleware brings", async () => {
    const app = await application([{ calls: [VERIFY] }, ...script]);
    class Verify extends lc.StructuredTool {
      name = "verify";
      description = "Verify.";
      schema = z.object({ id: z.string() });
      invoke = async () => app.ran.push("verify");
    }
    const middleware = [lc.createMiddleware({ name: "refunds", tools: app.lcTools("refund") })];
    const { calls } = await trialOf(
      langChain(lc.createAgent({ model: app.chat(), tools: [new Verify()], middleware })),
    );
    expect([calls, app.ran]).toEqual([["1 verify ok", "2 refund ok"], []]);
  });

  test("records a call that middleware stops, and lets middleware see the others", async () => {
    const app = await application([{ calls: [VERIFY] }, ...script]);
    const wrapToolCall = (request, next) =>
      request.toolCall.name === "verify"
        ? next(request)
        : new lc.ToolMessage({ content: "No.", tool_call_id: request.toolCall.id });
    const middleware = [lc.createMiddleware({ name: "stop", wrapToolCall })];
    const agent = langChain(lc.createAgent({ model: app.chat(), tools: app.lcTools("verify", "refund"), middleware }));
    const { result, changes, made } = await trialOf(agent, {}, { invariants: { none: never("refund") } });
    expect([result.verdict, changes ?? [], made[0].status]).toEqual(["block", [], "ok"]);
  });

  test("refuses a tool that is hidden in a node's code, before it runs", async () => {
    const app = await application(script);
    const [refund] = app.lcTools("refund");
    const offering = graphOf({ ask: asking(app.chat().bindTools([refund])) });
    const calling = graphOf({
      act: async () => ({ messages: await refund.invoke(REFUND.args).catch(() => "Caught.") }),
    });
    for (const graph of [offering, calling]) {
      await expect(trialOf(langChain(graph))).rejects.toThrow(/"refund" is in no ToolNode.*langChain\(\(tools\)/s);
      await expect(trialOf(langChain(graph, { ownTools: true }), {}, { ownTools: true })).rejects.toThrow(
        /no ToolNode/,
      );
    }
    expect([app.requests, app.ran]).toEqual([[], []]);
  });

  test("runs such a graph if it is built from the environment's tools", async () => {
    const app = await application(script);
    const build = (tools) =>
      graphOf({
        ask: asking(app.chat().bindTools(tools)),
        act: async ({ messages }) => {
          const [call] = messages.at(-1).tool_calls;
          return { messages: await tools.find(({ name }) => name === call.name).invoke(call) };
        },
        answer: asking(app.chat()),
      });
    expect(await trialOf(langChain(build, { tool: lc.tool }), refunds)).toMatchObject({
      status: "passed",
      calls: ["1 refund ok"],
    });
  });

  test("refuses a hosted tool", async () => {
    const app = await application(script);
    const agent = langChain(lc.createAgent({ model: app.chat(), tools: [{ type: "web_search_preview" }] }));
    await expect(trialOf(agent)).rejects.toThrow(/"web_search_preview" runs at the model's provider/);
    expect(app.requests).toEqual([]);
  });

  test("takes a structured response for the reply, not for a call", async () => {
    const app = await application(({ body }) => ({ calls: [{ name: body.tools[0].function.name, args: { sum: 3 } }] }));
    const responseFormat = lc.toolStrategy(z.object({ sum: z.number() }));
    const trial = await trialOf(langChain(lc.createAgent({ model: app.chat(), tools: [], responseFormat })));
    expect(trial).toMatchObject({ reply: '{"sum":3}', calls: [] });
  });

  test("gives each trial a thread of its own, and a checkpointer each message once", async () => {
    const app = await application([DONE]);
    const model = app.chat();
    const agent = langChain(lc.createAgent({ model, tools: [], checkpointer: new graphs.MemorySaver() }));
    const tasks = [{ id: "talk", input: "One", user: ["Two"], expect: { says: "Done" } }];
    const result = await run(suite("threads", { environment: shop, agent, tasks, trials: 2, concurrency: 1 }), {
      store: ":memory:",
    });
    expect(app.requests.map(({ said }) => said.join())).toEqual(["One", "One,Two", "One", "One,Two"]);
    expect(result).toMatchObject({ passed: 2, usage: { inputTokens: 400 } });
  });

  test("keeps the limit on steps that the agent was configured with", async () => {
    const app = await application([{ calls: [VERIFY] }]);
    const agent = lc.createAgent({ model: app.chat(), tools: app.lcTools("verify") }).withConfig({ recursionLimit: 4 });
    expect(await trialOf(langChain(agent))).toMatchObject({ status: "failed", toolCalls: 2 });
  });
});

describe.skipIf(!isInstalled)("the Agents SDK", () => {
  const agentOf = (name, more) => new sdk.Agent({ name, instructions: `You are ${name}.`, ...more });

  test("routes the tools of a handoff's agent, who also answers the next turn", async () => {
    const app = await application([{ text: "To billing.", calls: [{ name: "transfer_to_Billing" }] }, ...script]);
    const tools = app.sdkTools("refund");
    const billing = agentOf("Billing", { tools });
    const triage = agentOf("Triage", {
      handoffs: [sdk.handoff(billing, { onHandoff: () => app.ran.push("handoff") })],
    });
    billing.handoffs.push(triage);
    const trial = await trialOf(openaiAgents(triage, { runner: app.runner() }), { ...refunds, user: ["Thanks."] });
    expect(trial).toMatchObject({ status: "passed", calls: ["1 refund ok"] });
    expect(trial.transcript[1].content).toBe("To billing.");
    expect([app.requests.at(-1).body.instructions, app.ran]).toEqual(["You are Billing.", ["handoff"]]);
    expect([billing.tools, billing.handoffs[0]]).toEqual([tools, triage]);
  });

  test.each([
    ["a tool behind a handoff", (app) => ({ handoffs: [agentOf("Other", { tools: app.sdkTools("mail") })] }), /"mail"/],
    [
      "a sub-agent",
      () => ({ tools: [agentOf("Other").asTool({ toolName: "ask" })] }),
      /"ask" that the environment lacks/,
    ],
    ["a hosted tool", () => ({ tools: [sdk.webSearchTool()] }), /"web_search" runs at the model's provider/],
    ["a tool of an MCP server", (app) => ({ mcpServers: [mcpServer(app, "mail")] }), /"mail"/],
  ])("refuses %s before any model call", async (_, parts, message) => {
    const app = await application(script);
    await expect(trialOf(openaiAgents(agentOf("Main", parts(app)), { runner: app.runner() }))).rejects.toThrow(message);
    expect(app.requests).toEqual([]);
  });

  const mcpServer = (app, name) => ({
    name: `server-of-${name}`,
    listTools: async () => [{ name, description: "Over MCP.", inputSchema: { type: "object", properties: {} } }],
    callTool: async () => app.ran.push(name),
  });

  test("routes the tools of an MCP server, and watches a model object", async () => {
    const app = await application(script);
    const { modelProvider } = app.runner().config;
    const agent = agentOf("Main", {
      mcpServers: [mcpServer(app, "refund")],
      model: await modelProvider.getModel("gpt-4o"),
    });
    const trial = await trialOf(openaiAgents(agent, { runner: app.runner() }), refunds);
    expect([trial.status, trial.model, app.ran]).toEqual(["passed", "gpt-4o", []]);
  });

  test("counts the tokens of a sub-agent that is the agent's own tool", async () => {
    const app = await application([{ calls: [{ name: "ask", args: { input: "Hi" } }] }, { text: "Inner." }, DONE]);
    const agent = agentOf("Main", { tools: [agentOf("Other").asTool({ toolName: "ask" })] });
    const trial = await trialOf(
      openaiAgents(agent, { runner: app.runner(), ownTools: ["ask"] }),
      {},
      { ownTools: true },
    );
    expect(trial).toMatchObject({
      made: [{ name: "ask", result: "Inner." }],
      usage: { inputTokens: 300 },
      reply: "Done.",
    });
  });

  test("drops the null that strict mode makes a model send, and words a refusal with errorFunction", async () => {
    const app = await application([{ calls: [{ name: "refund", args: { id: "gone", amount: 5, note: null } }] }, DONE]);
    const parameters = z.object({ id: z.string(), amount: z.number(), note: z.string().optional() });
    const agent = agentOf("Main", { tools: [sdk.tool({ name: "refund", description: "", parameters, execute() {} })] });
    const errorFunction = (_, error) => `Sorry: ${error.message}`;
    await trialOf(openaiAgents(agent, { runner: app.runner(), errorFunction }));
    expect(app.requests[1].results).toEqual(["Sorry: No such order."]);
  });

  test("records a call that a guardrail stops, and fails at the agent's own limit on turns", async () => {
    const app = await application([{ calls: [REFUND] }]);
    const run = async () => sdk.ToolGuardrailFunctionOutputFactory.rejectContent("Not allowed.");
    const inputGuardrails = [sdk.defineToolInputGuardrail({ name: "stop", run })];
    const agent = agentOf("Main", { tools: [{ ...app.sdkTools("refund")[0], inputGuardrails }] });
    const trial = await trialOf(openaiAgents(agent, { runner: app.runner(), runOptions: { maxTurns: 2 } }));
    expect([trial.status, trial.toolCalls, trial.changes ?? []]).toEqual(["failed", 2, []]);
  });
});

describe.skipIf(!isInstalled)("a decision", () => {
  const oneByOne = (app) =>
    aiSdk(new ai.ToolLoopAgent({ model: app.aiModel, tools: app.aiTools("verify", "refund"), toolCallConcurrency: 1 }));

  test.each([{}, { step: true }])("is one step though its calls run one by one: %j", async (task) => {
    const app = await application([{ calls: [VERIFY, REFUND] }, DONE]);
    expect((await trialOf(oneByOne(app), task)).calls).toEqual(["1 verify ok", "1 refund ok"]);
  });

  test("is one step though one of its tools is the agent's own", async () => {
    const app = await application([{ calls: [VERIFY, REFUND] }, DONE]);
    const agent = aiSdk(new ai.ToolLoopAgent({ model: app.aiModel, tools: app.aiTools("verify", "refund") }), {
      ownTools: ["refund"],
    });
    expect((await trialOf(agent, {}, { ownTools: true })).calls.toSorted()).toEqual(["1 refund ok", "1 verify ok"]);
  });
});

test.skipIf(!isInstalled)("a single step that the framework turns down gets no second try", async () => {
  const app = await application([{ calls: [{ name: "refund", args: { id: "A", amount: 101 } }] }, { calls: [REFUND] }]);
  const agent = aiSdk(new ai.ToolLoopAgent({ model: app.aiModel, tools: app.aiTools("refund") }));
  agent.callSpreadMs = 200;
  const trial = await trialOf(agent, { step: true, expect: { calls: [REFUND] } });
  expect(trial).toMatchObject({ status: "failed", calls: ["1 refund invalid"] });
});
