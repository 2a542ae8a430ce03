// LangChain tells its callbacks of every model and tool that a graph uses, however deep, before it runs.
import type { Untyped } from "../../core/transcript.js";
import { argsOf } from "../../formats/chat-transcript.js";
import { ROUTED_TAG } from "./langchain-tools.js";
import type { Ending, Relay } from "./relay.js";

/** The name that `createAgent` gives to a `responseFormat` without a title. */
const RESPONSE_FORMAT = /^extract-\d+$/;

const OUT_OF_REACH = "is in no ToolNode that could be found, so it cannot be routed to the environment";
const BUILD_IT =
  "Build the graph from the environment's tools, with langChain((tools) => …, { tool }); or, if the name only shapes the model's answer, list it in `outputTools`.";

export function callbacksFor(relay: Relay, outputTools: readonly string[]): object {
  const models = new Map<string, string | undefined>();
  const ownCalls = new Map<string, (ending: Ending) => void>();
  const formats = new Set(outputTools);
  const isFormat = (name: string): boolean => formats.has(name) || RESPONSE_FORMAT.test(name);

  return {
    awaitHandlers: true,

    handleChatModelStart: (...[, [messages], run, , extra, , metadata = {}]: Untyped[]) =>
      relay.guard(() => {
        const { ls_provider: provider, ls_model_name: name } = metadata;
        models.set(run, provider && name ? `${provider}/${name}` : name);
        relay.settle((id) => id && messages.findLast((message: Untyped) => message.tool_call_id === id)?.text);

        const offered = (extra?.invocation_params?.tools ?? extra?.options?.tools ?? []).flatMap(offersIn);
        // `withStructuredOutput` may force a call of its schema.
        if (extra?.options?.ls_structured_output_format && offered.length === 1) formats.add(offered[0].name);
        for (const { name, isHosted } of offered) {
          if (isHosted) relay.keepOwn(name, "runs at the model's provider");
          else if (!relay.known.has(name) && !isFormat(name)) relay.keepOwn(name, OUT_OF_REACH, BUILD_IT);
        }
      }),

    async handleLLMEnd({ generations, llmOutput }: Untyped, run: string): Promise<void> {
      const { message = {} } = generations[0]?.[0] ?? {};
      const blocksOf = (type: string): Untyped[] =>
        (message.contentBlocks ?? []).filter((block: Untyped) => block.type === type);
      const broken = (message.invalid_tool_calls ?? []).map((call: Untyped) => ({ ...call, args: argsOf(call.args) }));
      const hosted = blocksOf("server_tool_call");
      for (const { name } of hosted) relay.known.add(name);
      const thoughts = blocksOf("reasoning").map((block) => block.reasoning);

      await relay.modelAnswered({
        model: models.get(run),
        usage: message.usage_metadata ?? llmOutput?.tokenUsage,
        text: message.text,
        reasoning: thoughts.join("") || message.additional_kwargs?.reasoning_content,
        calls: [...hosted, ...(message.tool_calls ?? []), ...broken].filter(({ name }) => !isFormat(name)),
      });
      for (const call of broken) relay.reject(call, "invalid", call.error ?? "The arguments are not JSON.");
      for (const call of hosted) {
        const result = blocksOf("server_tool_call_result").find(({ toolCallId }) => toolCallId === call.id);
        relay.beginOwn(call)(result?.status === "error" ? { error: "It failed." } : { result: result?.output });
      }
    },

    handleToolStart: (...[tool, input, run, , tags, , runName, id]: Untyped[]) =>
      relay.guard(() => {
        if (tags?.includes(ROUTED_TAG)) return;
        const name = relay.nameOf(id) ?? runName ?? tool.name ?? tool.id?.at(-1);
        relay.keepOwn(name, OUT_OF_REACH, BUILD_IT);
        ownCalls.set(run, relay.beginOwn({ id, name, args: argsOf(input) }));
      }),

    handleToolEnd(output: Untyped, run: string): void {
      const answer = output?.type === "tool" ? output.content : output;
      ownCalls.get(run)?.(output?.status === "error" ? { error: answer } : { result: parsed(answer) });
    },

    handleToolError: (error: unknown, run: string) => ownCalls.get(run)?.({ error }),
  };
}

function parsed(answer: unknown): unknown {
  return typeof answer === "string" && answer !== "" ? argsOf(answer) : answer;
}

/** The tools in one entry of a request, in the form of OpenAI, Anthropic, Gemini or Bedrock. */
function offersIn(entry: Untyped): { name: string; isHosted: boolean }[] {
  if (entry.functionDeclarations) return entry.functionDeclarations.flatMap(offersIn);
  const name = (entry.function ?? entry.custom ?? entry.toolSpec ?? entry).name;
  const isHosted = !name || (entry.type !== undefined && !/^(?:function|custom)$/.test(entry.type));
  return [{ name: name ?? entry.type ?? Object.keys(entry)[0], isHosted }];
}
