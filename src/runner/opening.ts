import type { Task } from "../core/task.js";
import type { CallEntry, Message, Transcript } from "../core/transcript.js";

/** The conversation with which a task begins: a copy for the agent, and the same as the start of the transcript. */
export function openingOf({ messages: given, input }: Task): { messages: Message[]; entries: Transcript } {
  const messages = given ? structuredClone(given) : [];
  if (input !== undefined) messages.push({ role: "user", content: input });

  const entries: Transcript = [];
  for (const [at, { role, content, calls }] of messages.entries()) {
    const isAsked = role === "user" && at === messages.length - 1;
    if (content !== "" || !calls) entries.push({ type: "message", role, content, given: !isAsked || undefined });
    for (const { name, args = {}, result = null, error } of calls ? structuredClone(calls) : []) {
      const outcome: Pick<CallEntry, "status" | "result" | "error"> =
        error === undefined ? { status: "ok", result } : { status: "refused", error };
      entries.push({ type: "call", name, args, ...outcome, step: 0, given: true });
    }
  }
  return { messages, entries };
}
