import type { Message } from "../core/transcript.js";

export type OutgoingChatMessage =
  | { role: Message["role"]; content: string; tool_calls?: ChatCall[] }
  | { role: "tool"; tool_call_id: string; content: string };

interface ChatCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

/** A conversation in the form of OpenAI's chat completions, which nearly every framework takes. */
export function asChatMessages(messages: readonly Message[]): OutgoingChatMessage[] {
  return messages.flatMap(({ role, content, calls = [] }, at): OutgoingChatMessage[] => {
    if (calls.length === 0) return [{ role, content }];
    const idOf = (nth: number): string => givenCallId(at, nth);
    const requests = calls.map(({ name, args = {} }, nth): ChatCall => {
      return { id: idOf(nth), type: "function", function: { name, arguments: JSON.stringify(args) } };
    });
    const results = calls.map(({ result, error }, nth) => ({
      role: "tool" as const,
      tool_call_id: idOf(nth),
      content: error ?? resultText(result),
    }));
    return [{ role, content, tool_calls: requests }, ...results];
  });
}

/** A tool's result as a model is shown it. */
export function resultText(result: unknown): string {
  return typeof result === "string" ? result : JSON.stringify(result ?? null);
}

/** Model APIs want an id for each call, and those that a task supplies have none. */
export function givenCallId(message: number, nth: number): string {
  return `given_${message}_${nth}`;
}
