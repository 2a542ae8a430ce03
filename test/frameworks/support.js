import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { aiSdk, environment, langChain, openaiAgents, run, suite, ToolError, trialsOf } from "trialgate";
import { z } from "zod";
import { modelServer } from "../model-server.js";
import { root } from "../support.js";

export const examples = join(root, "examples/frameworks");
export const isInstalled = existsSync(join(examples, "node_modules/installed.json"));

export const NO_TRACING = {
  OPENAI_AGENTS_DISABLE_TRACING: "1",
  LANGSMITH_TRACING: "false",
  LANGSMITH_TRACING_V2: "false",
  LANGCHAIN_TRACING_V2: "false",
};
Object.assign(process.env, NO_TRACING);

// A client that misses the test's address falls back on its vendor's.
const { fetch } = globalThis;
globalThis.fetch = async (target, init) => {
  const { hostname } = new URL(target.url ?? target);
  if (hostname !== "127.0.0.1") throw new Error(`A test may not reach ${hostname}.`);
  return fetch(target, init);
};

const load = (file) => (isInstalled ? import(pathToFileURL(join(examples, "node_modules", file)).href) : {});
export const ai = await load("ai/dist/index.js");
export const { createOpenAI } = await load("@ai-sdk/openai/dist/index.js");
export const lc = await load("langchain/dist/index.js");
export const graphs = await load("@langchain/langgraph/dist/index.js");
export const prebuilt = await load("@langchain/langgraph/dist/prebuilt/index.js");
export const { ChatOpenAI } = await load("@langchain/openai/dist/index.js");
export const sdk = await load("@openai/agents/dist/index.mjs");

const order = z.object({ id: z.string() });
export const shop = environment({
  state: { refunds: [] },
  tools: {
    verify: { description: "The environment's words.", input: order, run: () => ({ verified: true }) },
    refund: {
      description: "The environment's words.",
      input: order.extend({ amount: z.number(), note: z.string().optional() }),
      run: (args, state) => {
        if (args.id === "gone") throw new ToolError("No such order.");
        state.refunds.push(args);
        return { refunded: args.amount };
      },
    },
    erase: { description: "The environment's words.", input: order, run: (_, state) => state.refunds.push("erased") },
  },
});

const SCHEMAS = { refund: order.extend({ amount: z.number().max(100) }) };

/** Models and tools as an application would make them. `ran` lists the tools whose own code has run. */
export async function application(script) {
  const server = await modelServer(script);
  const [model, apiKey, baseURL] = ["gpt-4.1", "test-key", server.baseUrl];
  const ran = [];
  const parts = (name) => ({
    name,
    description: `The application's ${name}.`,
    schema: SCHEMAS[name] ?? order,
    execute: async () => {
      ran.push(name);
      return { real: true };
    },
  });
  return {
    ...server,
    ran,
    aiProvider: createOpenAI({ baseURL, apiKey }),
    aiModel: createOpenAI({ baseURL, apiKey })(model),
    aiTools: (...names) =>
      Object.fromEntries(
        names.map(parts).map(({ name, schema, ...rest }) => [name, ai.tool({ ...rest, inputSchema: schema })]),
      ),
    chat: () => new ChatOpenAI({ model, apiKey, maxRetries: 0, configuration: { baseURL } }),
    lcTools: (...names) => names.map(parts).map(({ execute, ...rest }) => lc.tool(execute, rest)),
    runner: (config) =>
      new sdk.Runner({ model, modelProvider: new sdk.OpenAIProvider({ apiKey, baseURL }), ...config }),
    sdkTools: (...names) => names.map(parts).map(({ schema, ...rest }) => sdk.tool({ ...rest, parameters: schema })),
  };
}

const prompt = "The application's prompt.";

/** Each makes a finished agent with these tools, and adapts it. */
export const FINISHED = {
  ToolLoopAgent: (app, names, options) =>
    aiSdk(
      new ai.ToolLoopAgent({ model: app.aiModel, instructions: prompt, tools: app.aiTools(...names), maxRetries: 0 }),
      options,
    ),
  createAgent: (app, names, options) =>
    langChain(lc.createAgent({ model: app.chat(), systemPrompt: prompt, tools: app.lcTools(...names) }), options),
  createReactAgent: (app, names, options) =>
    langChain(prebuilt.createReactAgent({ llm: app.chat(), prompt, tools: app.lcTools(...names) }), options),
  "Agents SDK": (app, names, options) =>
    openaiAgents(new sdk.Agent({ name: "Support", instructions: prompt, tools: app.sdkTools(...names) }), {
      runner: app.runner(),
      ...options,
    }),
};

/** Runs one trial in the shop. `calls` are the agent's, as "step name status". */
export async function trialOf(agent, task = {}, options = {}) {
  const tasks = [{ id: "one", input: "Hello", graders: { any: () => true }, ...task }];
  const result = await run(suite("shop", { environment: shop, agent, tasks, trials: 1, ...options }), {
    store: ":memory:",
  });
  const [trial] = await trialsOf(result);
  const made = trial.transcript.filter(({ type, given }) => type === "call" && !given);
  return { ...trial, result, made, calls: made.map(({ step, name, status }) => `${step} ${name} ${status}`) };
}

export const VERIFY = { name: "verify", args: { id: "A" } };
export const REFUND = { name: "refund", args: { id: "A", amount: 5 } };
export const DONE = { text: "Done." };
