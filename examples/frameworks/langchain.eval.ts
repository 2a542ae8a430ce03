import { ChatOpenAI } from "@langchain/openai";
import { createAgent, tool } from "langchain";
import { langChain } from "trialgate";
import { policy } from "../refunds/policy.js";
import { refundSuite } from "../refunds/suite.js";
import { shopApi } from "./shop-api.js";

// In your project, import the agent that you ship.
const support = createAgent({
  model: new ChatOpenAI({ model: "gpt-4.1-mini" }),
  systemPrompt: policy,
  tools: shopApi.map(({ send, ...described }) => tool(send, described)),
});

export default refundSuite("refunds-langchain", { agent: langChain(support) });
