import type { CallEntry, CallStatus, MessageEntry, Transcript } from "../core/transcript.js";
import { redactedJson } from "../privacy/secrets.js";

/** Raise it when the same trial would be rendered differently: that voids calibrations. */
export const RENDERING_VERSION = 1;

/** Named lists of values, in the order in which the model reads them. */
export type Sections = Record<string, unknown[]>;

const OUTCOMES: Record<CallStatus, string> = {
  ok: "succeeded",
  refused: "refused by the tool",
  invalid: "rejected for its arguments",
  unknown: "no such tool",
  broken: "the tool broke",
  pending: "never finished",
};

/** Each value is one line of JSON without a `<`, so no text can end its section, start an event or pass for a control token. */
export function render(sections: Sections): string {
  const line = (value: unknown): string =>
    redactedJson(value).replace(
      /[<\u0085\u2028\u2029]/g,
      (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
  return Object.entries(sections)
    .map(([name, values]) => [`<${name}>`, ...values.map(line), `</${name}>`].join("\n"))
    .join("\n\n");
}

/** The conversation and the calls. Reasoning is left out, since no user sees it, and so are timings, which always differ. */
export function eventsOf({ transcript, reply }: { transcript: Transcript; reply: string }): object[] {
  const events = transcript.flatMap((entry): object[] => {
    if (entry.type === "reasoning") return [];
    if (entry.type === "call") return [callEvent(entry)];
    return [{ from: entry.role === "assistant" ? "agent" : entry.role, given: entry.given, text: entry.content }];
  });
  const last = transcript[replyAt(transcript)] as MessageEntry | undefined;
  return reply === "" || last?.content === reply ? events : [...events, replyEvent(reply)];
}

export function replyEvent(text: string): object {
  return { from: "agent", text };
}

/** The position of the agent's last message; -1 if it sent none. */
export function replyAt(transcript: Transcript): number {
  return transcript.findLastIndex((entry) => entry.type === "message" && entry.role === "assistant" && !entry.given);
}

function callEvent({ by, given, name, args, status, held, fault, selfReported, result, error }: CallEntry): object {
  const outcome = held
    ? "not run: the trial ends at the decision to call"
    : fault
      ? "the tool failed"
      : OUTCOMES[status];
  return { from: by ?? "agent", given, call: name, args, outcome, result, error, reportedByAgent: selfReported };
}
