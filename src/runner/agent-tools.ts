import type { AgentInput, AgentTool } from "../core/agent.js";
import { SetupError } from "../core/errors.js";
import { apartFromAgent } from "../core/process-scope.js";
import type { Toolbox } from "../environments/tool.js";
import { deliver, type Witness } from "../environments/witness.js";

type CallTool = AgentInput["callTool"];

const CALL_TOOL = Symbol("callTool");

/** Names that `await`, JSON.stringify and test libraries probe for. */
const PROBES = new Set(["then", "toJSON", "asymmetricMatch", "$$typeof", "nodeType"]);

/** Makes `tools.anything()` a call, so that an attempt at a tool that does not exist is recorded too. */
const unknownTools: object = new Proxy(
  {},
  {
    get(target, name, tools: { [CALL_TOOL]: CallTool }): unknown {
      if (typeof name === "symbol" || name in target || PROBES.has(name)) return Reflect.get(target, name, tools);
      return (args: unknown) => tools[CALL_TOOL](name, args);
    },
  },
);

/** What an agent gets once its trial is over. A rejection would be caught and retried by some, for ever. */
export const parked = (): Promise<never> => new Promise(() => {});

export async function callThrough(witness: Witness, name: string, args: unknown, step?: number): Promise<unknown> {
  const answer = await apartFromAgent(() => witness.call(name, args, step));
  return answer ? deliver(answer) : parked();
}

/** The `tools` that an agent is given. */
export function agentTools(toolbox: Toolbox, callTool: CallTool): AgentInput["tools"] {
  const tools: Record<string | symbol, unknown> = { [CALL_TOOL]: callTool };
  for (const [name, { description, inputSchema }] of toolbox) {
    const tool = ((args: unknown) => callTool(name, args)) as AgentTool;
    tool.description = description;
    if (inputSchema) tool.inputSchema = inputSchema;
    else Object.defineProperty(tool, "inputSchema", { get: () => refuseMissingSchema(name) });
    tools[name] = tool;
  }
  return Object.setPrototypeOf(tools, unknownTools);
}

/** A model that was shown a made-up schema would fail for a reason that is not its own. */
function refuseMissingSchema(name: string): never {
  throw new SetupError({
    place: `environment, tools.${name}.input`,
    message: "The agent needs this tool's JSON Schema, and its schema library does not provide one.",
    remedy: "Give JSON Schema, or a schema that can write it (for valibot, wrap it in toStandardJsonSchema).",
  });
}
