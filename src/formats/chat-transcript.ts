import type { Json } from "../core/json.js";
import type { CallEntry, Transcript } from "../core/transcript.js";
import type { ChatMessage } from "./chat-messages.js";
import { structureOrText } from "./json-text.js";

/** What the message format leaves to the program that wrote the log. */
export interface ChatDialect<Message> {
  /** Whether the call that a tool message answers succeeded. */
  statusOf(toolMessage: Message): CallEntry["status"];
  /** Text sent along with a call never reached the user, and so counts as reasoning. */
  hidesTextBesideCalls?: boolean;
}

/** Joins each call to its result. Calls of one message share a step; one that got no answer stays pending. */
export function transcriptOfChat<Message extends ChatMessage>(
  messages: readonly Message[],
  dialect: ChatDialect<Message>,
): Transcript {
  const transcript: Transcript = [];
  // Models reuse ids, or give none. So a result answers the latest message that has its id, in the order of the calls.
  const waiting = new Map<string, CallEntry[]>();
  let step = 0;

  for (const message of messages) {
    const { role, content, reasoning_content: reasoning } = message;
    if (role === "tool") {
      const call = waiting.get(message.tool_call_id ?? "")?.shift();
      if (call) settle(call, dialect.statusOf(message), content ?? "", step);
      continue;
    }
    const calls = message.tool_calls ?? [];
    if (reasoning) transcript.push({ type: "reasoning", content: reasoning });
    if (content && calls.length > 0 && dialect.hidesTextBesideCalls) transcript.push({ type: "reasoning", content });
    else if (content) transcript.push({ type: "message", role: role === "developer" ? "system" : role, content });

    if (calls.length > 0) step += 1;
    for (const { id } of calls) waiting.set(id ?? "", []);
    for (const { id, function: tool } of calls) {
      const call: CallEntry = { type: "call", name: tool.name, args: argsOf(tool.arguments), status: "pending", step };
      if (role === "user") call.by = "user";
      waiting.get(id ?? "")?.push(call);
      transcript.push(call);
    }
  }
  return transcript;
}

/** Text that is not valid JSON stays text. */
export function argsOf(sent: unknown): unknown {
  return typeof sent === "string" && sent !== "" ? structureOrText(sent) : sent || {};
}

function settle(call: CallEntry, status: CallEntry["status"], answer: string, step: number): void {
  call.status = status;
  if (status === "ok") call.result = structureOrText(answer) as Json;
  else call.error = answer;
  if (step > call.step) call.endStep = step;
}
