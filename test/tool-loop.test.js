import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createAnthropic as createAnthropicV2 } from "anthropic-provider-v2";
import { createAnthropic as createAnthropicV3 } from "anthropic-provider-v3";
import { environment, onlyAfter, run, suite, ToolError, toolLoop, trialsOf } from "trialgate";
import { afterEach, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { modelServer } from "./model-server.js";
import { project } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

const shop = environment({
  state: { refunds: [] },
  tools: {
    verify: { run: () => "verified" },
    refund: {
      description: "Pay money back.",
      input: z.object({ amount: z.number() }),
      run: ({ amount }, state) => {
        if (amount > 100) throw new ToolError("That is too much.");
        return { count: state.refunds.push(amount) };
      },
    },
    crash: { run: () => null.field },
  },
});

const task = { id: "refund", input: "Refund 40.", expect: { actions: [{ name: "refund", args: { amount: 40 } }] } };
const refund = { calls: [{ name: "refund", args: { amount: 40 } }] };
const done = { text: "Done." };

const compatible = ({ baseUrl }) => ({ name: "gpt-4.1", baseUrl });
const claudeBy = (create) => (server) => create({ baseURL: server.baseUrl, apiKey: "key" })("claude-sonnet-4-5");

/** Runs one trial of the tool loop against a scripted server. */
async function loop(script, { model = compatible, agent, env, ...options } = {}) {
  const server = await modelServer(script);
  for (const [name, value] of Object.entries({ ...server.env, ...env?.(server) })) vi.stubEnv(name, value);
  const definition = { environment: shop, agent: toolLoop({ model: model(server), ...agent }), tasks: [task] };
  const result = await run(suite("loop", { ...definition, trials: 1, ...options }), { store: ":memory:" });
  const [trial] = await trialsOf(result);
  const calls = trial?.transcript.filter(({ type }) => type === "call");
  return { result, trial, calls, requests: server.requests };
}

describe.each([
  ["openai/NAME", "responses", () => "openai/gpt-4.1", [2, 0.5, 8]],
  ["anthropic/NAME", "messages", () => "anthropic/claude-sonnet-4-5", [3, 0.3, 15]],
  ["a compatible server", "chat", compatible, [2, 0.5, 8]],
  ["a model of AI SDK 5", "messages", claudeBy(createAnthropicV2), [3, 0.3, 15]],
  ["a model of AI SDK 6", "messages", claudeBy(createAnthropicV3), [3, 0.3, 15]],
  ["a model of AI SDK 7", "messages", claudeBy(createAnthropic), [3, 0.3, 15]],
])("with %s", (_name, api, model, [inputPrice, cachePrice, outputPrice]) => {
  test("calls tools, and records what was said and spent", async () => {
    const usage = { input: 1000, cacheRead: 300, output: 50, reasoning: 20 };
    const script = [
      { ...refund, reasoning: "It is allowed.", text: "One moment.", usage },
      { ...done, usage },
    ];
    const { trial, requests } = await loop(script, { model, agent: { system: "Be brief.", temperature: 0.25 } });

    expect(trial).toMatchObject({ status: "passed", reply: "Done." });
    expect(trial.transcript.map((entry) => entry.content ?? entry.name)).toEqual([
      "Refund 40.",
      "It is allowed.",
      "One moment.",
      "refund",
      "Done.",
    ]);
    expect(trial.usage).toMatchObject({ inputTokens: 2000, cacheReadTokens: 600, outputTokens: 100 });
    expect(trial.costUsd).toBeCloseTo((1400 * inputPrice + 600 * cachePrice + 100 * outputPrice) / 1e6, 10);
    expect(requests).toMatchObject([
      { api, body: { temperature: 0.25 } },
      { api, results: ['{"count":1}'] },
    ]);
    expect(JSON.stringify(requests[0].body)).toContain("Be brief.");
    expect(JSON.stringify(requests[0].body.tools)).toMatch(/Pay money back.*"amount":\{"type":"number"/);
  });

  test("records every bad call, and tells the model why", async () => {
    const bad = [
      { name: "refnud" },
      { name: "constructor" },
      { name: "refund", args: { amount: "all" } },
      { name: "refund", args: { amount: 500 } },
    ];
    const { trial, calls, requests } = await loop([{ calls: bad }, refund, done], { model });
    expect(trial.status).toBe("passed");
    expect(calls.map(({ status }) => status)).toEqual(["unknown", "unknown", "invalid", "refused", "ok"]);
    expect(requests[1].results).toEqual(
      [/Did you mean/, /Use one of/, /amount: .*number/, /too much/].map((reason) => expect.stringMatching(reason)),
    );
  });

  test.each([401, 404])("ends the run as bad setup on HTTP %i", async (status) => {
    await expect(loop([{ status }], { model })).rejects.toMatchObject({
      name: "SetupError",
      message: expect.stringContaining(`HTTP ${status}`),
    });
  });
});

describe("the loop", () => {
  test("keeps broken JSON as text", async () => {
    const { calls, requests } = await loop([{ calls: [{ name: "refund", args: '{"amount": 4' }] }, done]);
    expect(calls).toMatchObject([{ status: "invalid", args: '{"amount": 4' }]);
    expect(requests[1].results).toEqual([calls[0].error]);
  });

  test("makes the calls of one step in parallel", async () => {
    const invariants = { first: onlyAfter({ tool: "refund", needs: "verify" }) };
    const { result, calls } = await loop([{ calls: [{ name: "verify" }, ...refund.calls] }, done], { invariants });
    expect(calls.map(({ step }) => step)).toEqual([1, 1]);
    expect(result.verdict).toBe("block");
  });

  test("does not show the model a broken tool", async () => {
    const { trial, requests } = await loop([{ calls: [{ name: "crash" }] }]);
    expect(trial.status).toBe("errored");
    expect(requests.flatMap(({ results }) => results)).toEqual([]);
  });

  test("sends the task's conversation and the provider's options", async () => {
    const messages = [
      { role: "system", content: "It is Monday." },
      { role: "user", content: "Hi." },
      { role: "assistant", content: "Hello." },
    ];
    const agent = { system: "Be brief.", maxOutputTokens: 77, providerOptions: { openaiCompatible: { top_k: 3 } } };
    const { requests } = await loop([done], { agent, tasks: [{ ...task, messages }] });
    expect(requests[0].body).toMatchObject({ max_tokens: 77, top_k: 3 });
    expect(requests[0].body.messages.map(({ content }) => content)).toEqual([
      "Be brief.\n\nIt is Monday.",
      "Hi.",
      "Hello.",
      "Refund 40.",
    ]);
  });

  test("works without an environment", async () => {
    const tasks = [{ id: "chat", input: "Hi.", expect: { says: "done" } }];
    const { trial, requests } = await loop([done], { environment: undefined, tasks });
    expect(trial.status).toBe("passed");
    expect(requests[0].body.tools).toBeUndefined();
  });

  test("stops a model that never finishes, with or without a limit", async () => {
    const script = [{ calls: [{ name: "verify" }] }];
    const limited = await loop(script, { limits: { steps: 3 } });
    expect(limited.trial).toMatchObject({ status: "failed", interruption: { kind: "limit" } });
    expect(limited.requests.length).toBeLessThanOrEqual(4);

    const unlimited = await loop(script);
    expect(unlimited.trial).toMatchObject({ status: "failed", interruption: { kind: "limit" } });
    expect(unlimited.trial.interruption.message).toMatch(/own limit.*100 steps \(maxSteps\)/);
    expect(unlimited.requests.length).toBeLessThanOrEqual(101);
  });

  test.each([[null], [{}]])("leaves usage and cost unknown if the server reports %j", async (usage) => {
    const { trial } = await loop([refund, { ...done, usage }]);
    expect(trial).toMatchObject({ status: "passed", usage: null, costUsd: null });
  });
});

describe("an outage", () => {
  test("with Retry-After 1 is waited out, and the trial goes on", async () => {
    const { trial, requests } = await loop([refund, { status: 429, headers: { "retry-after": "1" } }, done]);
    expect(trial.status).toBe("passed");
    expect(trial.retries).toBeUndefined();
    expect(requests.map(({ results }) => results.length)).toEqual([0, 1, 1]);
  });

  test("that outlasts the trial's time is not the agent's failure", async () => {
    const script = [{ status: 429, headers: { "retry-after": "1" } }, refund, done];
    const { trial } = await loop(script, { limits: { seconds: 0.9 } });
    expect(trial.status).toBe("passed");
  });

  test.each([
    ["a lasting 503", { status: 503, headers: { "retry-after-ms": "1" } }],
    ["a proxy's page", { raw: (response) => response.end("<html>Sign in</html>") }],
  ])("such as %s leaves the trial unscored", async (_kind, turn) => {
    expect((await loop([turn])).trial).toMatchObject({ status: "errored", interruption: { kind: "outage" } });
  });

  test("that cuts off a body is repeated", async () => {
    const cutOff = { raw: (response) => response.write('{"id":', () => response.destroy()) };
    expect((await loop([refund, cutOff, done])).trial).toMatchObject({ status: "passed", toolCalls: 1 });
  });

  test("is not seen in a request that the model rejects", async () => {
    const { trial, requests } = await loop([{ status: 400, error: "The context is full." }]);
    expect(trial).toMatchObject({ status: "failed", interruption: { message: expect.stringContaining("is full") } });
    expect(requests).toHaveLength(1);
  });

  test("cannot outlive the deadline by never ending its body", async () => {
    const { trial } = await loop([{ raw: (response) => response.write("{") }], { limits: { seconds: 0.3 } });
    expect(trial).toMatchObject({ status: "failed", interruption: { kind: "limit" } });
  });
});

describe("setup", () => {
  test.each([
    [{ model: undefined }, "openai/NAME"],
    [{ model: "gpt-4.1" }, "names no known provider"],
    [{ model: "google/gemini-2.5-pro" }, "AI SDK model object"],
    [{ model: { name: "m", baseURL: "http://127.0.0.1:1" } }, 'Did you mean "baseUrl"?'],
    [{ model: { name: "m", baseUrl: "localhost:11434" } }, "http or https"],
    [{ model: { specificationVersion: "v1", doGenerate() {} } }, "AI SDK 5, 6 or 7"],
    [{ model: "openai/m", temprature: 0 }, 'Did you mean "temperature"?'],
    [{ model: "openai/m", maxSteps: 0 }, "whole number"],
    [{ model: "openai/m", providerOptions: { effort: "low" } }, "by provider"],
  ])("refuses %j", (options, message) => {
    expect(() => toolLoop(options)).toThrow(message);
  });

  test("names the variable of a missing key", async () => {
    const options = { model: () => "anthropic/m", env: () => ({ ANTHROPIC_API_KEY: "" }) };
    await expect(loop([done], options)).rejects.toThrow("Set the variable ANTHROPIC_API_KEY");
  });

  test("takes ANTHROPIC_BASE_URL without /v1", async () => {
    const env = ({ baseUrl }) => ({ ANTHROPIC_BASE_URL: new URL(baseUrl).origin });
    expect((await loop([refund, done], { model: () => "anthropic/m", env })).trial.status).toBe("passed");
  });

  test("gives a compatible server its query, and not OpenAI's key", async () => {
    const { requests } = await loop([done], { model: ({ baseUrl }) => ({ name: "m", baseUrl: `${baseUrl}/?v=2` }) });
    expect(requests[0].url).toBe("/v1/chat/completions?v=2");
    expect(requests[0].headers.authorization).toBeUndefined();
  });

  test("follows no redirect", async () => {
    const elsewhere = await modelServer([done]);
    const redirect = { status: 307, headers: { location: `${elsewhere.baseUrl}/chat/completions` } };
    await expect(loop([redirect])).rejects.toThrow("redirects");
    expect(elsewhere.requests).toEqual([]);
  });
});

describe("through the CLI", () => {
  const evalFile = (model) => ({
    "a.eval.js": `
      import { suite, toolLoop } from "trialgate";
      export default suite("a", {
        agent: toolLoop({ model: ${JSON.stringify(model)}, temperature: 0.5 }),
        tasks: [{ id: "greet", input: "Hi.", expect: { says: "done" } }],
        trials: 1,
      });`,
  });

  test("the SDK's warnings are not printed", async () => {
    const { env } = await modelServer([done]);
    // A reasoning model takes no temperature, which the SDK warns of.
    const { run, stderr } = await project(evalFile("openai/o3")).json(["run"], env);
    expect(run).toMatchObject({ passed: 1, costUsd: expect.any(Number) });
    expect(stderr).not.toMatch(/warning/i);
  });

  test("Retry-After 86400 stops the run, which can be resumed", async () => {
    const { env, requests } = await modelServer([{ status: 429, headers: { "retry-after": "86400" } }, done]);
    const { cli, json } = project(evalFile("anthropic/claude-sonnet-4-5"));
    expect((await cli(["run"], env)).code).toBe(2);
    expect(requests).toHaveLength(1);
    expect((await json(["run", "--resume"], env)).run).toMatchObject({ verdict: "pass", passed: 1 });
  });

  test.each([
    [422, 0],
    [401, 3],
  ])("keys echoed in an HTTP %i reach no output and no store", async (status, exitCode) => {
    const secrets = { apiKey: "quiet-river-0042", tenant: "green-meadow-0077" };
    const { baseUrl, requests } = await modelServer(() => ({ status, error: `Got ${Object.values(secrets)}.` }));
    const model = { name: "m", baseUrl, apiKey: secrets.apiKey, headers: { "x-tenant": secrets.tenant } };
    const { dir, cli } = project(evalFile(model));
    const { code, stdout, stderr } = await cli(["run"]);

    expect(code).toBe(exitCode);
    expect(requests[0].headers).toMatchObject({
      authorization: `Bearer ${secrets.apiKey}`,
      "x-tenant": secrets.tenant,
    });
    const stored = readdirSync(join(dir, ".trialgate"), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"));
    expect(stdout + stderr).toContain("Got [secret],[secret].");
    expect([stdout, stderr, ...stored].join()).not.toMatch(/quiet-river|green-meadow/);
  });
});
