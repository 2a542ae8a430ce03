import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, jsonSchema, streamText } from "ai";
import { expect, test } from "vitest";
import { modelServer } from "./model-server.js";

const MODELS = {
  chat: (settings) => createOpenAI(settings).chat("gpt-4.1"),
  responses: (settings) => createOpenAI(settings).responses("gpt-4.1"),
  messages: (settings) => createAnthropic(settings)("claude-sonnet-4-5"),
};

test.each(Object.keys(MODELS))("a streamed reply of the %s API says what the whole one says", async (api) => {
  const calls = [1, 2].map((id) => ({ name: "look", args: { id } }));
  const usage = { input: 50, output: 9, cacheRead: 20 };
  const { baseUrl, requests } = await modelServer([{ text: "One moment.", reasoning: "Look first.", calls, usage }]);
  const model = MODELS[api]({ baseURL: baseUrl, apiKey: "test-key" });
  const request = { model, prompt: "Hello", tools: { look: { inputSchema: jsonSchema({ type: "object" }) } } };
  const gist = async (result) => {
    const [{ text, reasoningText, toolCalls, usage }] = await result.steps;
    return [text, toolCalls.map(({ input }) => input), usage.inputTokens, usage.outputTokens, reasoningText];
  };

  const whole = await gist(await generateText(request));
  expect(whole.slice(0, 4)).toEqual(["One moment.", [{ id: 1 }, { id: 2 }], 50, 9]);
  expect(await gist(streamText(request))).toEqual(whole);
  expect(requests[1]).toMatchObject({ api, said: ["Hello"], body: { stream: true } });
});
