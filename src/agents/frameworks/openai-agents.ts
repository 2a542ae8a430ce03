import { isObject } from "../../core/json.js";
import type { Message, Untyped } from "../../core/transcript.js";
import { asChatMessages, resultText } from "../../formats/as-chat.js";
import { argsOf } from "../../formats/chat-transcript.js";
import { type Conversation, copyWith, forTrial } from "./adapter.js";
import type { OpenaiAgentsOptions } from "./adapters.js";
import { routeTool } from "./openai-agents-tools.js";
import type { AskedCall, Relay } from "./relay.js";

export { nativeTools } from "./openai-agents-tools.js";

const TRACE_PROVIDER = Symbol.for("openai.agents.core.traceProvider");

export function open(first: Untyped, relay: Relay, options: OpenaiAgentsOptions): Conversation {
  const team = new Team(relay, options);
  const runner = team.runnerLike(options.runner);
  const runOptions = forTrial(options.runOptions, relay.turn.trial);
  let agent = team.copyOf(first);
  let history: unknown[] | undefined;

  return async ({ messages, input, signal }) => {
    // For the whole process, because a guardrail or a tool may start a run of its own, with the default runner.
    if (!options.tracing) (globalThis as Untyped)[TRACE_PROVIDER]?.setDisabled(true);
    const items = history ? [...history, { role: "user", content: input }] : asItems(messages);
    const result = await runner.run(agent, items, { ...runOptions, stream: false, signal });
    history = result.history;
    // After a handoff, the user goes on talking to the agent that took over.
    agent = result.lastAgent ?? agent;
    return result.interruptions?.length ? "" : resultText(result.finalOutput ?? "");
  };
}

/** One trial's copies of an agent and of all that it can hand off to. */
class Team {
  private readonly copies = new Map<object, Untyped>();
  private readonly tools = new WeakMap<object, object>();
  /** While one runs, a model call is a sub-agent's, whose tools are its own affair. */
  private ownToolsRunning = 0;

  constructor(
    private readonly relay: Relay,
    private readonly options: OpenaiAgentsOptions,
  ) {}

  runnerLike({ config, eventEmitter, constructor: Runner }: Untyped): Untyped {
    const getModel = async (name?: string): Promise<object> =>
      this.watched(await config.modelProvider.getModel(name), name);
    const tracingDisabled = config.tracingDisabled || !this.options.tracing;
    const runner = new Runner({
      ...config,
      model: this.watched(config.model),
      modelProvider: { getModel },
      tracingDisabled,
    });
    return Object.assign(runner, { eventEmitter });
  }

  copyOf(agent: Untyped): Untyped {
    if (this.copies.has(agent)) return this.copies.get(agent);
    if (agent.capabilities) this.relay.keepOwn(agent.name, "is a sandbox agent, whose commands cannot be routed");
    const copy = copyWith(agent, {
      model: this.watched(agent.model),
      tools: agent.tools.map((tool: object) => this.routed(tool)),
      // These include the tools of MCP servers, which are known only now.
      getAllTools: async (...args: unknown[]) =>
        (await agent.getAllTools.apply(copy, args)).map((tool: object) => this.routed(tool)),
    });
    this.copies.set(agent, copy).set(copy, copy);
    copy.handoffs = agent.handoffs.map((target: Untyped) => {
      if (!target.onInvokeHandoff) return this.copyOf(target);
      const onInvokeHandoff = async (...args: unknown[]): Promise<unknown> =>
        this.copyOf(await target.onInvokeHandoff(...args));
      return copyWith(target, { agent: this.copyOf(target.agent), onInvokeHandoff });
    });
    return copy;
  }

  private routed(tool: object): object {
    const copy = this.tools.get(tool) ?? routeTool(tool, this.relay, this.options, (run) => this.asOwn(run));
    this.tools.set(tool, copy).set(copy, copy);
    return copy;
  }

  private async asOwn(run: () => Promise<unknown>): Promise<unknown> {
    this.ownToolsRunning += 1;
    try {
      return await run();
    } finally {
      this.ownToolsRunning -= 1;
    }
  }

  /** The model, telling the relay of each answer. A name stays a name: the provider turns it into a model. */
  private watched(model: Untyped, givenName?: string): Untyped {
    if (typeof model !== "object" || model === null) return model;
    const name = model._model ?? givenName;
    const getResponse = async (request: Untyped): Promise<unknown> => {
      const isNested = this.ownToolsRunning > 0;
      if (!isNested) this.relay.settle((id) => answerTo(id, request.input));
      const response = await model.getResponse(request);
      const spent = { model: name || undefined, usage: usageOf(response.usage) };
      await (isNested ? this.relay.modelAnswered(spent) : hearModel(spent, request, response.output, this.relay));
      return response;
    };
    // Bound to the model itself, which may have private members.
    return new Proxy(model, {
      get: (_, key) => (key === "getResponse" ? getResponse : (model[key]?.bind?.(model) ?? model[key])),
    });
  }
}

async function hearModel(spent: Untyped, request: Untyped, output: Untyped[], relay: Relay): Promise<void> {
  const partsOf = (type: string): Untyped[] => output.flatMap((item) => (item.type === type ? item.content : []));
  const isHandoff = ({ name }: Untyped): boolean => request.handoffs.some(({ toolName }: Untyped) => toolName === name);
  const functions = output.filter((item) => item.type === "function_call" && !isHandoff(item));
  // Hosted tools, and the SDK's shell, computer and patch tools.
  const builtIn = output.filter(({ type }) => type !== "function_call" && type?.endsWith("_call"));
  const asked = (item: Untyped): AskedCall => ({
    id: item.callId ?? item.id,
    name: item.type === "function_call" ? item.name : (item.name ?? item.type).replace(/_call$/, ""),
    args: argsOf(item.arguments ?? item.action ?? item.operation ?? item.providerData?.action),
  });
  for (const item of builtIn) relay.known.add(asked(item).name);

  const text = partsOf("message").reduce((all, part) => all + (part.text ?? ""), "");
  const reasoning = partsOf("reasoning").reduce((all, part) => all + part.text, "");
  const calls = [...builtIn, ...functions].map(asked);
  await relay.modelAnswered({ ...spent, text: functions.length > 0 ? text : undefined, reasoning, calls });
  if (functions.length === 0 && output.some(isHandoff)) relay.turn.record.message(text);
  for (const call of functions.map(asked)) {
    if (!isObject(call.args)) relay.reject(call, "invalid", "The arguments are no JSON object.");
  }
  for (const item of builtIn) {
    relay.beginOwn(asked(item))(item.status === "failed" ? { error: "It failed." } : { result: item.output });
  }
}

function answerTo(id: string | undefined, input: Untyped): string {
  const { output = "The SDK did not run the call." } = [input].flat().findLast((item) => item.callId === id) ?? {};
  return output.text ?? resultText(output);
}

/** The SDK keeps the details of usage in lists, with an entry for each request. */
function usageOf({ inputTokens, outputTokens, inputTokensDetails, outputTokensDetails }: Untyped = {}): object {
  const [input_tokens_details, output_tokens_details] = [inputTokensDetails?.[0], outputTokensDetails?.[0]];
  return { inputTokens, outputTokens, input_tokens_details, output_tokens_details };
}

function asItems(messages: readonly Message[]): unknown[] {
  const names = new Map<string, string>();
  return asChatMessages(messages).flatMap((message): unknown[] => {
    const status = "completed";
    if (message.role === "tool") {
      const { tool_call_id: callId, content: text } = message;
      return [
        { type: "function_call_result", callId, name: names.get(callId), status, output: { type: "text", text } },
      ];
    }
    const { role, content: text, tool_calls: calls = [] } = message;
    if (role !== "assistant") return [{ role, content: text }];
    for (const call of calls) names.set(call.id, call.function.name);
    return [
      ...(text ? [{ type: "message", role, status, content: [{ type: "output_text", text }] }] : []),
      ...calls.map((call) => ({ type: "function_call", callId: call.id, status, ...call.function })),
    ];
  });
}
