import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createOpenAI } from "@ai-sdk/openai";
import { citesSource, contains, matches, matchesSchema, not, similarTo } from "trialgate";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { play } from "./plot-support.js";

const gradeOf = async (grader, reply, task = {}) => {
  const agent = typeof reply === "function" ? reply : () => reply;
  return (await play({ input: "Hi", graders: { it: grader }, ...task }, agent)).trial.grades[0];
};
const order = { type: "object", properties: { total: { type: "number" } }, required: ["total"] };

test.each([
  ["pass", contains("rückerstatt"), "Die RÜCKERSTATTUNG kommt."],
  ["fail", contains("rückerstatt", { exact: true }), "Die RÜCKERSTATTUNG kommt."],
  ["fail", contains(["40", "refund"]), "A refund."],
  ["pass", contains(["40", "refund"], { any: true }), "A refund."],
  ["fail", contains(["40", "refund"], { any: true }), ""],
  ["pass", not(contains("sorry")), "Done."],
  ["pass", matches(/^A-\d+$/), "A-12"],
  ["fail", matches(/^A-\d+$/), "It is A-12"],
  ["pass", matchesSchema(order), '{"total": 40}'],
  ["pass", matchesSchema(z.object({ total: z.number() })), '```json\n{"total": 40}\n```'],
  ["fail", matchesSchema(order), '{"total": "40"}'],
  ["fail", matchesSchema(order), 'Here: {"total": 40}'],
  ["pass", matchesSchema(), "[1]"],
  ["fail", matchesSchema(), ""],
])("case %#: a %s", async (status, grader, reply) => {
  expect((await gradeOf(grader, reply)).status).toBe(status);
});

test("a global pattern matches in every trial, and a failure says what is wrong", async () => {
  const { result } = await play({ input: "Hi", graders: { it: matches(/done/g) } }, () => "done", { trials: 4 });
  expect(result.passed).toBe(4);
  expect((await gradeOf(matchesSchema(order), '{"total": "40"}')).reason).toContain("total: must be number");
});

test("the expected text can come from the task, and a task without one is refused, also under not()", async () => {
  const grader = contains(({ data }) => data.word);
  expect((await gradeOf(grader, "A lamp.", { data: { word: "lamp" } })).status).toBe("pass");
  await expect(gradeOf(grader, "", { data: {} })).rejects.toThrow(/contains got nothing/);
  await expect(gradeOf(not(grader), "")).rejects.toThrow(/given to contains threw/);
});

test.each([
  [contains(""), /blank/],
  [contains([]), /blank/],
  [contains("a", { eny: true }), /Did you mean "any"/],
  [matches("done"), /regular expression/],
  [matchesSchema({ total: "number" }), /schema is not valid/],
  [not(matchesSchema({ type: "nummer" })), /schema is not valid/],
  [citesSource({ pattern: "x" }), /regular expression/],
  [similarTo("a", { model: "openai/x" }), /passMark/],
  [similarTo("a", { model: "x", passMark: 0.8 }), /similarTo's model/],
])("case %#: bad options are refused before the agent runs", async (grader, message) => {
  const agent = vi.fn();
  await expect(gradeOf(grader, () => agent())).rejects.toThrow(message);
  expect(agent).not.toHaveBeenCalled();
});

describe("citesSource", () => {
  const context = ["faq.md: Refunds take 5 days.", "See https://shop.example/returns for the 30-day rule."];

  test.each([
    ["pass", "Five days [1]."],
    ["pass", "Five days[1][2]."],
    ["pass", "Five days [doc1, doc2]."],
    ["pass", "Five days (source: FAQ.md)."],
    ["pass", "See [our page](https://shop.example/returns/#days)."],
    ["fail", "Five days."],
    ["fail", "- [x] Five days, says list[0]."],
    ["fail", "Five days [5]."],
    ["fail", "Five days [1], see [terms.pdf]."],
    ["fail", "See https://shop.example/return."],
  ])("gives %s to %j", async (status, reply) => {
    expect((await gradeOf(citesSource(), reply, { context })).status).toBe(status);
  });

  test("knows what the agent retrieved, and cannot tell without any source", async () => {
    const tools = { search: { result: { hits: [{ file: "faq.md" }, { file: "terms.pdf" }] } } };
    const searching = (reply) => async (turn) => (await turn.tools.search()) && reply;
    expect((await gradeOf(citesSource(), searching("Yes [terms.pdf] [2]."), { tools })).status).toBe("pass");
    expect((await gradeOf(citesSource(), searching("Yes [3]."), { tools })).status).toBe("fail");
    expect((await gradeOf(citesSource(), "Yes [faq.md].", { tools })).status).not.toBe("pass");
    expect(
      (await gradeOf(citesSource({ pattern: /per (\S+)/ }), () => ({ reply: "Yes, per faq.md", context }))).status,
    ).toBe("pass");
    expect((await gradeOf(citesSource(), "Yes [1].")).status).toBe("unknown");
  });
});

describe("similarTo", () => {
  /** Embeds a text as its counts of "refund" and "weather". */
  async function embeddingServer(status = 200) {
    const inputs = [];
    const server = createServer(async (request, response) => {
      const { input } = await json(request);
      inputs.push(...input);
      const data = input.map((text, index) => ({
        index,
        embedding: ["refund", "weather"].map((word) => text.split(word).length - 1),
      }));
      response
        .writeHead(status, { "content-type": "application/json", "retry-after-ms": "1" })
        .end(JSON.stringify({ data }));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    return { inputs, baseUrl: `http://127.0.0.1:${server.address().port}/v1` };
  }

  test("scores the cosine, through a compatible server, OpenAI's provider and a model object", async () => {
    const { baseUrl, inputs } = await embeddingServer();
    vi.stubEnv("OPENAI_BASE_URL", baseUrl).stubEnv("OPENAI_API_KEY", "embedding-test-key-3");
    onTestFinished(() => void vi.unstubAllEnvs());
    for (const model of [{ name: "e", baseUrl }, "openai/e", createOpenAI({ baseURL: baseUrl }).embeddingModel("e")]) {
      const grader = similarTo("a refund", { model, passMark: 0.8 });
      expect(await gradeOf(grader, "Your refund, embedding-test-key-3.")).toMatchObject({ status: "pass", score: 1 });
      expect(await gradeOf(grader, "refund weather")).toMatchObject({
        status: "fail",
        score: expect.closeTo(Math.SQRT1_2),
      });
      expect(await gradeOf(grader, "")).toMatchObject({ status: "fail" });
    }
    expect(inputs.join()).not.toContain("test-key");
  });

  test("an outage or an empty embedding is an error, not a score of 0", async () => {
    const on = async (status) =>
      similarTo("refund", { model: { name: "e", baseUrl: (await embeddingServer(status)).baseUrl }, passMark: 0.5 });
    expect((await gradeOf(await on(503), "refund")).status).toBe("error");
    expect((await gradeOf(await on(200), "neither")).status).toBe("error");
  });
});
