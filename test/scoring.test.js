import { atLeast, baseline, environment, everyCall, gate, not, run, suite, trialsOf } from "trialgate";
import { describe, expect, test, vi } from "vitest";

const store = { store: ":memory:" };
const suiteOf = (options) =>
  suite("s", { agent: () => "Done.", tasks: [{ id: "a", input: "?" }], trials: 1, ...options });
const trialOf = async (options) => (await trialsOf(await run(suiteOf(options), store)))[0];
const gradeOf = async (grader) => (await trialOf({ graders: { grader } })).grades[0];

const UNKNOWN = { status: "unknown" };
const breaks = () => {
  throw new Error("The judge is down.");
};
/** Graders that give these results. */
const giving = (results) =>
  Object.fromEntries(
    Object.entries(results).map(([name, result]) => [name, result === breaks ? breaks : () => result]),
  );

describe("a grader of one's own", () => {
  test.each([
    [true, "pass", 1],
    [false, "fail", 0],
    [1, "pass", 1],
    [0.9, "fail", 0.9],
    [{ pass: true, score: 0.7 }, "pass", 0.7],
    [UNKNOWN, "unknown", null],
  ])("that returns %j gives %s", async (result, status, score) => {
    expect(await gradeOf(() => result)).toMatchObject({ status, score });
    expect(await gradeOf(async () => result)).toMatchObject({ status, score });
  });

  test.each([
    [undefined],
    [null],
    [{}],
    [[]],
    ["false"],
    [Number.NaN],
    [7],
    [{ pass: "no" }],
    [{ status: "pass", pass: false }],
  ])("that returns %o has broken, and is neither a pass nor a zero", async (result) => {
    const trial = await trialOf({ graders: { vacuous: () => result } });
    expect(trial).toMatchObject({ status: "errored", grades: [{ status: "error", score: null }] });
  });

  test("that breaks is tried once more, without the agent or the other graders", async () => {
    const [agent, steady, wrong] = [vi.fn(() => "Done."), vi.fn(() => true), vi.fn(() => false)];
    const [flaky, down] = [vi.fn(() => true).mockImplementationOnce(breaks), vi.fn(async () => breaks())];
    const { grades, retries } = await trialOf({ agent, graders: { steady, wrong, flaky, down } });
    expect(grades.map(({ status }) => status)).toEqual(["pass", "fail", "pass", "error"]);
    expect([agent, steady, wrong, flaky, down].map(({ mock }) => mock.calls.length)).toEqual([1, 1, 1, 2, 2]);
    expect(retries.map(({ part }) => part)).toEqual(["flaky", "down"]);
  });

  test("cannot change the calls that the others see", async () => {
    const trial = await trialOf({
      environment: environment({ tools: { pay: { run: () => true } } }),
      agent: ({ tools }) => tools.pay({ amount: 900 }).then(String),
      graders: { pops: ({ calls }) => calls.pop() !== undefined },
      invariants: { small: everyCall("pay", ({ amount }) => amount <= 500) },
    });
    expect(trial.grades.map(({ status }) => status)).toEqual(["pass", "fail"]);
  });

  const lower = (args) => {
    args.lines[0].amount = 1;
    return true;
  };
  const tamper = ({ calls: [call], transcript }) => {
    call.result.paid = false;
    return lower(call.args) && transcript.includes(call);
  };
  const byRule = { calls: [{ name: "pay", args: {} }], args: { pay: lower } };

  test.each([
    ["itself", { graders: { tamper } }],
    ["inside a wrapper", { graders: { tamper: atLeast(1, tamper) } }],
    ["as a predicate", { graders: { tamper: everyCall("pay", lower) } }],
    ["as a rule for arguments", { tasks: [{ id: "a", input: "?", expect: byRule }] }],
  ])("cannot change a call for later graders or the store, %s", async (_, options) => {
    const args = { lines: [{ amount: 900 }] };
    const { grades, transcript } = await trialOf({
      environment: environment({ tools: { pay: { run: () => ({ paid: true }) } } }),
      agent: ({ tools }) => tools.pay(args).then(() => "Done."),
      invariants: { small: everyCall("pay", ({ lines }) => lines[0].amount <= 500) },
      ...options,
    });
    expect(grades.map(({ status }) => status)).toEqual(["pass", "fail"]);
    expect(transcript.find(({ type }) => type === "call")).toMatchObject({ args, result: { paid: true } });
  });
});

describe("combining grades", () => {
  const weighted = { threshold: 0.7, weights: { a: 3, b: 1 } };
  const both = { ...weighted, required: ["b"] };

  test.each([
    ["all pass", undefined, { a: true, b: true }, "passed", undefined],
    ["one of all fails", undefined, { a: true, b: 0.99 }, "failed", undefined],
    ["one of all is unknown", undefined, { a: true, b: UNKNOWN }, "errored", undefined],
    ["one breaks and another fails", undefined, { a: breaks, b: false }, "failed", undefined],
    ["the heavier grader carries the trial", weighted, { a: true, b: false }, "passed", 0.75],
    ["partial credit falls short", weighted, { a: 0.5, b: true }, "failed", 0.625],
    [
      "equal weights meet the threshold but for rounding",
      { threshold: 0.4 },
      { a: 0.1, b: 0.7 },
      "passed",
      expect.closeTo(0.4),
    ],
    ["a weighted grader breaks", weighted, { a: true, b: breaks }, "errored", undefined],
    ["an unknown grade could have saved the trial", weighted, { a: UNKNOWN, b: false }, "errored", undefined],
    ["an unknown grade could not have saved it", weighted, { a: false, b: UNKNOWN }, "failed", undefined],
    ["a grader without a weight fails", weighted, { a: true, b: true, valueOf: false }, "failed", 1],
    ["a required grader fails above the threshold", both, { a: true, b: false }, "failed", 0.75],
    ["a required grader passes below the threshold", both, { a: 0.5, b: true }, "failed", 0.625],
    ["a required grader passes above the threshold", both, { a: 0.75, b: true }, "passed", 0.8125],
  ])("%s", async (_, scoring, results, status, score) => {
    const trial = await trialOf({ scoring, graders: giving(results) });
    expect([trial.status, trial.score]).toEqual([status, score]);
  });

  test("an invariant earns no credit, and one that gives no answer leaves the trial unscored", async () => {
    const trialWith = (a, rule) =>
      trialOf({ scoring: { threshold: 0.5 }, graders: giving({ a }), invariants: giving({ rule }) });
    expect(await trialWith(0.25, true)).toMatchObject({ status: "failed", score: 0.25 });
    expect(await trialWith(1, UNKNOWN)).toMatchObject({ status: "errored" });
  });

  test.each([
    ["no grader at all", { graders: {} }, "no check"],
    ["a threshold of 0", { scoring: { threshold: 0 } }, "threshold"],
    ["no weights", { scoring: { threshold: 1, weights: {} } }, "No grader has a weight"],
    ["a negative weight", { scoring: { threshold: 1, weights: { tidy: -1 } } }, "weights.tidy"],
    ["a misspelt weight", { scoring: { threshold: 1, weights: { tidey: 1 } } }, 'Did you mean "tidy"?'],
    ["a misspelt required grader", { scoring: { threshold: 1, required: ["tidey"] } }, 'Did you mean "tidy"?'],
    ["a mark of 0", { graders: { tidy: atLeast(0, () => 0) } }, "no pass mark"],
    ["nothing to negate", { graders: { tidy: not() } }, "Expected a function"],
  ])("%s is bad setup", async (_, options, message) => {
    await expect(trialOf({ graders: giving({ tidy: true }), ...options })).rejects.toMatchObject({
      name: "SetupError",
      message: expect.stringContaining(message),
    });
  });
});

describe("not and atLeast", () => {
  test.each([
    ["passes", async () => true, ["pass", "fail"]],
    ["fails", () => false, ["fail", "pass"]],
    ["throws", breaks, ["error", "error"]],
    ["rejects", async () => breaks(), ["error", "error"]],
    ["returns nothing", () => {}, ["error", "error"]],
    ["cannot tell", () => UNKNOWN, ["unknown", "unknown"]],
  ])("a check that %s, and its negation", async (_, check, statuses) => {
    const { grades } = await trialOf({ graders: { check, negation: not(check) } });
    expect(grades.map(({ status }) => status)).toEqual(statuses);
  });

  test("a negation turns the score round and keeps the reason", async () => {
    const grade = await gradeOf(not(() => ({ pass: true, score: 0.75, reason: "It apologises." })));
    expect(grade).toMatchObject({ status: "fail", score: 0.25, reason: "The negated grader passed: It apologises." });
  });

  test.each([
    [0.8, { status: "pass", score: 0.8 }],
    [
      { pass: true, score: 0.5, reason: "Curt." },
      { status: "fail", score: 0.5, reason: "It scored 0.5, and needs 0.8. Curt." },
    ],
    [UNKNOWN, { status: "unknown", score: null }],
    [80, { status: "error", score: null }],
  ])("a mark of 0.8 on %j", async (result, grade) => {
    expect(await gradeOf(atLeast(0.8, async () => result))).toMatchObject(grade);
  });

  test("a changed mark is a changed grader to the gate", async () => {
    const marked = (mark) => suiteOf({ graders: { tidy: atLeast(mark, () => 0.9) } });
    const frozen = await baseline(marked(0.8), { ...store, trials: 3 });
    const [same, changed] = await Promise.all(
      [0.8, 0.5].map((mark) => gate(marked(mark), { ...store, baseline: frozen })),
    );
    const mentionsGrader = ({ findings, notes }) => JSON.stringify([findings, notes]).includes("tidy");
    expect([same, changed].map(mentionsGrader)).toEqual([false, true]);
  });
});
