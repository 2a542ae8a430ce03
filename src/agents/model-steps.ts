import type { ModelMessage, ToolResultPart } from "ai";
import type { AgentInput } from "../core/agent.js";
import { isToolError } from "../core/errors.js";
import type { EarlierCall, Message } from "../core/transcript.js";
import { givenCallId } from "../formats/as-chat.js";
import type { GenerateRequest, RequestedCall } from "../models/generate.js";
import type { Model } from "../models/model.js";

export type Speaker = Pick<AgentInput, "callTool"> & {
  record: Pick<AgentInput["record"], "message" | "reasoning" | "modelCall">;
};

/** The model was cut off by the agent's own limit on steps. */
export class StepLimitError extends Error {
  override readonly name = "StepLimitError";

  constructor(steps: number, setting: string) {
    super(`its model was still calling tools after ${steps} steps (${setting}).`);
  }
}

/** Lets a model call tools until it answers without a call, adding all to `request.messages`. Undefined if it never does. */
export async function stepUntilReply(
  model: Model,
  request: GenerateRequest,
  { record, callTool }: Speaker,
  maxSteps: number,
): Promise<string | undefined> {
  const { generate } = await import("../models/generate.js");
  for (let step = 0; step < maxSteps; step++) {
    const { text, reasoning, calls, usage, messages } = await generate(model, request);
    request.messages.push(...messages);
    if (reasoning) record.reasoning(reasoning);
    if (text && calls.length > 0) record.message(text);
    await record.modelCall({ model: model.name, usage });
    if (calls.length === 0) return text;
    request.messages.push({ role: "tool", content: await Promise.all(calls.map((call) => answer(call, callTool))) });
  }
  return undefined;
}

/** A conversation in the AI SDK's form. */
export function asModelMessages(messages: readonly Message[]): ModelMessage[] {
  return messages.flatMap(({ role, content, calls = [] }, at): ModelMessage[] => {
    if (calls.length === 0) return [{ role, content }];
    const made = calls.map((call, nth) => ({ ...call, id: givenCallId(at, nth) }));
    const requests = made.map(({ id, name, args = {} }) => ({
      type: "tool-call" as const,
      toolCallId: id,
      toolName: name,
      input: args,
    }));
    return [
      { role: "assistant", content: [...(content ? [{ type: "text" as const, text: content }] : []), ...requests] },
      { role: "tool", content: made.map((call) => resultPart(call, call)) },
    ];
  });
}

async function answer(call: RequestedCall, callTool: AgentInput["callTool"]): Promise<ToolResultPart> {
  try {
    return resultPart(call, { result: await callTool(call.name, call.args) });
  } catch (error) {
    if (!isToolError(error)) throw error;
    return resultPart(call, { error: error.message });
  }
}

function resultPart(
  { id, name }: Pick<RequestedCall, "id" | "name">,
  { result = null, error }: Pick<EarlierCall, "result" | "error">,
): ToolResultPart {
  const part = { type: "tool-result", toolCallId: id, toolName: name } as const;
  if (error !== undefined) return { ...part, output: { type: "error-text", value: error } };
  return {
    ...part,
    output: typeof result === "string" ? { type: "text", value: result } : { type: "json", value: result },
  };
}
