import { Agent, Runner, tool } from "@openai/agents";
import { openaiAgents } from "trialgate";
import { policy } from "../refunds/policy.js";
import { refundSuite } from "../refunds/suite.js";
import { shopApi } from "./shop-api.js";

// In your project, import the agent that you ship.
const support = new Agent({
  name: "Support",
  model: "gpt-4.1-mini",
  instructions: policy,
  tools: shopApi.map(({ name, description, schema, send }) =>
    tool({ name, description, parameters: schema, execute: send }),
  ),
});

export default refundSuite("refunds-openai-agents", { agent: openaiAgents(support, { runner: new Runner() }) });
