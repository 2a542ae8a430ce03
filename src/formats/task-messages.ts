// Conversations, tool definitions and calls, as Foundry and the model APIs write them.
import { isObject, type JsonObject, preview } from "../core/json.js";
import type { CannedTool } from "../core/task.js";
import type { EarlierCall, Message, Untyped } from "../core/transcript.js";
import { readAgentMessages } from "./agent-messages.js";
import { argsOf } from "./chat-transcript.js";
import { typed } from "./task-arguments.js";
import { refuse, textOf } from "./task-cells.js";

const isOwnMessage = (message: unknown): boolean =>
  isObject(message) &&
  typeof message.content === "string" &&
  /^(?:system|user|assistant)$/.test(String(message.role)) &&
  Object.keys(message).every((key) => key === "role" || key === "content" || key === "calls");

export function messagesIn(given: unknown): Message[] {
  if (!Array.isArray(given))
    refuse(`${preview(given, 40)} is not a list of messages.`, 'Write [{ "role": …, "content": … }].');
  const list = given.map(withPlainParts);
  if (list.every(isOwnMessage)) return typed(list) as Message[];
  const { transcript, unreadable } = readAgentMessages(list);
  // An image would be left out, and the task would ask something else.
  const [at] = [...unreadable, list.findIndex(hasMedia)];
  if (at !== undefined && at >= 0) {
    refuse(
      `Message ${at + 1} is not made of text, tool calls and their results.`,
      "Give it a `role` and a text as `content`.",
    );
  }
  const messages: Message[] = [];
  let step: number | undefined;
  for (const entry of transcript) {
    if (entry.type === "message") messages.push({ role: entry.role, content: entry.content });
    if (entry.type !== "call") continue;
    const last = messages.at(-1);
    if (last?.role !== "assistant" || (last.calls && step !== entry.step))
      messages.push({ role: "assistant", content: "" });
    const { name, args, result, error } = entry;
    const message = messages.at(-1) as Message;
    message.calls = [...(message.calls ?? []), { name, args, result, error } as EarlierCall];
    step = entry.step;
  }
  return messages;
}

function hasMedia({ content }: Untyped): boolean {
  return Array.isArray(content) && content.some((part) => /image|audio|video|file|document/.test(part?.type));
}

/** Foundry keeps a result under `tool_result`, and its call's id on the message. Older files wrap a call likewise. */
function withPlainParts(message: Untyped): Untyped {
  if (!isObject(message as unknown)) return {};
  if (!Array.isArray(message.content)) return { ...message, content: textOf(message.content) };
  const content = message.content.map((part: Untyped) => {
    if (part?.tool_result !== undefined)
      return { tool_call_id: message.tool_call_id, ...part, output: part.tool_result };
    return part?.tool_call ? { ...part.tool_call, type: "tool_call" } : part;
  });
  return { ...message, content };
}

/** A recorded conversation up to the user's last message, and the sources of the reply to that. */
export function askedIn(conversation: Untyped): { messages: Message[]; context?: unknown } {
  const given = conversation?.messages ?? conversation;
  const messages = messagesIn(given);
  const end = messages.findLastIndex(({ role }) => role === "user");
  const reply = given.at(-1);
  return { messages: messages.slice(0, end + 1), context: reply?.context ?? conversation.context ?? undefined };
}

/** Each tool answers as it first did in the recorded response, or else with null. */
export function toolsIn(definitions: unknown, response: unknown): Record<string, CannedTool> {
  const recorded = Array.isArray(response) ? readAgentMessages(response.map(withPlainParts)).transcript : [];
  const calls = recorded.filter((entry) => entry.type === "call");
  const entries = [definitions].flat().map((definition: Untyped) => {
    const { name, description, parameters } = definition?.function ?? definition ?? {};
    if (typeof name !== "string") refuse(`The tool ${preview(definition, 40)} has no name.`, "Give it a `name`.");
    const result = calls.find((call) => call.name === name && call.status === "ok")?.result;
    return [name, { description: description ?? undefined, input: parameters ?? undefined, result }];
  });
  return Object.fromEntries(entries);
}

/** An expected call in our form, from a name or from the form of a model API. */
export function callIn(call: Untyped): unknown {
  if (typeof call === "string") return { name: call };
  if (Array.isArray(call)) return call.map(callIn);
  if (!isObject(call as unknown) || !(call.function ?? call.arguments ?? call.type)) return call;
  const { function: inner, ...outer } = call;
  const flat = { ...outer, ...(typeof inner === "string" ? { name: inner } : inner) };
  const { name, arguments: sent, type, id, index, tool_call_id, ...rest } = flat;
  return sent === undefined ? { name, ...rest } : { name, args: argsOf(sent) as JsonObject, ...rest };
}
