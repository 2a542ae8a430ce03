import { tool } from "@langchain/core/tools";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { langChain } from "trialgate";
import { policy } from "../refunds/policy.js";
import { refundSuite } from "../refunds/suite.js";
import { shopApi } from "./shop-api.js";

// In your project, import the graph that you ship.
const tools = shopApi.map(({ send, ...described }) => tool(send, described));
const model = new ChatOpenAI({ model: "gpt-4.1-mini" }).bindTools(tools);
const support = new StateGraph(MessagesAnnotation)
  .addNode("think", async ({ messages }) => ({
    messages: await model.invoke([{ role: "system", content: policy }, ...messages]),
  }))
  .addNode("tools", new ToolNode(tools))
  .addEdge(START, "think")
  .addConditionalEdges("think", toolsCondition)
  .addEdge("tools", "think")
  .compile();

export default refundSuite("refunds-langgraph", { agent: langChain(support) });
