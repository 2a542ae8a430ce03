import { SetupError } from "../../core/errors.js";
import type { Untyped } from "../../core/transcript.js";
import { resultText } from "../../formats/as-chat.js";
import { asModelMessages, StepLimitError } from "../model-steps.js";
import { type Conversation, forTrial } from "./adapter.js";
import type { AiSdkOptions } from "./adapters.js";
import type { AskedCall, Relay } from "./relay.js";

type Settings = Record<string, Untyped>;

export function nativeTools(relay: Relay): Settings {
  const tools = Object.entries(relay.turn.tools).map(([name, { description, inputSchema }]) => {
    // What the SDK's `jsonSchema()` makes. The environment checks the arguments.
    const schema = { [Symbol.for("vercel.ai.schema")]: true, jsonSchema: inputSchema, validate: undefined };
    return [name, { description, inputSchema: schema, execute: executeIn(relay, name) }];
  });
  return Object.fromEntries(tools);
}

export function open(agent: Untyped, relay: Relay, options: AiSdkOptions): Conversation {
  const runOptions = forTrial(options.runOptions, relay.turn.trial);
  const history: unknown[] = [];
  let modelCalls = 0;
  let stopWhen: Untyped[] = [];

  const prepare = (settings: Settings): Settings => {
    const { tools, endings } = routeTools(settings.tools ?? {}, relay);
    stopWhen = [settings.stopWhen ?? []].flat();
    const onLanguageModelCallEnd = async (event: Settings): Promise<void> => {
      modelCalls += 1;
      await hearModel(event, relay, endings);
      await settings.onLanguageModelCallEnd?.(event);
    };
    const onLanguageModelCallStart = (event: Settings): unknown => {
      relay.settle();
      return settings.onLanguageModelCallStart?.(event);
    };
    return { ...settings, tools, allowSystemInMessages: true, onLanguageModelCallStart, onLanguageModelCallEnd };
  };
  const generate = (call: Settings): Promise<Settings> => {
    if (typeof agent.generate !== "function") return options.generateText?.(prepare({ ...agent, ...call }));
    // The agent's own `prepareCall` may bring other tools, so they are routed after it.
    const prepareCall = async (given: Settings): Promise<Settings> =>
      prepare((await agent.settings.prepareCall?.(given)) ?? given);
    return rebuilt(agent, { ...agent.settings, prepareCall }).generate(call);
  };

  return async ({ messages, input, signal }) => {
    history.push(...(history.length === 0 ? asModelMessages(messages) : [{ role: "user", content: input }]));
    const result = await generate({ ...runOptions, messages: [...history], abortSignal: signal });
    if (modelCalls === 0) {
      const message = "This version of the AI SDK does not tell of its model calls.";
      throw new SetupError({ place: "aiSdk", message, remedy: "Use AI SDK 7, or write the agent as a function." });
    }
    if (await wasCutOff(result, stopWhen)) throw new StepLimitError(result.steps.length, "stopWhen");
    history.push(...result.responseMessages);
    const { toolCalls, toolResults } = result.finalStep;
    const answer = toolCalls.findLast(({ toolName }: Settings) => !relay.known.has(toolName));
    return result.text || (answer && !answer.invalid && toolResults.length === 0 ? resultText(answer.input) : "");
  };
}

/** The SDK ends a loop at its limit on steps without a word. An agent of one step has no loop to cut off. */
async function wasCutOff({ steps, finalStep }: Settings, stopWhen: Untyped[]): Promise<boolean> {
  const answers = finalStep.content.filter(({ type }: Settings) => type === "tool-result" || type === "tool-error");
  const wouldGoOn =
    answers.length === finalStep.toolCalls.length &&
    answers.some(({ providerExecuted }: Settings) => !providerExecuted);
  if (steps.length < 2 || !wouldGoOn) return false;

  // A condition that holds whatever the steps contain only counts them.
  const blank = steps.map(({ model }: Settings) => ({ model }));
  const holds = async (condition: Untyped, given: unknown[]): Promise<unknown> => condition({ steps: given });
  for (const condition of stopWhen) {
    if (!(await holds(condition, blank).catch(() => false)) && (await holds(condition, steps))) return false;
  }
  return true;
}

/** Made by the SDK's own class, because a subclass may take other arguments and bring its own tools back. */
function rebuilt(agent: object, settings: Settings): Untyped {
  let base = Object.getPrototypeOf(agent);
  while (Object.getPrototypeOf(base) !== Object.prototype) base = Object.getPrototypeOf(base);
  return Object.assign(Object.create(Object.getPrototypeOf(agent)), agent, new base.constructor(settings));
}

function executeIn(relay: Relay, name: string): (args: unknown, details?: Settings) => Promise<unknown> {
  return (args, details) => relay.call({ id: details?.toolCallId, name, args });
}

/** `endings` are the tools without code that the environment lacks: a call of one is the model's way to answer. */
function routeTools(given: Settings, relay: Relay): { tools: Settings; endings: Set<string> } {
  const endings = new Set<string>();
  const route = (name: string, tool: Settings): Settings => {
    if (tool.isProviderExecuted) relay.keepOwn(name, "runs at the model's provider");
    else if (!tool.execute && !Object.hasOwn(relay.turn.tools, name)) endings.add(name);
    else if (relay.routes(name)) return { ...tool, execute: executeIn(relay, name) };
    if (!tool.execute) return tool;
    const execute = (args: unknown, details: Settings): Promise<unknown> =>
      relay.runOwn({ id: details.toolCallId, name, args }, () => lastOf(tool.execute(args, details)));
    return { ...tool, execute };
  };
  const tools = Object.entries(given).map(([name, tool]) => [name, route(name, tool)]);
  return { tools: Object.fromEntries(tools), endings };
}

/** A tool may yield interim results, of which the model gets the last. */
async function lastOf(output: Untyped): Promise<unknown> {
  if (!output?.[Symbol.asyncIterator]) return output;
  let last: unknown;
  for await (const each of output) last = each;
  return last;
}

async function hearModel(
  { provider, modelId, usage, content }: Settings,
  relay: Relay,
  endings: Set<string>,
): Promise<void> {
  const partsOf = (type: string): Settings[] => content.filter((part: Settings) => part.type === type);
  const textOf = (type: string): string => partsOf(type).reduce((all, { text }) => all + text, "");
  const asked = (part: Settings): AskedCall => ({ id: part.toolCallId, name: part.toolName, args: part.input });
  const calls = partsOf("tool-call").filter(({ toolName }) => !endings.has(toolName));

  const model = `${provider.split(".")[0]}/${modelId}`;
  await relay.modelAnswered({
    model,
    usage,
    text: textOf("text"),
    reasoning: textOf("reasoning"),
    calls: calls.map(asked),
  });
  for (const call of calls) {
    if (call.invalid) relay.reject(asked(call), "invalid", call.error);
    else if (call.providerExecuted && relay.known.has(call.toolName)) {
      const ending = content.findLast(({ toolCallId }: Settings) => toolCallId === call.toolCallId);
      relay.beginOwn(asked(call))(ending.type === "tool-error" ? { error: ending.error } : { result: ending.output });
    }
  }
}
