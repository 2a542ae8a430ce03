import { InfraError, run, suite } from "trialgate";
import { describe, expect, test, vi } from "vitest";
import { modelServer } from "./model-server.js";

const tasks = [{ id: "greet", input: "Hello.", expect: { says: "done" } }];
const runAgent = (agent, options) => run(suite("cost", { agent, tasks, trials: 1, ...options }), { store: ":memory:" });
const reporting = (report, options) => runAgent(() => ({ reply: "Done.", ...report }), options);

describe("usage", () => {
  const counts = { inputTokens: 1000, outputTokens: 200, cacheReadTokens: 600, reasoningTokens: 50 };

  test.each(
    Object.entries({
      "our own": counts,
      "AI SDK 5": {
        inputTokens: 1000,
        outputTokens: 200,
        totalTokens: 1200,
        cachedInputTokens: 600,
        reasoningTokens: 50,
      },
      "AI SDK 5 with Anthropic": { inputTokens: 400, outputTokens: 200, cachedInputTokens: 600, reasoningTokens: 50 },
      "AI SDK 6 and 7": {
        inputTokens: 1000,
        inputTokenDetails: { noCacheTokens: 400, cacheReadTokens: 600 },
        outputTokens: 200,
        outputTokenDetails: { textTokens: 150, reasoningTokens: 50 },
      },
      "OpenAI Chat": {
        prompt_tokens: 1000,
        completion_tokens: 200,
        prompt_tokens_details: { cached_tokens: 600 },
        completion_tokens_details: { reasoning_tokens: 50 },
      },
      "Chat with reasoning counted apart": {
        prompt_tokens: 1000,
        completion_tokens: 150,
        total_tokens: 1200,
        cache_read_input_tokens: 600,
        completion_tokens_details: { reasoning_tokens: 50 },
      },
      "OpenAI Responses": {
        input_tokens: 1000,
        output_tokens: 200,
        input_tokens_details: { cached_tokens: 600 },
        output_tokens_details: { reasoning_tokens: 50 },
      },
      Anthropic: {
        input_tokens: 400,
        output_tokens: 200,
        cache_read_input_tokens: 600,
        cache_creation_input_tokens: null,
        output_tokens_details: { thinking_tokens: 50 },
      },
      Gemini: {
        promptTokenCount: 900,
        toolUsePromptTokenCount: 100,
        cachedContentTokenCount: 600,
        candidatesTokenCount: 150,
        thoughtsTokenCount: 50,
      },
      LangChain: {
        input_tokens: 1000,
        output_tokens: 200,
        input_token_details: { cache_read: 600 },
        output_token_details: { reasoning: 50 },
      },
    }),
  )("is read in the form of %s", async (_form, usage) => {
    expect((await reporting({ usage })).usage).toEqual(counts);
  });

  test("counts reasoning once when the numbers are strings", async () => {
    const usage = { input_tokens: "10", output_tokens: "1970", output_tokens_details: { reasoning_tokens: "956" } };
    const result = await reporting({ usage, model: "m" }, { prices: { m: { input: 0, output: 1000 } } });
    expect(result.usage).toEqual({ inputTokens: 10, outputTokens: 1970, reasoningTokens: 956 });
    expect(result.costUsd).toBeCloseTo(1.97, 10);
  });

  test.each([
    [{ inputTokens: 5 }],
    [{ totalTokens: 9 }],
    [{ inputTokens: "", outputTokens: 1 }],
    [{ inputTokens: -1, outputTokens: 1 }],
    [{ inputTokens: Number.NaN, outputTokens: 1 }],
    [undefined],
  ])("is unknown, not zero, for %j", async (usage) => {
    const result = await reporting({ usage, model: "openai/gpt-4.1" });
    expect(result).toMatchObject({ usage: { inputTokens: null, outputTokens: null }, costUsd: null });
  });
});

describe("cost", () => {
  const usage = { inputTokens: 1_000_000, outputTokens: 100_000 };

  test.each([
    [{ input_tokens: 5, cache_read_input_tokens: 128_955, cache_creation_input_tokens: 1253, output_tokens: 100 }],
    [{ inputTokens: 130_213, cacheReadTokens: 128_955, cacheWriteTokens: 1253, outputTokens: 100 }],
  ])("prices each part of a cached prompt once: %j", async (cached) => {
    const result = await reporting({ usage: cached, model: "anthropic/claude-sonnet-4-5" });
    expect(result.usage.inputTokens).toBe(130_213);
    expect(result.costUsd).toBeCloseTo((5 * 3 + 128_955 * 0.3 + 1253 * 3.75 + 100 * 15) / 1e6, 10);
  });

  test.each(["openai/gpt-4.1", "gpt-4.1-2025-04-14"])(
    "finds the list price of %s without the network",
    async (model) => {
      const fetch = vi.spyOn(globalThis, "fetch").mockRejectedValue(new Error("offline"));
      const { costUsd } = await reporting({ usage, model });
      expect(fetch).not.toHaveBeenCalled();
      fetch.mockRestore();
      expect(costUsd).toBeCloseTo(2.8, 10);
    },
  );

  test("uses the higher tier for a long prompt", async () => {
    expect((await reporting({ usage, model: "google/gemini-2.5-pro" })).costUsd).toBeCloseTo(2.5 + 1.5, 10);
  });

  test.each(["openai/gpt-4.1", "gpt-4.1"])("prefers the suite's price for %s", async (name) => {
    const prices = { [name]: { input: 1, output: 10 } };
    const result = await reporting({ usage: { ...usage, cacheReadTokens: 500 }, model: "openai/gpt-4.1" }, { prices });
    expect(result.costUsd).toBeCloseTo(2, 10);
  });

  test.each(["openai/no-such-model", "ollama/gpt-4.1", "constructor", undefined])(
    "is unknown for %s",
    async (model) => {
      expect(await reporting({ usage, model }, { prices: {} })).toMatchObject({ usage, costUsd: null });
    },
  );
});

describe("what a plain agent throws", () => {
  const soon = { "retry-after-ms": "1" };
  const withFields = (fields) => Object.assign(new Error("It went wrong."), fields);
  class APIConnectionTimeoutError extends Error {}
  const looping = new Error("Its own cause.");
  looping.cause = looping;

  test.each([
    ["an InfraError as a cause", new Error("Wrapped.", { cause: new InfraError("Down.", { retryAfterMs: 1 }) })],
    ["a vendor SDK's 503", withFields({ status: 503, headers: new Headers(soon) })],
    ["a 429 with no sign that any request gets through", withFields({ status: 429 })],
    ["a 429 for want of credit", withFields({ status: 429, code: "insufficient_quota", headers: soon })],
    ["a vendor SDK's timeout", new APIConnectionTimeoutError("Request timed out.")],
    ["a 408 with a date", withFields({ statusCode: 408, headers: { "retry-after": new Date(0).toUTCString() } })],
    ["axios's 503", withFields({ response: { status: 503, headers: soon } })],
  ])("is an outage for %s", async (_kind, error) => {
    const agent = vi.fn().mockRejectedValue(error);
    expect(await runAgent((input) => agent(input))).toMatchObject({ errored: 1, failed: 0 });
    expect(agent).toHaveBeenCalledTimes(2);
  });

  test.each([
    ["a 400", withFields({ status: 400 })],
    ["a child process's exit status", withFields({ status: 1 })],
    ["a message that mentions 429", new Error("Order 429 failed with status 500")],
    ["a chain of causes that loops", looping],
    ["null", null],
  ])("is its own failure for %s", async (_kind, error) => {
    expect(await runAgent(() => Promise.reject(error))).toMatchObject({ errored: 0, failed: 1 });
  });

  test("is an outage when fetch loses its connection", async () => {
    const { baseUrl } = await modelServer([{ raw: (response) => response.destroy() }]);
    const agent = () => fetch(`${baseUrl}/responses`, { method: "POST", body: '{"input":[]}' });
    expect(await runAgent(agent)).toMatchObject({ errored: 1, failed: 0 });
  });

  test("is an outage when the AI SDK runs out of retries", async () => {
    const [{ generateText }, { createOpenAI }] = await Promise.all([import("ai"), import("@ai-sdk/openai")]);
    const { baseUrl } = await modelServer([{ status: 529, headers: soon }]);
    const model = createOpenAI({ baseURL: baseUrl, apiKey: "key" })("gpt-4.1");
    expect(await runAgent(() => generateText({ model, prompt: "Hi." }))).toMatchObject({ errored: 1, failed: 0 });
  });
});
