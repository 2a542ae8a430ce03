import { readFileSync } from "node:fs";
import { join } from "node:path";
import { never, onlyAfter } from "trialgate";
import { describe, expect, test } from "vitest";
import { readAgentMessages } from "../src/formats/agent-messages.ts";
import { readOwnMessages } from "../src/runner/own-messages.ts";
import { ai, application, DONE, isInstalled, lc, REFUND, sdk, trialOf, VERIFY } from "./frameworks/support.js";
import { hasSharedData, sharedData } from "./support.js";

const user = { role: "user", content: "Hello" };
const both = [VERIFY, REFUND].map((call, at) => ({ ...call, id: `c${at}`, text: JSON.stringify(call.args) }));
const chatCalls = (...calls) => ({
  role: "assistant",
  tool_calls: calls.map(({ id, name, text }) => ({ id, type: "function", function: { name, arguments: text } })),
});
const stored = (kind, kwargs) => ({ lc: 1, type: "constructor", id: ["langchain_core", "messages", kind], kwargs });

/** In each, the agent verifies and refunds in one decision, and the refund fails where the format can say so. */
const FORMS = {
  "Chat Completions": [
    chatCalls(...both),
    { role: "tool", tool_call_id: "c1", content: "No." },
    { role: "tool", tool_call_id: "c0", content: [{ type: "text", text: '{"ok":true}' }] },
  ],
  Responses: [
    { type: "reasoning", summary: [] },
    ...both.map(({ id, name, text }) => ({
      type: "function_call",
      id: `fc_${id}`,
      call_id: id,
      name,
      arguments: text,
      status: "completed",
    })),
    { type: "function_call_output", call_id: "c0", output: '{"ok":true}' },
    { type: "function_call_output", call_id: "c1", output: "No.", status: "incomplete" },
  ],
  Anthropic: [
    { role: "assistant", content: both.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args })) },
    {
      role: "user",
      content: [
        { type: "tool_result", tool_use_id: "c0", content: '{"ok":true}' },
        { type: "tool_result", tool_use_id: "c1", content: "No.", is_error: true },
      ],
    },
  ],
  "stored LangChain": [
    stored("AIMessage", { content: both.map(({ id, name }) => ({ type: "tool_use", id, name })), tool_calls: both }),
    stored("ToolMessage", { tool_call_id: "c0", content: '{"ok":true}' }),
    { type: "tool", data: { tool_call_id: "c1", content: "No.", status: "error" } },
  ],
};

const reporting = (messages, options, task) =>
  trialOf(() => ({ reply: "Done.", messages }), task, { ownTools: true, ...options });

test.each(Object.entries(FORMS))(
  "an agent with its own tools is graded from messages of %s",
  async (form, messages) => {
    const invariants = { first: onlyAfter({ tool: "refund", needs: "verify" }) };
    const { made, result } = await reporting([user, ...messages], { invariants });
    expect(made).toMatchObject([
      { ...VERIFY, status: "ok", result: { ok: true }, step: 1, selfReported: true },
      {
        ...REFUND,
        ...(form === "Chat Completions" ? { result: "No." } : { status: "refused", error: "No." }),
        step: 1,
      },
    ]);
    expect(result.verdict).toBe("block");
  },
);

describe.skipIf(!isInstalled)("the messages that a real framework returns are read", () => {
  const names = ["verify", "refund"];
  const failing = async () => Promise.reject(new Error("No."));
  const RUNS = {
    "AI SDK": async (app) => {
      const tools = app.aiTools(...names);
      tools.erase = { ...tools.verify, execute: failing };
      return (await new ai.ToolLoopAgent({ model: app.aiModel, tools }).generate({ prompt: "Hello" })).responseMessages;
    },
    LangChain: async (app) => {
      const tools = [...app.lcTools(...names), lc.tool(failing, { name: "erase", schema: { type: "object" } })];
      return (await lc.createAgent({ model: app.chat(), tools }).invoke({ messages: [user] })).messages;
    },
    "Agents SDK": async (app) => {
      const erase = sdk.tool({
        name: "erase",
        description: "",
        parameters: { type: "object" },
        strict: false,
        execute: failing,
      });
      const agent = new sdk.Agent({ name: "Support", tools: [...app.sdkTools(...names), erase] });
      return (await app.runner({ tracingDisabled: true }).run(agent, "Hello")).history;
    },
  };

  test.each(Object.entries(RUNS))("%s, also as JSON", async (_, runIt) => {
    const script = [
      { text: "Wait.", reasoning: "Hm.", calls: [VERIFY, REFUND] },
      { calls: [{ ...VERIFY, name: "erase" }] },
      DONE,
    ];
    const messages = await runIt(await application(script));
    for (const form of [messages, JSON.parse(JSON.stringify(messages))]) {
      const { calls, made, transcript } = await reporting(form);
      expect(calls).toEqual(["1 verify ok", "1 refund ok", "2 erase refused"]);
      expect(made[1]).toMatchObject({ ...REFUND, result: { real: true } });
      expect(transcript.flatMap(({ content }) => content ?? [])).toEqual(["Hello", "Wait.", "Done."]);
    }
  });
});

test.skipIf(!hasSharedData)("recorded exchanges with OpenAI and Anthropic are read in full", () => {
  const read = (name) => JSON.parse(readFileSync(join(sharedData, "traces", name), "utf8"));
  const samples = Object.entries(read("expected.json").files).filter(([name]) => /^(anthropic|openai)-/.test(name));
  expect(samples).toHaveLength(6);
  for (const [name, { tool_calls, tool_arguments }] of samples) {
    const { request, response } = read(name);
    const answer = response.output ?? [response.choices?.[0].message ?? response];
    const { transcript, unreadable } = readAgentMessages([...(request.messages ?? request.input), ...answer]);
    const calls = transcript.filter(({ type }) => type === "call");
    expect([calls.map(({ name }) => name), calls.map(({ args }) => args), unreadable]).toEqual([
      tool_calls,
      tool_arguments,
      [],
    ]);
  }
});

test("a hosted tool's call counts, and one without a result is no success", async () => {
  const search = { type: "web_search_call", id: "ws", status: "completed", action: { query: "A" } };
  const { calls, made } = await reporting([search, chatCalls(both[1])]);
  expect([calls, made[0].args]).toEqual([["1 web_search ok", "2 refund pending"], { query: "A" }]);
});

test.each([
  [{ role: "model", parts: [{ functionCall: REFUND }] }],
  [{ role: "assistant", content: "", toolCalls: [REFUND] }],
  [{ role: "assistant", parts: [{ type: "tool-refund", input: REFUND.args }] }],
  [{ role: "assistant", content: [{ toolUse: REFUND }] }],
  [{ role: "assistant", content: [{ type: "tool-read_file", input: {} }] }],
  [{ role: "assistant", content: { call: REFUND } }],
  [{ role: "assistant", content: "", calls: [REFUND] }],
  [{ role: "assistant", tool_calls: [{ tool: "refund" }] }],
  ["refund(A)"],
  [null],
])("a message in an unknown form is not taken for no calls: %j", async (message) => {
  const invariants = { none: never("refund") };
  await expect(reporting([user, message], { invariants })).rejects.toThrow(/messages\[1\].*no known form/);
  // Without `ownTools`, messages are read only for their words.
  expect((await reporting([user, message], { ownTools: undefined })).status).toBe("passed");
});

describe("with the trial's record so far", () => {
  const said = (content) => ({ type: "message", role: "user", content });
  const made = (call, more) => ({ type: "call", ...call, status: "ok", step: 1, ...more });
  const heard = (messages, recorded) => {
    const names = [];
    readOwnMessages(
      { messages },
      { said() {}, called: (calls) => names.push(...calls.map(({ name }) => name)) },
      recorded,
    );
    return names;
  };
  const [verify, refund] = both.map((call) => chatCalls(call));

  test("a call that was witnessed counts once, and its repeat counts too", () => {
    expect(heard([user, verify, refund, refund], [said("Hello"), made(REFUND)])).toEqual(["verify", "refund"]);
  });

  test("a user message that the agent wrote itself hides no call", () => {
    const nudge = { role: "user", content: "Check your work." };
    expect(heard([user, refund, nudge, verify], [said("Hello")])).toEqual(["refund", "verify"]);
    expect(heard([refund, nudge, verify], [said("Hello")])).toEqual(["refund", "verify"]);
  });

  test("the calls of earlier turns, and those that the task gave, are not this turn's", () => {
    const recorded = [said("Hello"), made(VERIFY), said("More")];
    expect(heard([user, verify, { role: "user", content: "More" }, refund], recorded)).toEqual(["refund"]);
    const given = [said("Hello"), made(VERIFY, { given: true })];
    expect(heard([user, { role: "assistant", content: "", calls: [VERIFY] }, refund], given)).toEqual(["refund"]);
    expect(heard([verify], given)).toEqual(["verify"]);
  });
});

test("a trial counts a witnessed call once, and the calls before a user message of the agent's own", async () => {
  const agent = async ({ tools }) => {
    await tools.verify(VERIFY.args);
    return {
      reply: "Done.",
      messages: [user, ...both.map((call) => chatCalls(call)), { role: "user", content: "Go on." }],
    };
  };
  expect((await trialOf(agent, {}, { ownTools: true })).calls).toEqual(["1 verify ok", "2 refund pending"]);
});
