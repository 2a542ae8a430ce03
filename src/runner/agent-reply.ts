import type { AgentReply, OwnCall } from "../core/agent.js";
import { isObject, preview } from "../core/json.js";

/** What an agent returned, in its long form. Throws if it is no reply at all. */
export function readReply(returned: unknown): AgentReply {
  if (returned === undefined || returned === null) return { reply: "" };
  if (typeof returned === "string") return { reply: returned };
  if (isObject(returned) && typeof returned.reply === "string") return returned as unknown as AgentReply;
  throw new TypeError(`it returned ${preview(returned, 60)}. Return the reply as text, or { reply, usage, model }`);
}

export interface Listener {
  said(text: string): void;
  /** Missing unless the suite takes the agent's word for its calls. */
  called?(calls: OwnCall[]): void;
}

/** Passes on, in order, what the agent reports since the user last spoke. Earlier messages are not this turn's. */
export function readOwnMessages({ messages }: AgentReply, listener: Listener): void {
  if (!Array.isArray(messages)) return;
  const texts = messages
    .slice(messages.findLastIndex((message) => isUsersTurn(message)) + 1)
    .filter((message) => message?.role === "assistant")
    .map(({ content }) => textOf(content))
    .filter((text) => text !== "");
  for (const text of texts) listener.said(text);
}

/** Anthropic's format sends tool results as user messages without text. */
function isUsersTurn(message: { role?: string; content?: unknown } | undefined): boolean {
  return message?.role === "user" && textOf(message.content) !== "";
}

function textOf(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.map((part) => (/^(?:\w+_)?text$/.test(part?.type) ? String(part.text) : "")).join("");
}
