import { aiSdk, langChain, openaiAgents } from "trialgate";
import { describe, expect, test } from "vitest";
import { ai, application, ChatOpenAI, DONE, isInstalled, lc, sdk, trialOf, VERIFY } from "./frameworks/support.js";

const chat = ({ baseUrl: baseURL }) =>
  new ChatOpenAI({ model: "gpt-4.1", apiKey: "test-key", configuration: { baseURL } });

/** With each framework's own retries and limits left on. */
const SHIPPED = {
  "AI SDK": (app) => aiSdk(new ai.ToolLoopAgent({ model: app.aiModel, tools: app.aiTools("verify"), onWarning() {} })),
  LangChain: (app) => langChain(lc.createAgent({ model: chat(app), tools: app.lcTools("verify") })),
  "Agents SDK": (app) =>
    openaiAgents(new sdk.Agent({ name: "Support", tools: app.sdkTools("verify") }), { runner: app.runner() }),
};
const refusal = (status, seconds) => ({ status, headers: { "retry-after": String(seconds) } });

describe.skipIf(!isInstalled)("a framework", () => {
  test("does not use up the trial's time while it waits to repeat a model call", async () => {
    const waits = Object.values(SHIPPED).flatMap((adapt) =>
      [429, 503].map(async (status) => {
        const app = await application([refusal(status, 1.8), DONE]);
        const { interruption, reply, retries } = await trialOf(adapt(app), {}, { limits: { seconds: 1.5 } });
        expect({ interruption, reply, retries }).toEqual({ reply: "Done." });
      }),
    );
    await Promise.all(waits);
  });

  test.each(Object.entries(SHIPPED))("fails at its own limit on steps: %s", async (_name, adapt) => {
    const { status, interruption } = await trialOf(adapt(await application([{ calls: [VERIFY] }])));
    expect({ status, ...interruption }).toMatchObject({ status: "failed", kind: "limit" });
    expect(interruption.message).toMatch(/^The agent reached its own limit: .*\d/);
  });

  test("may end its loop at a tool, also on its last step", async () => {
    const app = await application([{ calls: [VERIFY] }, { calls: [{ ...VERIFY, name: "erase" }] }]);
    const stopWhen = [ai.stepCountIs(2), ai.hasToolCall("erase")];
    const agent = new ai.ToolLoopAgent({ model: app.aiModel, tools: app.aiTools("verify", "erase"), stopWhen });
    expect(await trialOf(aiSdk(agent))).toMatchObject({ status: "passed", toolCalls: 2 });
  });

  test("starts again if its middleware turns a rate limit into a reply", async () => {
    const app = await application([refusal(429, 0), DONE]);
    const middleware = [lc.modelRetryMiddleware({ maxRetries: 0 })];
    expect((await trialOf(langChain(lc.createAgent({ model: app.chat(), middleware })))).reply).toBe("Done.");
  });

  test("is not blamed for a web page in place of the model's answer", async () => {
    const page = { raw: (response) => response.writeHead(200, { "content-type": "text/html" }).end("<html>") };
    expect((await trialOf(SHIPPED.LangChain(await application([page, DONE])))).reply).toBe("Done.");
  });

  test("is not left to sleep through a Retry-After of hours", async () => {
    const { interruption, result } = await trialOf(SHIPPED["Agents SDK"](await application([refusal(429, 9000)])));
    expect([interruption.kind, result.verdict]).toEqual(["outage", "inconclusive"]);
  });
});

describe.skipIf(!isInstalled)("a denial", () => {
  test.each([
    ["the AI SDK", (app) => ai.generateText({ model: app.aiModel, prompt: "Hi" })],
    ["OpenAI's SDK", (app) => app.chat().invoke("Hi")],
    [
      "a client of your own",
      async ({ baseUrl }) => {
        throw new Error(await (await fetch(`${baseUrl}/responses`, { method: "POST", body: '{"input":[]}' })).text());
      },
    ],
  ])("that %s throws in your own function is bad setup", async (_name, ask) => {
    const app = await application([{ status: 401, error: "Wrong key." }]);
    await expect(trialOf(() => ask(app))).rejects.toThrow(/could not use its model.*Wrong key/s);
  });

  test.each([
    Object.assign(new Error("No such page."), { status: 404 }),
    new Error("Missing credentials for this customer."),
  ])("by anything else is the agent's crash: %s", async (error) => {
    const app = await application([DONE]);
    const middleware = [lc.createMiddleware({ name: "lookUp", afterModel: () => Promise.reject(error) })];
    for (const agent of [() => Promise.reject(error), langChain(lc.createAgent({ model: app.chat(), middleware }))]) {
      expect(await trialOf(agent)).toMatchObject({ status: "failed", interruption: { kind: "crash" } });
    }
  });
});
