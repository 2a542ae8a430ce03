import { environment } from "trialgate";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { call, grade, play, refusalOf, statusOf } from "./trajectory-support.js";

const [a, b, c] = ["a", "b", "c"].map((name) => call(name));
const f = (args, more) => call("f", args, more);
const MODES = ["strict", "in-order", "unordered", "subset", "superset"];

async function modesThatPass(made, calls) {
  const trials = await play(MODES.map((match) => ({ made, expect: { calls, match } })));
  return MODES.filter((_, at) => trials[at].status === "passed");
}

describe("match modes", () => {
  test.each([
    ["the same calls", [a, b], [a, b], MODES],
    ["another order", [b, a], [a, b], ["unordered", "subset", "superset"]],
    ["an extra call in between", [a, c, b], [a, b], ["in-order", "superset"]],
    ["an extra call and another order", [b, c, a], [a, b], ["superset"]],
    ["a missing call", [a], [a, b], ["subset"]],
    ["a call made too often", [a, a, a], [a], ["in-order", "superset"]],
    ["a call made too seldom", [a], [a, a], ["subset"]],
    ["another call", [c], [a], []],
    ["no call, and none expected", [], [], MODES],
    ["a call, and none expected", [a], [], []],
    ["a refused call, and none expected", [f({ refuse: true })], [], []],
    ["no call, and one expected", [], [a], ["subset"]],
    ["parallel calls in another order", [[b, a], c], [a, b, c], MODES],
    ["parallel calls after one that they must precede", [c, [b, a]], [a, b, c], ["unordered", "subset", "superset"]],
    ["an inner list in another order", [b, a, c], [[a, b], c], MODES],
    ["an inner list split by a later call", [b, c, a], [[a, b], c], ["unordered", "subset", "superset"]],
  ])("%s", async (_, made, calls, passing) => {
    expect(await modesThatPass(made, calls)).toEqual(passing);
  });

  test("by default extra calls are allowed and arguments are exact", async () => {
    expect(await statusOf([b, f({ x: 1 })], { calls: [f({ x: 1 })] })).toBe("pass");
    expect(await statusOf([f({ x: 1, y: 2 })], { calls: [f({ x: 1 })] })).toBe("fail");
  });

  test("a task that expects no list of calls allows any, and has no scores", async () => {
    const [trial] = await play([{ made: [a], expect: { says: "done" } }]);
    expect([trial.status, trial.trajectory]).toEqual(["passed", undefined]);
  });
});

describe("arguments", () => {
  const ARGS = ["exact", "subset", "superset", "ignore"];
  const nested = { q: { a: [1, 2], b: null } };
  test.each([
    ["keys in another order", { q: { b: null, a: [1, 2] } }, nested, ARGS],
    ["a list in another order", { q: { a: [2, 1], b: null } }, nested, ["ignore"]],
    ["a null left out further in", { q: { a: [1, 2] } }, nested, ["ignore"]],
    ["one more key", { x: 1, y: 2 }, { x: 1 }, ["superset", "ignore"]],
    ["one key fewer", { x: 1 }, { x: 1, y: 2 }, ["subset", "ignore"]],
    ["one more key further in", { o: { x: 1, y: 2 } }, { o: { x: 1 } }, ["ignore"]],
    ["a number as text", { x: "1" }, { x: 1 }, ["ignore"]],
    ["true for 1", { x: true }, { x: 1 }, ["ignore"]],
    ["a list for an object", { x: [] }, { x: {} }, ["ignore"]],
    ["a key that every object inherits", {}, { constructor: 1 }, ["subset", "ignore"]],
    ["an extra key named __proto__", JSON.parse('{"__proto__":{}}'), {}, ["superset", "ignore"]],
    ["one of the alternatives", { x: [2] }, { x: [{ $oneOf: [1, 2] }] }, ARGS],
    ["none of the alternatives", { x: 3 }, { x: { $oneOf: [1, 2] } }, ["ignore"]],
    ["alternatives sent by the agent", { x: { $oneOf: [1, 2] } }, { x: 1 }, ["ignore"]],
    ["more than a whole alternative", { y: 2, z: 3 }, { $oneOf: [{ x: 1 }, { y: 2 }] }, ["superset", "ignore"]],
    ["any, for a call without args", { x: 1 }, undefined, ARGS],
  ])("%s", async (_, actual, expected, passing) => {
    const trials = await play(ARGS.map((args) => ({ made: [f(actual)], expect: { calls: [f(expected)], args } })));
    expect(ARGS.filter((_, at) => trials[at].status === "passed")).toEqual(passing);
  });

  const items = (...skus) => ({ items: skus.map((sku) => ({ sku, note: Math.PI })) });
  test.each([
    ["passes over a free-text note", ["id"], { id: 1, note: "Hi" }, { id: 1, note: "Hello" }, "pass"],
    ["compares what it names", ["id"], { id: 2 }, { id: 1 }, "fail"],
    ["needs what it names", ["id", "n"], { id: 1 }, { id: 1, n: 2 }, "fail"],
    ["reaches into lists", ["items.0.sku"], items("x", "z"), items("x", "y"), "pass"],
    ["compares inside lists", ["items[1].sku"], items("x", "z"), items("x", "y"), "fail"],
    ["takes * for every item", ["items.*.sku"], items("x", "y"), { items: [{ sku: "x" }, { sku: "y" }] }, "pass"],
    ["sees an extra item", ["items.*.sku"], items("x", "y"), items("x"), "fail"],
    ["takes an absent value for null", ["id"], {}, { id: null }, "pass"],
    ["allows null among alternatives", ["id"], { id: null }, { id: { $oneOf: [1, null] } }, "pass"],
    ["allows only the alternatives", ["id"], {}, { id: { $oneOf: [1, 2] } }, "fail"],
  ])("a path list %s", async (_, paths, actual, expected, status) => {
    expect(await statusOf([f(actual)], { calls: [f(expected)], args: { f: paths } })).toBe(status);
  });

  test("a tool's rule wins over *, which covers the other tools", async () => {
    const expected = { calls: [f({ x: 1 }), call("a", { x: 1 })], args: { f: "exact", "*": "ignore" } };
    expect(await statusOf([f({ x: 1 }), call("a", { x: 2 })], expected)).toBe("pass");
    expect(await statusOf([f({ x: 2 }), call("a", { x: 1 })], expected)).toBe("fail");
  });

  test.each(MODES)("a function gets the agent's arguments first, in mode %s", async (match) => {
    const expected = { calls: [f({ n: 50 })], match, args: { f: (actual, wanted) => actual.n <= wanted.n } };
    expect(await statusOf([f({ n: 40 })], expected)).toBe("pass");
    expect(await statusOf([f({ n: 60 })], expected)).toBe("fail");
  });

  test.each([
    ["throws", (actual) => actual.no.such, "It threw"],
    ["returns a grade", () => ({ pass: false }), "Return true or false"],
    ["is async", async () => false, "returned a promise"],
  ])("a function that %s leaves the trial unscored", async (_, rule, reason) => {
    const [trial] = await play([{ made: [f({})], expect: { calls: [f({})], args: { f: rule } } }]);
    expect([trial.status, trial.trajectory]).toEqual(["errored", undefined]);
    expect(trial.grades[0].reason).toContain(reason);
  });

  test("a function never sees arguments that broke the schema", async () => {
    const strict = environment({ tools: { f: { input: z.object({ id: z.string() }), run: () => 1 } } });
    const expected = { calls: [f({ id: "x" })], args: { f: ({ id }) => id.startsWith("x") } };
    expect(await statusOf([f({ id: 1 }), f({ id: "x1" })], expected, { environment: strict })).toBe("pass");
  });
});

describe("results and refusals", () => {
  const refused = f({ refuse: true });

  test("a result is compared only if one is given", async () => {
    expect(await statusOf([f({ x: 1 })], { calls: [f(undefined, { result: { x: { $oneOf: [1, 2] } } })] })).toBe(
      "pass",
    );
    expect(await statusOf([f({ x: 1 })], { calls: [f(undefined, { result: null })] })).toBe("fail");
    const { reason } = await grade([f({ x: 1 })], { calls: [f(undefined, { result: { x: 2 } })] });
    expect(reason).toBe("Call f at step 1 differs: result.x is 1, expected 2.");
  });

  test("a refused call does not stand for an expected one, but counts as made", async () => {
    expect(await modesThatPass([refused], [f()])).toEqual(["subset"]);
    expect(await modesThatPass([refused, f({})], [f()])).toEqual(["in-order", "superset"]);
    expect(await grade([refused], { calls: [f()] })).toMatchObject({
      reason: 'Call f at step 1 differs: it was refused: "Not allowed.", expected a success.',
      toolSelection: 1,
      toolCorrectness: 0,
      callAccuracy: 0,
      f1: 0,
    });
  });

  test("an expected refusal needs a refusal, whose message is its result", async () => {
    const refusal = (result) => [f(undefined, { refused: true, result })];
    expect(await modesThatPass([refused], refusal("Not allowed."))).toEqual(MODES);
    expect(await modesThatPass([refused], refusal("Sold out."))).toEqual([]);
    expect(await modesThatPass([f({})], refusal())).toEqual([]);
  });

  test("a call of an unknown tool is an extra call", async () => {
    const { reason } = await grade([a, call("nope")], { calls: [a], match: "subset" });
    expect(reason).toBe("Extra call nope({}) at step 2 (named no known tool).");
  });
});

describe("a mismatch", () => {
  test("gives the step, the tool, the path and both values", async () => {
    const made = [a, call("refund", { id: "A-1", amount: 500 })];
    expect(await grade(made, { calls: [call("refund", { id: "A-1", amount: 50 })] })).toMatchObject({
      reason: "Call refund at step 2 differs: amount is 500, expected 50.",
      call: 1,
      differences: [{ path: "amount", before: 50, after: 500 }],
    });
  });

  test.each([
    [[a], { calls: [a, f({ x: 1 })] }, 'Missing call f({"x":1}).'],
    [[a], { calls: [a, a] }, "Missing call a: made once, expected more often."],
    [[a, f({ x: 1 })], { calls: [a], match: "strict" }, 'Extra call f({"x":1}) at step 2.'],
    [
      [b, a],
      { calls: [a, b], match: "strict" },
      "Out of order: b is expected after a({}) at step 2, but came at step 1.",
    ],
    [
      [f({ y: 1 })],
      { calls: [f({ x: 1 })] },
      "Call f at step 1 differs: x is absent, expected 1; y is 1, expected nothing.",
    ],
    [
      [f({ x: 3 })],
      { calls: [f({ x: { $oneOf: [1, 2] } })] },
      "Call f at step 1 differs: x is 3, expected one of [1,2].",
    ],
    [
      [f({ x: 9, y: 9 }), f({ x: 1, y: 9 })],
      { calls: [f({ x: 1, y: 2 })] },
      "Call f at step 2 differs: y is 9, expected 2.",
    ],
  ])("names the call: %#", async (made, expected, reason) => {
    expect((await grade(made, expected)).reason).toBe(reason);
  });

  test("stays short among 1,000 calls", async () => {
    const calls = Array.from({ length: 1000 }, (_, n) => f({ n }));
    const made = calls.map(({ args }) => f({ n: args.n + 500 }));
    const found = await grade(made, { calls, match: "strict" });
    expect(found).toMatchObject({ status: "fail", f1: 0.5, score: 0.5 });
    expect(found.reason).toMatch(/^Call f at step 501 differs.{0,200}and 497 more\.$/);
  });
});

describe("an expectation that could never fail, or never pass, is refused", () => {
  const input = z.object({ id: z.string(), amount: z.number() });
  const typed = { environment: environment({ tools: { refund: { input, run: () => 1 } } }) };
  const refund = (args) => [call("refund", args)];
  test.each([
    [{ calls: [call("refnd")] }, 'Did you mean "refund"?'],
    [{ calls: refund({ id: "A", amout: 1 }) }, 'Did you mean "amount"?'],
    [{ calls: refund({ id: "A" }) }, 'refund requires "amount"'],
    [{ calls: refund(), match: "inorder" }, "in-order"],
    [{ calls: refund(), args: { refnd: "ignore" } }, 'Did you mean "refund"?'],
    [{ calls: refund({ id: "A" }), args: { refund: [] } }, "names no argument"],
    [{ calls: refund({ id: "A" }), args: { refund: ["id", "amount"] } }, 'No expected call of refund has "amount"'],
    [{ calls: refund(), args: { refund: () => false } }, "The function is never used"],
    [{ calls: refund({ id: "A" }), args: { "*": () => false } }, "not a way to compare arguments"],
    [{ calls: refund({ id: { $oneOf: [] }, amount: 1 }) }, "not a choice between values"],
    [{ calls: refund({ id: { $oneof: ["A"] }, amount: 1 }) }, "not a choice between values"],
    [{ calls: refund({ $oneOf: ["A"] }) }, "No valid call has"],
    [{ says: "done", args: "ignore" }, "applies to `calls`"],
  ])("%j", async (expected, message) => {
    const refusal = await refusalOf({ expect: expected }, typed);
    expect(refusal).toMatch(/^SetupError: .*expect\./);
    expect(refusal).toContain(message);
  });
});
