import { createOpenAI } from "@ai-sdk/openai";
import { ToolLoopAgent, tool } from "ai";
import { aiSdk } from "trialgate";
import { policy } from "../refunds/policy.js";
import { refundSuite } from "../refunds/suite.js";
import { shopApi } from "./shop-api.js";

// In your project, import the agent that you ship.
const support = new ToolLoopAgent({
  model: createOpenAI()("gpt-4.1-mini"),
  instructions: policy,
  tools: Object.fromEntries(
    shopApi.map(({ name, description, schema, send }) => [
      name,
      tool({ description, inputSchema: schema, execute: send }),
    ]),
  ),
});

export default refundSuite("refunds-ai-sdk", { agent: aiSdk(support) });
