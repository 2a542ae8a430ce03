import type { ModelMessage } from "ai";
import type { AgentInput } from "../core/agent.js";
import type { SimulatedUser } from "../core/task.js";
import type { Message } from "../core/transcript.js";
import type { Model } from "../models/model.js";
import { stepUntilReply } from "./model-steps.js";
import { GREETING, SILENCE, STOP_MARKER, userPrompt } from "./user-prompt.js";

/** Is told the messages since it last spoke. Resolves to its next one, or to undefined if it has left. */
export type User = (news: readonly Message[]) => string | undefined | Promise<string | undefined>;

export type UserStage = Pick<AgentInput, "tools" | "callTool" | "signal"> & {
  record: Pick<AgentInput["record"], "modelCall" | "waiting">;
};

const MAX_STEPS = 20;
const ignore = (): void => {};

/** A model that plays the user. It sees what the agent says, but none of its calls. */
export function simulatedUser(model: Model, role: SimulatedUser, { tools, callTool, signal, record }: UserStage): User {
  const messages: ModelMessage[] = [];
  const system = userPrompt(role, Object.keys(tools).length > 0);
  const request = { system, messages, tools, sampling: {}, signal, waiting: record.waiting };
  const speaker = { callTool, record: { message: ignore, reasoning: ignore, modelCall: record.modelCall } };
  let isLeaving = false;

  return async (news) => {
    if (isLeaving) return undefined;
    const isOpening = messages.length === 0 && news.every(({ role }) => role === "system");
    hear(messages, news);
    const said = await stepUntilReply(model, request, speaker, MAX_STEPS);
    if (said === undefined) throw new Error(`it was still calling tools after ${MAX_STEPS} steps`);
    isLeaving = said.includes(STOP_MARKER);
    // "Yes, cancel it" with the marker still needs the agent's answer.
    const text = said.replaceAll(STOP_MARKER, "").trim();
    if (/[\p{L}\p{N}]/u.test(text) || (text !== "" && !isLeaving)) return text;
    if (!isLeaving || isOpening) throw new Error("it said nothing");
    return undefined;
  };
}

/** To the model that plays the user, the agent is the other side: the roles are swapped. */
function hear(messages: ModelMessage[], news: readonly Message[]): void {
  const spoken = news.filter(({ role, content }) => role !== "system" && content !== "");
  if (messages.length === 0 && spoken[0]?.role !== "assistant") messages.push({ role: "user", content: GREETING });
  for (const { role, content } of spoken) {
    const last = messages.at(-1);
    if (role === "user") messages.push({ role: "assistant", content });
    else if (last?.role === "user") last.content += `\n\n${content}`;
    else messages.push({ role: "user", content });
  }
  if (messages.at(-1)?.role !== "user") messages.push({ role: "user", content: SILENCE });
}
