import type { Agent } from "../../core/agent.js";
import { isText } from "../../core/json.js";
import { checkByRules } from "../../core/option-rules.js";
import { toolLoop } from "../tool-loop.js";
import { checkedUrl, TEXTS_BY_NAME } from "./options.js";

export interface ChatEndpointOptions {
  /** Sent as `model`, and finds the price. Default: "agent". */
  model?: string;
  /** Sent as a bearer token. */
  apiKey?: string;
  headers?: Record<string, string>;
  /** Requests for one user message, after which the trial fails. Default: 100. */
  maxSteps?: number;
}

/** An agent behind OpenAI's Chat Completions, with a prompt of its own. It is offered the tools in each request. */
export function chatEndpoint(address: string | URL, options: ChatEndpointOptions = {}): Agent {
  const url = checkedUrl(address, "chatEndpoint");
  checkByRules("chatEndpoint", options, {
    model: ["a name", isText],
    apiKey: ["text", (value) => typeof value === "string"],
    headers: TEXTS_BY_NAME,
    maxSteps: ["a whole number above 0", (value) => Number.isInteger(value) && Number(value) > 0],
  });
  const { model: name = "agent", apiKey, headers, maxSteps } = options;
  url.pathname = url.pathname.replace(/\/chat\/completions\/?$/, "");

  const agent = toolLoop({ model: { name, baseUrl: url.href, apiKey, headers }, maxSteps });
  agent.sources = () => [];
  return agent;
}
