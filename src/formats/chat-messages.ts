import * as z from "zod";

export { transcriptOfChat } from "./chat-transcript.js";

const textParts = z
  .array(z.object({ type: z.string(), text: z.string().optional() }))
  .transform((parts) => parts.map(({ type, text }) => text ?? `[${type}]`).join("\n"));

/** A message of OpenAI's chat completions, which most frameworks also use for their logs. */
export const chatMessageSchema = z.object({
  role: z.enum(["system", "developer", "user", "assistant", "tool"]),
  content: z.union([z.string(), textParts]).nullish(),
  reasoning_content: z.string().nullish(),
  tool_calls: z
    .array(z.object({ id: z.string().nullish(), function: z.object({ name: z.string(), arguments: z.unknown() }) }))
    .nullish(),
  tool_call_id: z.string().nullish(),
});

export type ChatMessage = z.output<typeof chatMessageSchema>;
