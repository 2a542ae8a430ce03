// The other way to use each adapter: build the agent from the environment's tools, with their descriptions and schemas.
import { createOpenAI } from "@ai-sdk/openai";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { Agent, Runner } from "@openai/agents";
import { generateText, stepCountIs, ToolLoopAgent } from "ai";
import { createAgent, tool } from "langchain";
import { aiSdk, langChain, openaiAgents } from "trialgate";
import { policy } from "../refunds/policy.js";

const openai = createOpenAI();
const model = "gpt-4.1-mini";

export const builtAgents = {
  ToolLoopAgent: aiSdk((tools) => new ToolLoopAgent({ model: openai(model), instructions: policy, tools })),
  generateText: aiSdk((tools) => ({ model: openai(model), instructions: policy, tools, stopWhen: stepCountIs(20) }), {
    generateText,
  }),
  createAgent: langChain((tools) => createAgent({ model: new ChatOpenAI({ model }), systemPrompt: policy, tools }), {
    tool,
  }),
  createReactAgent: langChain((tools) => createReactAgent({ llm: new ChatOpenAI({ model }), prompt: policy, tools }), {
    tool,
  }),
  Agent: openaiAgents((tools) => new Agent({ name: "Support", model, instructions: policy, tools }), {
    runner: new Runner(),
  }),
};
