// Makes a copy of a LangChain agent or graph in which the tools lead to the environment.
import { isObject } from "../../core/json.js";
import type { Untyped } from "../../core/transcript.js";
import { copyWith } from "./adapter.js";
import type { LangChainOptions } from "./adapters.js";
import type { Relay } from "./relay.js";

/** Tells the callbacks that a tool is one of the copies. */
export const ROUTED_TAG = "trialgate:routed";

export function nativeTools(relay: Relay, { tool }: LangChainOptions): unknown[] {
  return Object.entries(relay.turn.tools).map(([name, { description, inputSchema }]) => {
    // LangChain's validator writes to the schema.
    const described = tool?.(() => {}, { name, description, schema: structuredClone(inputSchema) });
    relay.known.add(name);
    return leadToEnvironment(described, relay);
  });
}

/** Replaces the tools of every tool node that can be found. One that is hidden in a function is left to the callbacks. */
export function routeGraph(agent: Untyped, relay: Relay): Untyped {
  const copy = agent.withConfig({});
  const [graph, copiedGraph] = [agent.graph ?? agent, copy.graph ?? copy];
  const nodes = Object.entries<Untyped>(graph.nodes).map(([name, node]) => {
    const bound = routeNode(node.bound, relay);
    if (bound === node.bound) return [name, copiedGraph.nodes[name]];
    return [name, copyWith(node, { bound, subgraphs: bound.lg_is_pregel ? [bound] : node.subgraphs })];
  });
  Object.assign(copiedGraph, {
    nodes: Object.fromEntries(nodes),
    checkpointer: graph.checkpointer,
    store: graph.store,
  });
  return copy;
}

function routeNode(node: Untyped, relay: Relay): Untyped {
  if (node?.lg_is_pregel) return routeGraph(node, relay);
  if (Array.isArray(node?.tools) && typeof node.runTool === "function") {
    const tools = node.tools.map((tool: Untyped) => routeTool(tool, relay));
    // The node of `createAgent` has private members, which only its constructor can make.
    if (node.options) return new node.constructor(tools, node.options);
    const copy = copyWith(node, { tools, func: (input: unknown, config: unknown) => copy.run(input, config) });
    return copy;
  }
  // What `withRetry` and `withConfig` wrap.
  const bound = node?.bound && routeNode(node.bound, relay);
  return bound === node?.bound ? node : copyWith(node, { bound });
}

function routeTool(tool: Untyped, relay: Relay): Untyped {
  if (tool.tags?.includes(ROUTED_TAG)) return tool;
  if (relay.routes(tool.name)) return leadToEnvironment(tool, relay);
  if (baseOf(tool)) return tool;
  // A runnable that serves as a tool tells no callback that it is one.
  const invoke = (call: Untyped, config: unknown): unknown => relay.runOwn(call, () => tool.invoke(call, config));
  return copyWith(tool, { invoke });
}

function leadToEnvironment(tool: Untyped, relay: Relay): Untyped {
  const { name, description, schema, tags = [] } = tool;
  const base = baseOf(tool);
  if (!base) return copyWith(tool, { invoke: (call: Untyped) => relay.call(call) });

  // Of LangChain's own class, so that it checks and formats as ever, and no code of a subclass is left to run.
  return Object.assign(Object.create(base), tool, {
    name,
    description,
    schema,
    tags: [...tags, ROUTED_TAG],
    responseFormat: "content",
    func: undefined,
    call: base.call,
    _call: (parsed: unknown, _manager: unknown, config: Untyped) =>
      relay.call({ id: config?.toolCall?.id, name, args: isObject(parsed) ? parsed : { input: parsed } }),
    invoke(input: Untyped, config: unknown) {
      return base.invoke.call(this, input, config).catch((error: unknown) => {
        if (input?.type === "tool_call") relay.reject(input, "invalid", error);
        throw error;
      });
    },
  });
}

/** The prototype of `StructuredTool`. */
function baseOf(tool: object): Untyped {
  let base: object | undefined;
  for (let each = Object.getPrototypeOf(tool); each; each = Object.getPrototypeOf(each)) {
    if (Object.hasOwn(each, "call")) base = each;
  }
  return base;
}
