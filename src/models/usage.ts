import { isObject } from "../core/json.js";
import type { Usage } from "../core/usage.js";

/** Where each vendor and SDK keeps a count. The first path that holds a number wins. */
const SPELLINGS = {
  input: spelled(
    "inputTokens",
    "inputTokens.total",
    "input_tokens",
    "prompt_tokens",
    "promptTokens",
    "promptTokenCount",
  ),
  output: spelled(
    "outputTokens",
    "outputTokens.total",
    "output_tokens",
    "completion_tokens",
    "completionTokens",
    "candidatesTokenCount",
  ),
  cacheReadTokens: spelled(
    "cacheReadTokens",
    "inputTokenDetails.cacheReadTokens",
    "inputTokens.cacheRead",
    "cachedInputTokens",
    "prompt_tokens_details.cached_tokens",
    "input_tokens_details.cached_tokens",
    "input_token_details.cache_read",
    "cache_read_input_tokens",
    "cachedContentTokenCount",
  ),
  cacheWriteTokens: spelled(
    "cacheWriteTokens",
    "inputTokenDetails.cacheWriteTokens",
    "inputTokens.cacheWrite",
    "prompt_tokens_details.cache_write_tokens",
    "input_tokens_details.cache_write_tokens",
    "input_token_details.cache_creation",
    "cache_creation_input_tokens",
  ),
  reasoningTokens: spelled(
    "reasoningTokens",
    "outputTokenDetails.reasoningTokens",
    "outputTokens.reasoning",
    "completion_tokens_details.reasoning_tokens",
    "output_tokens_details.reasoning_tokens",
    "output_tokens_details.thinking_tokens",
    "output_token_details.reasoning",
    "thoughtsTokenCount",
  ),
};

/**
 * Reads token counts in our own form, the AI SDK's, LangChain's, OpenAI's, Anthropic's or Gemini's.
 * Without both an input and an output count the usage is unknown.
 */
export function readUsage(value: unknown): Usage | undefined {
  if (!isObject(value)) return undefined;
  const input = countAt(value, SPELLINGS.input);
  const output = countAt(value, SPELLINGS.output);
  if (input === undefined || output === undefined) return undefined;

  const extra = (key: string): number => asCount(value[key]) ?? 0;
  // Anthropic leaves the cache out of `input_tokens`; proxies copy its cache counts beside an inclusive `prompt_tokens`.
  const cache =
    value.input_tokens === undefined ? 0 : extra("cache_read_input_tokens") + extra("cache_creation_input_tokens");
  // Gemini leaves out tool results and thoughts.
  const usage: Usage = {
    inputTokens: input + cache + extra("toolUsePromptTokenCount"),
    outputTokens: output + extra("thoughtsTokenCount"),
  };
  for (const part of ["cacheReadTokens", "cacheWriteTokens", "reasoningTokens"] as const) {
    const count = countAt(value, SPELLINGS[part]);
    if (count !== undefined) usage[part] = count;
  }
  return usage;
}

function spelled(...paths: string[]): string[][] {
  return paths.map((path) => path.split("."));
}

function countAt(usage: unknown, paths: string[][]): number | undefined {
  for (const path of paths) {
    const count = asCount(path.reduce((value, key) => (isObject(value) ? value[key] : undefined), usage));
    if (count !== undefined) return count;
  }
  return undefined;
}

function asCount(value: unknown): number | undefined {
  const count = typeof value === "string" && /^\d+$/.test(value) ? Number(value) : value;
  return typeof count === "number" && Number.isFinite(count) && count >= 0 ? count : undefined;
}
