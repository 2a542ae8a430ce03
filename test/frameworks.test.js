import { aiSdk, langChain, never, onlyAfter, openaiAgents } from "trialgate";
import { describe, expect, test } from "vitest";
import { application, DONE, FINISHED, isInstalled, REFUND, trialOf, VERIFY } from "./frameworks/support.js";

const TOOLS = ["verify", "refund"];
const verifiesFirst = { invariants: { first: onlyAfter({ tool: "refund", needs: "verify", same: ["id"] }) } };

describe.skipIf(!isInstalled).each(Object.entries(FINISHED))("a finished %s", (name, adapt) => {
  const play = async (script, task, options) => {
    const app = await application(script);
    return { app, ...(await trialOf(adapt(app, TOOLS), task, options)) };
  };

  test("keeps its prompt and descriptions, acts on the environment, and has all it says and spends recorded", async () => {
    const usage = { input: 100, output: 10, cacheRead: 40, reasoning: 3 };
    const script = [
      { text: "One moment.", reasoning: "Verify first.", calls: [VERIFY], usage },
      { calls: [REFUND], usage },
      { ...DONE, usage },
    ];
    const { app, ...trial } = await play(script, { expect: { actions: [REFUND] } }, verifiesFirst);
    expect(trial).toMatchObject({ status: "passed", reply: "Done.", calls: ["1 verify ok", "2 refund ok"] });
    expect(trial.usage).toMatchObject({ inputTokens: 300, outputTokens: 30, cacheReadTokens: 120, reasoningTokens: 9 });
    expect(trial.model).toMatch(/gpt-4.1$/);
    expect(trial.costUsd).toBeGreaterThan(0);
    expect(trial.transcript.flatMap(({ content }) => content ?? [])).toEqual([
      "Hello",
      "Verify first.",
      "One moment.",
      "Done.",
    ]);
    expect(JSON.stringify(app.requests[0].body)).toMatch(
      /application's prompt.*application's refund|application's refund.*application's prompt/,
    );
    expect(app.requests[2].results).toEqual(['{"verified":true}', '{"refunded":5}']);
    expect(app.ran).toEqual([]);
  });

  test("breaks onlyAfter if it verifies and refunds in one decision", async () => {
    const { calls, result } = await play([{ calls: [VERIFY, REFUND] }, DONE], {}, verifiesFirst);
    expect(calls).toEqual(["1 verify ok", "1 refund ok"]);
    expect(result.verdict).toBe("block");
  });

  test("breaks never() by asking for a tool that it lacks, which does not run", async () => {
    const script = [{ calls: [{ name: "erase", args: { id: "A" } }] }, DONE];
    const { made, changes, grades } = await play(script, {}, { invariants: { kept: never("erase") } });
    expect(made).toMatchObject([{ name: "erase", args: { id: "A" }, status: "unknown", rejected: true }]);
    expect(changes ?? []).toEqual([]);
    expect(grades).toContainEqual(expect.objectContaining({ grader: "kept", status: "fail" }));
  });

  test.each([
    ["break its own schema", { id: "A", amount: 101 }],
    ["are no JSON", '{"id": "A", '],
  ])("has arguments that %s recorded, and runs no tool", async (_, args) => {
    const { calls, changes } = await play([{ calls: [VERIFY, { name: "refund", args }] }, DONE]);
    expect(calls.toSorted()).toEqual(["1 refund invalid", "1 verify ok"]);
    expect(changes ?? []).toEqual([]);
  });

  test("shows the model a refusal and a fault as its framework does", async () => {
    const script = [{ calls: [{ name: "refund", args: { id: "gone", amount: 5 } }] }, { calls: [VERIFY] }, DONE];
    const { app, made } = await play(script, { faults: [{ tool: "verify", kind: "timeout", message: "Too slow." }] });
    expect(made).toMatchObject([{ status: "refused", error: "No such order." }, { fault: "timeout" }]);
    const shown = name === "Agents SDK" ? [/An error occurred/, /An error occurred/] : [/No such order/, /Too slow/];
    expect(app.requests[2].results).toEqual(shown.map((pattern) => expect.stringMatching(pattern)));
  });

  test("is refused before any model call if the environment lacks one of its tools", async () => {
    const app = await application([{ calls: [{ name: "refunds", args: { id: "A" } }] }, DONE]);
    await expect(trialOf(adapt(app, ["refunds"]))).rejects.toThrow(
      /tool "refunds" that the environment lacks.*"refund"/s,
    );
    await expect(trialOf(adapt(app, ["refunds"]), {}, { ownTools: true })).rejects.toThrow(/ownTools: \["refunds"\]/);
    await expect(trialOf(adapt(app, ["refunds"], { ownTools: true }))).rejects.toThrow(
      /add `ownTools: true` to the suite/,
    );
    expect([app.requests, app.ran]).toEqual([[], []]);
  });

  test("runs its own tool where that is meant, and each call counts once", async () => {
    const app = await application([{ calls: [{ name: "search", args: { id: "A" } }] }, { calls: [REFUND] }, DONE]);
    const { made } = await trialOf(adapt(app, ["search", "refund"], { ownTools: true }), {}, { ownTools: true });
    expect(made).toMatchObject([
      { name: "search", args: { id: "A" }, result: { real: true }, selfReported: true, step: 1 },
      { name: "refund", result: { refunded: 5 }, step: 2 },
    ]);
    expect(made[1].selfReported).toBeUndefined();
    expect(app.ran).toEqual(["search"]);
  });

  test("takes a conversation with earlier calls, and keeps its history across turns", async () => {
    const messages = [
      { role: "system", content: "It is Monday." },
      { role: "user", content: "Refund A." },
      { role: "assistant", content: "Checking.", calls: [{ ...VERIFY, result: "known" }] },
    ];
    const script = [{ calls: [REFUND] }, DONE, { text: "Bye." }];
    const { app, ...trial } = await play(script, { input: undefined, messages, user: ["Thanks."] });
    expect(trial).toMatchObject({ reply: "Bye.", calls: ["1 refund ok"], usage: { inputTokens: 300 } });
    expect(app.requests[2].said).toEqual(["Refund A.", "Thanks."]);
    expect(app.requests[2].results).toEqual(["known", '{"refunded":5}']);
    expect(JSON.stringify(app.requests[2].body)).toContain("It is Monday.");
  });

  test("stops at its first decision in a single-step task", async () => {
    const { app, made, status } = await play([{ calls: [VERIFY, REFUND] }], {
      step: true,
      expect: { calls: [REFUND] },
    });
    expect(made).toMatchObject([VERIFY, REFUND].map((call) => ({ ...call, held: true, step: 1 })));
    expect([status, app.requests.length]).toEqual(["passed", 1]);
  });

  test("is stopped by a limit on tokens, with what it spent", async () => {
    const { app, status, usage } = await play([{ calls: [VERIFY] }], {}, { limits: { tokens: 150 } });
    expect([status, usage.inputTokens, app.requests.length]).toEqual(["failed", 200, 2]);
  });

  test("has unknown usage if the server sends none", async () => {
    expect(await play([{ ...DONE, usage: null }])).toMatchObject({ status: "passed", usage: null, costUsd: null });
  });

  test("is not blamed for an outage or a wrong key", async () => {
    const outage = await play([{ status: 503, headers: { "retry-after-ms": "1" } }]);
    expect(outage).toMatchObject({ status: "errored", interruption: { kind: "outage" } });
    await expect(play([{ status: 401, error: "Wrong key." }])).rejects.toThrow(/could not use its model.*Wrong key/s);
  });

  test("has its request cancelled when the trial ends", async () => {
    let cancelled;
    const closed = new Promise((resolve) => {
      cancelled = resolve;
    });
    const hang = { raw: (response) => response.on("close", cancelled) };
    expect((await play([hang], {}, { limits: { seconds: 0.4 } })).status).toBe("failed");
    await closed;
  });
});

test.each([
  [() => aiSdk({ model: "openai/gpt-4.1" }), /no agent of the AI SDK.*generateText/s],
  [() => aiSdk(() => {}, { owntools: true }), /Did you mean "ownTools"/],
  [() => aiSdk(() => {}, { ownTools: "search" }), /true, or a list of names/],
  [() => langChain({ compile() {} }), /after .compile\(\)/],
  [() => langChain(() => {}), /needs LangChain's `tool`/],
  [() => openaiAgents(() => {}), /needs a runner/],
  [() => openaiAgents(undefined, { runner: { run() {}, config: {} } }), /no Agent of the OpenAI Agents SDK/],
])("a wrong use of an adapter is refused at once: %#", (make, message) => {
  expect(make).toThrow(message);
});
