// A tool of the Agents SDK keeps its parser, its code and its error function in one closure, so all are replaced.
import { isToolError, messageOf } from "../../core/errors.js";
import { isObject } from "../../core/json.js";
import type { Untyped } from "../../core/transcript.js";
import { argsOf } from "../../formats/chat-transcript.js";
import type { OpenaiAgentsOptions } from "./adapters.js";
import type { Relay } from "./relay.js";

/** What the SDK tells the model when a tool without an `errorFunction` throws. */
const SDK_ERROR_TEXT = "An error occurred while running the tool. Please try again.";

type ErrorFunction = NonNullable<OpenaiAgentsOptions["errorFunction"]>;

export function nativeTools(relay: Relay, options: OpenaiAgentsOptions): unknown[] {
  const errorFunction: ErrorFunction = options.errorFunction ?? ((_, error) => messageOf(error));
  return Object.entries(relay.turn.tools).map(([name, { description, inputSchema: parameters }]) => {
    const tool = { type: "function", name, description, parameters, strict: false, errorFunction };
    const invoke = invokeIn(relay, tool, errorFunction);
    return { ...tool, invoke, needsApproval: async () => false, isEnabled: async () => true };
  });
}

export function routeTool(
  tool: Untyped,
  relay: Relay,
  options: OpenaiAgentsOptions,
  asOwn: (run: () => Promise<unknown>) => Promise<unknown>,
): object {
  const { type, name } = tool;
  if (type !== "function") {
    relay.keepOwn(name, type === "hosted_tool" ? "runs at the model's provider" : "is built into the SDK");
    return tool;
  }
  if (relay.routes(name)) {
    const fallback = options.errorFunction ?? (() => SDK_ERROR_TEXT);
    return { ...tool, invoke: invokeIn(relay, tool, tool.errorFunction === undefined ? fallback : tool.errorFunction) };
  }
  const invoke = async (context: unknown, input: string, details: Untyped): Promise<unknown> => {
    const end = relay.beginOwn({ id: details?.toolCall?.callId, name, args: argsOf(input) });
    const result = await asOwn(() => tool.invoke(context, input, details)).catch((error) => {
      end({ error });
      throw error;
    });
    end(result === SDK_ERROR_TEXT ? { error: result } : { result });
    return result;
  };
  return { ...tool, invoke };
}

function invokeIn(relay: Relay, tool: Untyped, errorFunction: ErrorFunction | null): unknown {
  const { name, parameters, strict } = tool;
  return async (context: unknown, input: string, details: Untyped) => {
    const id = details?.toolCall?.callId;
    const sent = argsOf(input);
    const args = strict ? withoutFillers(sent, relay.turn.tools[name]?.inputSchema) : sent;
    let error: unknown = strict && (await brokenLimit(args, parameters));
    if (error) relay.reject({ id, name }, "invalid", error);
    else {
      try {
        return await relay.call({ id, name, args });
      } catch (thrown) {
        if (!isToolError(thrown)) throw thrown;
        error = thrown;
      }
    }
    if (!errorFunction) throw error;
    return errorFunction(context, error);
  };
}

/** In strict mode a model must send every property, and sends null for one that it means to leave out. */
function withoutFillers(value: unknown, schema: Untyped): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutFillers(item, schema?.items));
  if (!isObject(value) || !schema?.properties) return value;
  const isFiller = (key: string): boolean =>
    value[key] === null && !schema.required?.includes(key) && !/"null"/.test(JSON.stringify(schema.properties[key]));
  const kept = Object.keys(value).filter((key) => !isFiller(key));
  return Object.fromEntries(kept.map((key) => [key, withoutFillers(value[key], schema.properties[key])]));
}

const checkers = new WeakMap<object, Untyped>();

/** What the tool's own schema has against the values. Absent and extra keys are left to the environment. */
async function brokenLimit(args: unknown, parameters: object): Promise<Error | undefined> {
  if (!checkers.has(parameters)) checkers.set(parameters, checkerOf(parameters));
  const issues: Untyped[] =
    (await checkers.get(parameters))?.safeParse(args, { reportInput: true }).error?.issues ?? [];
  const issue = issues.find(({ code, input }) => code !== "unrecognized_keys" && input !== undefined);
  return issue && new Error(`Invalid arguments: ${[...issue.path, issue.message].join(": ")}`);
}

async function checkerOf(parameters: object): Promise<unknown> {
  const { fromJSONSchema } = await import("zod");
  try {
    return fromJSONSchema(parameters as Untyped);
  } catch {
    // A keyword that cannot be checked here. The environment's schema still applies.
    return undefined;
  }
}
