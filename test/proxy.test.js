import { describe, expect, test } from "vitest";
import { proxyVariables } from "../src/models/traffic/proxy.js";
import { modelServer } from "./model-server.js";
import { deck, runSuite, sendJson, service } from "./traffic-support.js";

/** Stands for an agent in another process, which knows only the variables. It crashes on an HTTP error. */
const outside =
  (env, variable, path, body, hear = () => {}) =>
  async (turn) => {
    const variables = await proxyVariables(turn, env);
    const headers = { authorization: "Bearer proxy-test-key-77" };
    const init = { method: "POST", headers, body: JSON.stringify(body), redirect: "manual" };
    const response = await fetch(variables[variable] + path, init);
    hear(await response.text(), variables);
    if (!response.ok) throw new Error("Exit code 1.");
    return "Done.";
  };
const messages = [{ role: "user", content: "Hello." }];
const chat = (env, body, hear) =>
  outside(env, "OPENAI_BASE_URL", "/chat/completions", { model: "gpt-4.1", messages, ...body }, hear);
const hello = { text: "Hi.", usage: { input: 1000, output: 50 } };

describe.each([false, true])("token counts, with stream: %s", (stream) => {
  test.each([
    ["OPENAI_BASE_URL", "/chat/completions", { model: "gpt-4.1", messages }],
    ["OPENAI_API_BASE", "/responses", { model: "gpt-4.1", input: messages }],
    ["ANTHROPIC_BASE_URL", "/v1/messages", { model: "claude-sonnet-4-5", messages }],
    ["ANTHROPIC_BASE_URL", "/messages", { model: "claude-sonnet-4-5", messages }],
  ])("%s%s, live and replayed", async (variable, path, body) => {
    const { env, requests } = await modelServer([hello]);
    const heard = [];
    const agent = outside(env, variable, path, { ...body, stream }, (text) => heard.push(text));
    const { trial } = await runSuite({ agent });
    expect(trial).toMatchObject({ status: "passed", usage: { inputTokens: 1000, outputTokens: 50 } });
    expect(trial.costUsd).toBeGreaterThan(0);

    const tape = deck({ agent });
    await tape.record();
    const replayed = (await tape.replay()).trial;
    expect(replayed).toMatchObject({ status: "passed", usage: trial.usage, replayed: { costUsd: trial.costUsd } });
    expect(heard[2]).toBe(heard[1]);
    expect(requests).toHaveLength(2);
  });

  test("Gemini", async () => {
    const part = (output, finishReason) => ({
      candidates: [{ finishReason }],
      usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: output, thoughtsTokenCount: 10 },
    });
    const { url } = await service((response) => {
      if (!stream) return sendJson(response, part(40, "STOP"));
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end([part(5), part(40, "STOP")].map((each) => `data: ${JSON.stringify(each)}\r\n\r\n`).join(""));
    });
    const path = `/v1beta/models/gemini-2.5-flash:${stream ? "streamGenerateContent?alt=sse" : "generateContent"}`;
    const agent = outside({ GOOGLE_GEMINI_BASE_URL: url }, "GOOGLE_GEMINI_BASE_URL", path, { contents: [] });
    expect((await runSuite({ agent })).trial).toMatchObject({
      model: "google/gemini-2.5-flash",
      usage: { inputTokens: 1000, outputTokens: 50 },
    });
  });

  test("stay unknown if the server gives none", async () => {
    const { env } = await modelServer([{ text: "Hi.", usage: null }]);
    const { trial } = await runSuite({ agent: chat(env, { stream }) });
    expect(trial).toMatchObject({ status: "passed", usage: null, costUsd: null });
  });
});

test("the chunk with a stream's usage reaches only an agent that asked for it", async () => {
  const { env } = await modelServer([hello]);
  const heard = [];
  const hear = (text) => heard.push(text.includes("prompt_tokens"));
  await runSuite({ agent: chat(env, { stream: true }, hear) });
  await runSuite({ agent: chat(env, { stream: true, stream_options: { include_usage: true } }, hear) });
  expect(heard).toEqual([false, true]);
});

test("a server that refuses the request for usage gets the agent's own", async () => {
  const { env } = await modelServer(({ body }) => (body.stream_options ? { status: 400 } : hello));
  expect((await runSuite({ agent: chat(env, { stream: true }) })).trial.status).toBe("passed");
});

test("a limit on tokens ends the trial", async () => {
  const { env } = await modelServer([hello]);
  const { trial } = await runSuite({ agent: chat(env), limits: { tokens: 500 } });
  expect(trial).toMatchObject({ status: "failed", interruption: { kind: "limit" } });
});

test("a rate limit is waited out, unseen by the agent and left out of the recording", async () => {
  const limited = { status: 429, headers: { "retry-after-ms": "5" } };
  const { env, requests } = await modelServer([limited, limited, limited, hello]);
  const tape = deck({ agent: chat(env) });
  const { trial } = await tape.record();
  expect([trial.status, trial.retries, requests.length]).toEqual(["passed", undefined, 4]);
  expect(tape.text()).not.toContain('"status": 429');
  expect((await tape.replay()).trial.status).toBe("passed");
});

test.each([
  ["a 503", { status: 503 }, "errored", "outage"],
  ["a lost connection", { raw: (response) => response.destroy() }, "errored", "outage"],
  ["a 400", { status: 400 }, "failed", "crash"],
])("a crash after %s", async (_, turn, status, kind) => {
  const { env } = await modelServer([turn]);
  expect((await runSuite({ agent: chat(env) })).trial).toMatchObject({ status, interruption: { kind } });
});

test("a crash after an outage that has passed is the agent's", async () => {
  const { env } = await modelServer([{ status: 503 }, hello]);
  const agent = async (turn) => {
    await chat(env)(turn).catch(() => chat(env)(turn));
    throw new Error("A bug.");
  };
  expect((await runSuite({ agent })).trial).toMatchObject({ status: "failed", interruption: { kind: "crash" } });
});

test("a crash after a 401 is bad setup, and does not show the key", async () => {
  const { env } = await modelServer([{ status: 401, error: "Wrong: proxy-test-key-77" }]);
  await expect(runSuite({ agent: chat(env) })).rejects.toThrow(/denied \(HTTP 401\).*Wrong: \[secret\]/);
});

test("a redirect is not followed, and the address is dead after the trial", async () => {
  const elsewhere = await service((response) => sendJson(response, {}));
  const { env } = await modelServer([{ status: 307, headers: { location: elsewhere.url } }]);
  let address;
  const hear = (_, variables) => {
    address = variables.OPENAI_BASE_URL;
  };
  expect((await runSuite({ agent: chat(env, {}, hear) })).trial.status).toBe("failed");
  expect(elsewhere.requests).toEqual([]);
  expect((await fetch(`${address}/models`)).status).toBe(404);
});

test("a vendor with neither an address nor a key is left alone", async () => {
  const { baseUrl } = await modelServer([hello]);
  const agent = async (turn) => Object.keys(await proxyVariables(turn, { OPENAI_BASE_URL: baseUrl })).join();
  expect((await runSuite({ agent })).trial.reply).toBe("OPENAI_BASE_URL,OPENAI_API_BASE");
});
