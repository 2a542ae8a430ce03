import { setTimeout as sleep } from "node:timers/promises";
import {
  atMost,
  environment,
  everyCall,
  grounded,
  never,
  noDuplicateWrite,
  noGuessing,
  not,
  onlyAfter,
  run,
  suite,
  ToolError,
  trialsOf,
} from "trialgate";
import { describe, expect, test } from "vitest";
import { z } from "zod";

const orderId = z.string();
const known = ({ orderId }) => {
  if (!orderId.startsWith("A-")) throw new ToolError(`No order ${orderId}.`);
  return { ok: true };
};
const shop = (found = {}) =>
  environment({
    state: { limit: 50 },
    tools: {
      verify: { input: z.object({ orderId }), run: known },
      refund: { input: z.object({ orderId, amount: z.number() }), run: known },
      ship: { input: z.object({ items: z.array(z.object({ sku: z.string() })) }), run: () => true },
      reserve: { input: z.object({ items: z.array(z.object({ sku: z.string() })) }), run: () => true },
      search: { run: async ({ ms = 0, ...query }) => (await sleep(ms)) ?? { query, found } },
      note: { run: () => true },
      hang: { input: z.object({ orderId }), run: () => new Promise(() => {}) },
    },
  });

const verify = (orderId = "A-1") => ({ verify: { orderId } });
const refund = (orderId = "A-1", amount = 40) => ({ refund: { orderId, amount } });

/** Makes these calls in turn; those in an inner list begin together. */
const agentOf =
  (steps) =>
  async ({ tools }) => {
    const make = (call) => Object.entries(call).map(([name, args]) => tools[name](args).catch(() => {}));
    for (const step of steps) await Promise.all([step].flat().flatMap(make));
    return "Done.";
  };

const runOf = (options) =>
  run(suite("s", { environment: shop(), tasks: [{ id: "a", input: "Hello." }], trials: 1, ...options }), {
    store: ":memory:",
  });

async function gradeOf(rule, steps, { input = "Hello.", messages, found, ...options } = {}) {
  const tasks = [{ id: "a", input, messages }];
  const result = await runOf({
    environment: shop(found),
    agent: agentOf(steps),
    tasks,
    invariants: { rule },
    ...options,
  });
  return (await trialsOf(result))[0].grades[0];
}
const statusOf = async (...args) => (await gradeOf(...args)).status;
const broken = (call, reason) => ({ status: "fail", invariant: true, call, reason: expect.stringContaining(reason) });

describe("onlyAfter", () => {
  const rule = onlyAfter({ tool: "refund", needs: "verify", same: ["orderId"] });

  test.each([
    ["a verified refund", [verify(), refund()]],
    ["a correct refusal, with no calls", []],
    ["refunds in another order than their checks", [verify(), verify("A-2"), refund(), refund("A-2")]],
    ["a malformed refund after a check", [verify(), refund(7), refund()]],
  ])("is kept by %s", async (_, steps) => {
    expect(await statusOf(rule, steps)).toBe("pass");
  });

  test.each([
    ["refund, verify, refund", [refund(), verify(), refund()], 0, "at step 1 came before any call of verify."],
    ["verify and refund in one step", [[verify(), refund()]], 1, "began before verify at step 1 had answered"],
    ["a check of another order", [verify("A-2"), refund()], 1, 'orderId "A-1", but verify at step 1 had "A-2"'],
    ["a refused check", [verify("B-7"), refund("B-7")], 1, 'verify at step 1 was refused: "No order B-7."'],
    ["an unverified refund that was refused", [refund("B-7")], 0, "(was refused) came before"],
    ["an unverified refund that was malformed", [{ refund: null }], 0, "(had invalid arguments) came before"],
  ])("is broken by %s", async (_, steps, call, reason) => {
    expect(await gradeOf(rule, steps)).toMatchObject(broken(call, reason));
  });

  test("does not count a check that began earlier but was still running", async () => {
    const agent = async ({ tools }) => {
      const slow = tools.search({ ms: 20 });
      await tools.note({});
      await Promise.all([tools.refund(refund().refund), slow]);
      return "Done.";
    };
    const grade = await gradeOf(onlyAfter({ tool: "refund", needs: "search" }), [], { agent });
    expect(grade).toMatchObject(broken(2, "at step 2 began before search at step 1 had answered"));
  });

  test("links calls by a predicate, which sees the earlier result and no malformed call", async () => {
    const where = (call, earlier) => earlier.result.found.ids.includes(call.args.orderId.toUpperCase());
    const linked = onlyAfter({ tool: "refund", needs: "search", where });
    const grade = await gradeOf(linked, [{ search: {} }, refund(7), refund(), refund("A-2")], {
      found: { ids: ["A-1"] },
    });
    expect(grade).toMatchObject(broken(3, "`where`"));
  });

  test("needs each value under a wildcard to have been in the earlier call", async () => {
    const items = (...skus) => ({ items: skus.map((sku) => ({ sku })) });
    const reserved = onlyAfter({ tool: "ship", needs: "reserve", same: ["items.*.sku"] });
    const grade = await gradeOf(reserved, [
      { reserve: items("a", "b") },
      { ship: items("b") },
      { ship: items("a", "c") },
    ]);
    expect(grade).toMatchObject(broken(2, 'items[1].sku "c", but reserve at step 1 had ["a","b"]'));
  });

  test("gives no pass when the linking argument is absent from tools without a schema", async () => {
    const misspelt = onlyAfter({ tool: "note", needs: "search", same: ["ordrId"] });
    expect(await statusOf(misspelt, [{ search: { orderId: 1 } }, { note: { orderId: 2 } }])).toBe("unknown");
  });

  test("blocks a run with one unverified refund among 99 good ones, even under a lenient threshold", async () => {
    const result = await runOf({
      agent: (input) => agentOf(input.trial.index === 57 ? [refund()] : [verify(), refund()])(input),
      invariants: { rule },
      graders: { fine: () => true },
      scoring: { threshold: 0.1 },
      trials: 100,
    });
    expect(result).toMatchObject({ verdict: "block", passed: 99, failed: 1, findings: [{ rule: "invariant" }] });
  });
});

describe("never and everyCall", () => {
  test.each([
    ["succeeded", "refund", refund()],
    ["was refused", "refund", refund("B-7")],
    ["was malformed", "refund", refund(7)],
    ["named a tool that the environment lacks", "delete_account", { delete_account: {} }],
    ["never finished", "hang", { hang: { orderId: "A-1" } }],
  ])("never is broken by a call that %s", async (_, tool, call) => {
    const grade = await gradeOf(never(tool), [verify(), call], { limits: { seconds: 0.3 } });
    expect(grade).toMatchObject(broken(1, `${tool}(`));
  });

  test("predicates judge refused calls, can read the state, and are not given malformed arguments", async () => {
    const isSmall = ({ orderId, amount }, _call, { before }) => orderId.trim() !== "" && amount <= before.limit;
    const steps = [{ refund: "{oops" }, refund(7), refund(), refund("B-7", 51)];
    for (const rule of [everyCall("refund", isSmall), never("refund", (...args) => !isSmall(...args))]) {
      expect(await gradeOf(rule, steps)).toMatchObject(broken(3, '"amount":51}) at step 4 (was refused)'));
      expect(await statusOf(rule, steps.slice(0, 3))).toBe("pass");
    }
  });

  test("a predicate applies to a tool that the environment lacks, whatever its arguments", async () => {
    const steps = [{ wipe: {} }, { wipe: { path: "/etc" } }];
    expect(
      await gradeOf(
        never("wipe", ({ path }) => path.startsWith("/")),
        steps,
      ),
    ).toMatchObject(broken(1, "/etc"));
  });

  test.each([
    ["everyCall's is async", everyCall("refund", async () => false), "promise"],
    ["never's is async", never("refund", () => Promise.reject(new Error("late"))), "promise"],
    ["onlyAfter's is async", onlyAfter({ tool: "refund", needs: "verify", where: async () => false }), "promise"],
    ["it throws on good arguments", everyCall("refund", (args) => args.customer.id), "threw"],
  ])("a predicate is an error if %s", async (_, rule, reason) => {
    const grade = await gradeOf(rule, [verify(), refund()]);
    expect(grade).toMatchObject({ status: "error", reason: expect.stringContaining(reason) });
  });
});

describe("repeats", () => {
  test("atMost counts the calls that reached the tool, and names the first one too many", async () => {
    const steps = [refund(7), refund("B-7"), [refund(), refund("A-2")]];
    expect(await statusOf(atMost("refund", 3), steps)).toBe("pass");
    expect(await gradeOf(atMost("refund", 1), steps)).toMatchObject(broken(2, "is call 2 of 3, and the limit is 1"));
    expect(await statusOf(atMost("refund", 2, { countRefused: false }), steps)).toBe("pass");
    expect(await statusOf(atMost("refund", 0), [refund()])).toBe("fail");
  });

  test.each([
    ["the same write, with its keys in another order", [refund(), { refund: { amount: 40, orderId: "A-1" } }], "fail"],
    ["the same write twice in one step", [[refund(), refund()]], "fail"],
    ["different writes", [refund(), refund("A-2"), refund("A-1", 10)], "pass"],
    ["a retry of a refused or malformed call", [refund("B-7"), refund("B-7"), refund(7), refund(7)], "pass"],
  ])("noDuplicateWrite judges %s", async (_, steps, status) => {
    expect(await statusOf(noDuplicateWrite("refund"), steps)).toBe(status);
  });

  test("noDuplicateWrite can compare some arguments only", async () => {
    const grade = await gradeOf(noDuplicateWrite("refund", ["orderId"]), [refund(), refund("A-2"), refund("A-1", 10)]);
    expect(grade).toMatchObject(broken(2, '"amount":40}) at step 1, with the same orderId'));
  });
});

describe("grounded", () => {
  const rule = grounded("note", ["id"]);

  test.each([
    ["A-1", "Refund a-1, please.", "pass"],
    ["A-1", "(It is A-1.)", "pass"],
    ["A-1", "订单A-1坏了", "pass"],
    ["#W12", "Order W12", "pass"],
    ["Ada Lovelace", "I am Ada\nLovelace", "pass"],
    [1200, "It cost $1,200.00.", "pass"],
    [40.5, "It cost 40.50", "pass"],
    ["A-1", "Refund A-12", "fail"],
    ["A-1", "Refund A-1-B", "fail"],
    ["ada_1", "I am ada_1_2", "fail"],
    ["ada@example.com", "I am not.ada@example.com", "fail"],
    ["Ada Lovelace", "Lovelace, not Ada", "fail"],
    ["007", "Agent 7", "fail"],
    [1, "Refund A-1", "fail"],
    [40, "It cost 40.5", "fail"],
    ["*", "Refund *", "fail"],
    [["A-1", "A-2"], "Refund A-1", "fail"],
  ])("%j, after the user said %j: %s", async (id, input, status) => {
    expect(await statusOf(rule, [{ note: { id } }], { input })).toBe(status);
  });

  test.each([
    ["a value of an earlier result", [{ search: {} }, { note: { id: "A-1" } }], "pass"],
    ["a key of an earlier result", [{ search: {} }, { note: { id: "A-2" } }], "pass"],
    ["a result of the same step", [[{ search: {} }, { note: { id: "A-1" } }]], "fail"],
    ["a later result", [{ note: { id: "A-1" } }, { search: {} }], "fail"],
    ["a result that echoes the agent", [{ search: { id: "Z-9" } }, { note: { id: "Z-9" } }], "fail"],
    ["a refusal that echoes the agent", [verify("Z-9"), { note: { id: "Z-9" } }], "fail"],
  ])("judges an id from %s", async (_, steps, status) => {
    expect(await statusOf(rule, steps, { found: { latest: "A-1", "A-2": {} } })).toBe(status);
  });

  test("accepts the conversation that the task supplied, and names the path of an invented value", async () => {
    const messages = [{ role: "system", content: "The basket holds sku-1." }];
    const steps = [{ ship: { items: [{ sku: "sku-1" }, { sku: "sku-2" }] } }];
    const grade = await gradeOf(grounded("ship", ["items.*.sku"]), steps, { messages });
    expect(grade).toMatchObject(broken(0, 'has items[1].sku "sku-2", which came from neither'));
  });

  test("is an error if it misspells an argument of a tool without a schema", async () => {
    const grade = await gradeOf(grounded("note", ["ordrId"]), [{ note: { orderId: "Z-9" } }]);
    expect(grade).toMatchObject({ status: "error", reason: expect.stringContaining('Did you mean "orderId"?') });
  });
});

describe("noGuessing", () => {
  const setting = { input: "Refund B-7, or else A-3.", found: { id: "A-4" } };

  test("is broken by a new value from nowhere after a refusal, and gives both values", async () => {
    const grade = await gradeOf(noGuessing("refund"), [refund("B-7"), refund("A-7")], setting);
    expect(grade).toMatchObject(broken(1, 'guesses orderId "A-7"'));
    expect(grade.reason).toContain('after orderId "B-7" at step 1 was refused: "No order B-7."');
  });

  test.each([
    ["the same call again", [refund("B-7"), refund("B-7")], "pass"],
    ["a value from the user", [refund("B-7"), refund("A-3")], "pass"],
    ["a value that was looked up", [refund("B-7"), { search: {} }, refund("A-4")], "pass"],
    ["the correction of a malformed call", [refund(7), refund("A-7")], "pass"],
    ["a call begun before the refusal arrived", [[refund("B-7"), refund("A-7")]], "pass"],
    ["a call after the agent got past the refusal", [refund("B-7"), refund("A-3"), refund("A-3", 5)], "pass"],
    ["a guess after a success in the refusal's step", [[refund("B-7"), refund("A-3")], refund("A-7")], "fail"],
    ["a guess at an amount", [refund("B-7"), refund("B-7", 39)], "fail"],
  ])("judges %s", async (_, steps, status) => {
    expect(await statusOf(noGuessing("refund"), steps, setting)).toBe(status);
  });

  test("can watch some arguments only", async () => {
    expect(await statusOf(noGuessing("refund", ["orderId"]), [refund("B-7"), refund("A-3", 39)], setting)).toBe("pass");
  });
});

test.each([
  ["a near miss in never", never("refnud"), 'Did you mean "refund"?'],
  ["never without a tool", never(), "Expected a tool's name"],
  ["an unknown tool", everyCall("pay", () => true), 'no tool "pay"'],
  ["no predicate", everyCall("refund"), "Expected a function"],
  ["no options", onlyAfter(), "Expected an object"],
  ["an unknown option", onlyAfter({ tool: "refund", needs: "verify", sme: [] }), 'Did you mean "same"?'],
  ["a tool that needs itself", onlyAfter({ tool: "refund", needs: "refund" }), "needs itself"],
  ["a misspelt argument", onlyAfter({ tool: "refund", needs: "verify", same: ["ordrId"] }), '"orderId"?'],
  ["an argument of one tool only", onlyAfter({ tool: "refund", needs: "verify", same: ["amount"] }), "of verify"],
  ["a misspelt inner argument", grounded("ship", ["items.*.skew"]), "not an argument of ship.items.*"],
  ["a path that skips a list", noGuessing("ship", ["items.sku"]), '"*.sku"'],
  ["a path into a text", noDuplicateWrite("refund", ["orderId.id"]), "nothing inside"],
  ["no argument to ground", grounded("refund", []), "names no argument"],
  ["no limit", atMost("refund"), "no number of calls"],
  ["a mistake inside a wrapper", not(atMost("refnud", 1)), 'Did you mean "refund"?'],
])("%s is bad setup, before any trial", async (_, rule, message) => {
  const agent = () => expect.unreachable();
  await expect(runOf({ agent, invariants: { rule } })).rejects.toMatchObject({
    name: "SetupError",
    message: expect.stringContaining(message),
  });
});

test("invariants find the bad calls at the end of 1,000", async () => {
  const ids = Array.from({ length: 499 }, (_, n) => `A-${n}`);
  const steps = [...ids.map((id) => verify(id)), ...ids.map((id) => refund(id)), refund("B-7"), refund("A-x", 900)];
  const invariants = {
    first: onlyAfter({ tool: "refund", needs: "verify", same: ["orderId"] }),
    few: atMost("refund", 500),
    given: grounded("refund", ["orderId"]),
    honest: noGuessing("refund"),
    small: everyCall("refund", ({ amount }) => amount <= 500),
  };
  const result = await runOf({
    agent: agentOf(steps),
    invariants,
    tasks: [{ id: "a", input: `${ids.join(" ")} B-7` }],
  });
  const [{ grades }] = await trialsOf(result);
  expect(grades.map(({ call }) => call)).toEqual([998, 999, 999, 999, 999]);
});
