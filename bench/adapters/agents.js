// One agent in each form: 4 model calls and 3 tool calls for a message. Each gives itself `alone`, and `attached`.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { z } from "zod";
import { INPUT, MODEL, plainLoop, shopTools } from "./plain.js";

const { OPENAI_BASE_URL, SERVICE_URL } = process.env;
const messages = [{ role: "user", content: INPUT }];
const described = Object.entries(shopTools).map(([name, run]) => ({
  name,
  run,
  description: name,
  schema: z.object({ orderId: z.string() }),
}));
const byHand = () => plainLoop(OPENAI_BASE_URL);

export const AGENTS = {
  toolLoop: () => ({
    alone: byHand,
    attached: ({ toolLoop }) => toolLoop({ model: { name: MODEL, baseUrl: OPENAI_BASE_URL } }),
  }),
  chatEndpoint: () => ({
    alone: byHand,
    attached: ({ chatEndpoint }) => chatEndpoint(OPENAI_BASE_URL, { model: MODEL }),
  }),

  async aiSdk() {
    const [{ ToolLoopAgent, tool }, { openai }] = await Promise.all([import("ai"), import("@ai-sdk/openai")]);
    const tools = described.map(({ name, run, description, schema }) => [
      name,
      tool({ description, inputSchema: schema, execute: run }),
    ]);
    const agent = new ToolLoopAgent({ model: openai(MODEL), tools: Object.fromEntries(tools) });
    return { alone: async () => (await agent.generate({ messages })).text, attached: ({ aiSdk }) => aiSdk(agent) };
  },

  async langChain() {
    const [{ createAgent, tool }, { ChatOpenAI }] = await Promise.all([
      import("langchain"),
      import("@langchain/openai"),
    ]);
    const tools = described.map(({ run, ...rest }) => tool(run, rest));
    const agent = createAgent({ model: new ChatOpenAI({ model: MODEL }), tools });
    return {
      alone: async () => (await agent.invoke({ messages })).messages.at(-1).text,
      attached: ({ langChain }) => langChain(agent),
    };
  },

  async openaiAgents() {
    const { Agent, Runner, tool } = await import("@openai/agents");
    const tools = described.map(({ run, schema, ...rest }) => tool({ ...rest, parameters: schema, execute: run }));
    const [agent, runner] = [
      new Agent({ name: "Support", model: MODEL, tools }),
      new Runner({ tracingDisabled: true }),
    ];
    return {
      alone: async () => (await runner.run(agent, INPUT)).finalOutput,
      attached: ({ openaiAgents }) => openaiAgents(agent, { runner }),
    };
  },

  http: () => ({
    alone: async () => (await fetch(SERVICE_URL, { method: "POST", body: "{}" })).text(),
    attached: ({ http }) => http(SERVICE_URL),
  }),

  command: () => ({
    alone: async () => (await promisify(execFile)(process.execPath, ["program.js"])).stdout,
    attached: ({ command }) => command([process.execPath, "program.js"]),
  }),
};
