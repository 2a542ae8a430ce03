import type { AgentInput, AgentReply } from "../../core/agent.js";
import { InfraError } from "../../core/errors.js";
import { isObject, type JsonObject, preview } from "../../core/json.js";
import { asChatMessages } from "../../formats/as-chat.js";
import { decodeText } from "../../formats/text.js";
import { redacted } from "../../privacy/secrets.js";

const MAX_MEGABYTES = 16;
export const MAX_REPLY_BYTES = MAX_MEGABYTES * 1024 * 1024;

export function tooLong(what: string): Error {
  return new Error(`${what} is larger than the limit of ${MAX_MEGABYTES} MB.`);
}

/** All that an outside agent is told for one turn. Nothing in it says what is expected. */
export function requestOf({ input, messages, trial }: AgentInput): object {
  return { input, messages: asChatMessages(messages), trial };
}

export function plainReply(bytes: Uint8Array): string {
  return decodeText(bytes).replaceAll("\r\n", "\n").trim();
}

/** The object in this text, if it is meant for us: one with `reply` or `outage`. */
export function answerIn(text: string): JsonObject | undefined {
  if (!text.includes('"reply"') && !text.includes('"outage"')) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) && ("reply" in value || "outage" in value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Throws the outage that an answer reports. Null stands for a field that is left out, as many languages write it. */
export function replyFrom(answer: JsonObject): AgentReply {
  const { reply, outage, retryAfter, usage, model, costUsd, messages, context } = answer;
  if (outage) {
    const retryAfterMs = typeof retryAfter === "number" && retryAfter >= 0 ? retryAfter * 1000 : undefined;
    const message = `The agent reported an outage: ${typeof outage === "string" ? outage : preview(redacted(outage))}`;
    throw new InfraError(message, { retryAfterMs, rateLimited: retryAfterMs !== undefined });
  }
  if (typeof reply !== "string") throw new Error(`Its "reply" is ${preview(redacted(reply ?? null), 60)}, not text.`);
  const fields = Object.entries({
    reply,
    usage,
    costUsd,
    messages,
    context,
    model: typeof model === "string" ? model : null,
  });
  return Object.fromEntries(fields.filter(([, value]) => (value ?? null) !== null)) as unknown as AgentReply;
}
