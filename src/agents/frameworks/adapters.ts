// No framework is a dependency, so their objects are typed by the few members that tell them apart.
import type { Agent } from "../../core/agent.js";
import type { Untyped } from "../../core/transcript.js";
import { type AdapterOptions, adapt, FOR_TRIAL, type ForTrial, FUNCTION, NAMES, type Source } from "./adapter.js";

type AnyFunction = (...args: Untyped[]) => Untyped;

const isFunction = (value: unknown): boolean => typeof value === "function";

/** A `ToolLoopAgent`, or the settings that you pass to `generateText`. */
export type AiSdkAgent = { generate: AnyFunction; tools: unknown } | { model: unknown; [setting: string]: unknown };

export interface AiSdkOptions extends AdapterOptions {
  /** `generateText` from "ai", for an agent that is given as settings. */
  generateText?: AnyFunction;
}

/** Tests an agent of the AI SDK, with its tools routed to the environment's. */
export function aiSdk(agent: Source<AiSdkAgent, Record<string, Untyped>>, options: AiSdkOptions = {}): Agent {
  return adapt<AiSdkOptions>(
    {
      name: "aiSdk",
      rules: { generateText: FUNCTION },
      check: (given, { generateText }) => {
        if (isFunction(given) || (isFunction(given?.generate) ? given.prepareCall : given?.model && generateText))
          return;
        const remedy = "Pass a ToolLoopAgent, or write aiSdk({ model, instructions, tools }, { generateText }).";
        return { message: "This is no agent of the AI SDK, version 7.", remedy };
      },
      describe: (given) => {
        const { model, instructions, system, tools = {} } = given.settings ?? given;
        return { model: model?.modelId ?? model, prompt: instructions ?? system, tools: Object.keys(tools) };
      },
      load: () => import("./ai-sdk.js"),
    },
    agent,
    options,
  );
}

/** What `createAgent` or `createReactAgent` returns, or any compiled graph whose state has `messages`. */
export interface LangChainAgent {
  invoke: AnyFunction;
  withConfig: AnyFunction;
}

export interface LangChainOptions extends AdapterOptions {
  /** `tool` from "@langchain/core/tools", for an agent that is built from the environment's tools. */
  tool?: AnyFunction;
  /** The graph's input besides `messages`. */
  state?: ForTrial;
  /** Schemas that the model is offered as tools only to shape its answer. No code stands behind them. */
  outputTools?: readonly string[];
}

/** Tests an agent of LangChain or LangGraph, with its tools routed to the environment's. */
export function langChain(agent: Source<LangChainAgent, Untyped[]>, options: LangChainOptions = {}): Agent {
  return adapt<LangChainOptions>(
    {
      name: "langChain",
      rules: { tool: FUNCTION, state: FOR_TRIAL, outputTools: NAMES },
      check: (given, { tool }) => {
        if (isFunction(given) ? tool : (given?.graph ?? given)?.lg_is_pregel) return;
        if (!isFunction(given)) {
          const remedy = "Pass what createAgent returns, or a graph after .compile().";
          return { message: "This is no agent of LangChain and no compiled graph.", remedy };
        }
        const remedy = 'Import tool from "@langchain/core/tools", and write langChain((tools) => …, { tool }).';
        return { message: "It needs LangChain's `tool` to make the environment's tools.", remedy };
      },
      describe: (given) => ({ nodes: Object.keys((given.graph ?? given).nodes), prompt: given.options?.systemPrompt }),
      load: () => import("./langchain.js"),
    },
    agent,
    options,
  );
}

/** An `Agent` of the OpenAI Agents SDK. */
export interface OpenaiAgent {
  name: string;
  getAllTools: AnyFunction;
}

export interface OpenaiAgentsOptions extends AdapterOptions {
  /** Your `Runner`, or `new Runner()`. */
  runner: { run: AnyFunction; config: object };
  /** What the model is told when a tool refuses. The SDK keeps a finished tool's own `errorFunction` out of reach. */
  errorFunction?: (context: Untyped, error: unknown) => unknown;
  /** Leaves the SDK's tracing as it is, which by default sends every trial to OpenAI. Default: it is turned off. */
  tracing?: boolean;
}

/** Tests an agent of the OpenAI Agents SDK, with its tools, and those of its handoffs, routed to the environment's. */
export function openaiAgents(agent: Source<OpenaiAgent, Untyped[]>, options: OpenaiAgentsOptions): Agent {
  return adapt<OpenaiAgentsOptions>(
    {
      name: "openaiAgents",
      rules: {
        // Checked below, where it is not quoted: it may hold a key.
        runner: ["a Runner", () => true],
        errorFunction: FUNCTION,
        tracing: ["true or false", (value) => typeof value === "boolean"],
      },
      check: (given, { runner }) => {
        const remedy = "Write openaiAgents(new Agent({ … }), { runner: new Runner() }).";
        if (!isFunction(runner?.run) || !runner.config) return { message: "It needs a runner.", remedy };
        if (isFunction(given) || isFunction(given?.getAllTools)) return;
        return { message: "This is no Agent of the OpenAI Agents SDK.", remedy };
      },
      describe: ({ name, instructions, model, tools }) => ({
        name,
        prompt: instructions,
        model: typeof model === "string" ? model : model?._model,
        tools: tools.map((tool: { name: string }) => tool.name),
      }),
      load: () => import("./openai-agents.js"),
    },
    agent,
    options ?? {},
  );
}
