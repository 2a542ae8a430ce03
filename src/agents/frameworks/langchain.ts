import { randomUUID } from "node:crypto";
import { SetupError } from "../../core/errors.js";
import type { Untyped } from "../../core/transcript.js";
import { asChatMessages, resultText } from "../../formats/as-chat.js";
import { type Conversation, forTrial } from "./adapter.js";
import type { LangChainOptions } from "./adapters.js";
import { callbacksFor } from "./langchain-callbacks.js";
import { routeGraph } from "./langchain-tools.js";
import type { Relay } from "./relay.js";

export { nativeTools } from "./langchain-tools.js";

export function open(agent: Untyped, relay: Relay, options: LangChainOptions): Conversation {
  const graph = routeGraph(agent, relay);
  const { trial, record } = relay.turn;
  const { callbacks = [], configurable, ...runOptions } = forTrial(options.runOptions, trial);
  const config = {
    ...runOptions,
    // A thread of its own, so that a checkpointer shows no trial what another did.
    configurable: { ...configurable, thread_id: randomUUID() },
    callbacks: [...callbacks, callbacksFor(relay, options.outputTools ?? [])],
  };
  let state = forTrial(options.state, trial);
  let isFirst = true;

  return async ({ messages, input, signal }) => {
    const news = isFirst ? asChatMessages(messages) : [{ role: "user", content: input }];
    const isKept = !isFirst && graph.checkpointer;
    const given = isKept ? { messages: news } : { ...state, messages: [...(state.messages ?? []), ...news] };
    const { structuredResponse, __interrupt__, ...result } = (await graph.invoke(given, { ...config, signal })) ?? {};
    if (!Array.isArray(result.messages)) {
      const remedy = "Give its state a list named `messages`, or write the agent as a function.";
      throw new SetupError({ place: "langChain", message: "The graph returned no messages.", remedy });
    }
    [state, isFirst] = [result, false];

    const made: Untyped[] = result.messages.slice(result.messages.findLastIndex(isUsers) + 1);
    // Text beside a call is recorded already.
    const said = made.filter((message) => isAgents(message) && !message.tool_calls?.length).map(textOf);
    const last = made.at(-1);
    const reply = isAgents(last) && !last.tool_calls?.length ? said.pop() : undefined;
    for (const text of said) record.message(text);
    if (structuredResponse !== undefined) return resultText(structuredResponse);
    // A tool with `returnDirect` has the last word.
    return reply ?? (last?.type === "tool" ? textOf(last) : "");
  };
}

const isUsers = (message: Untyped): boolean => message?.type === "human" || message?.role === "user";
const isAgents = (message: Untyped): boolean => message?.type === "ai" || message?.role === "assistant";
const textOf = (message: Untyped): string => message.text ?? resultText(message.content);
