import { baseline, callAccuracy, callF1, matchCalls, suite, toolCorrectness } from "trialgate";
import { describe, expect, test } from "vitest";
import { call, grade, play, refusalOf } from "./trajectory-support.js";

const [a, b, c, d, search] = ["a", "b", "c", "d", "search"].map((name) => call(name));
const f = (args) => call("f", args);

describe("scores", () => {
  const all = (score) => ({ toolCorrectness: score, callAccuracy: score, precision: score, recall: score, f1: score });
  test.each([
    ["a call expected and made twice", [search, search], { calls: [search, search] }, all(1)],
    ["a call expected twice and made once", [search], { calls: [search, search] }, { recall: 0.5, precision: 1 }],
    ["a call made three times", [a, a, a], { calls: [a] }, { recall: 1, precision: 1 / 3, f1: 0.5, toolSelection: 1 }],
    ["extra calls, where the mode forbids them", [a, b], { calls: [a], match: "unordered" }, { toolSelection: 0.5 }],
    ["missing calls, where the mode allows them", [a], { calls: [a, b], match: "subset" }, { toolSelection: 1 }],
    ["no call, and none expected", [], { calls: [] }, { ...all(1), toolSelection: 1, argumentAccuracy: null }],
    ["no call, and one expected", [], { calls: [a] }, { ...all(0), toolSelection: 0 }],
    ["a call, and none expected", [a], { calls: [] }, { ...all(0), toolSelection: 0 }],
    [
      "one call of two, and two extra",
      [a, c, d],
      { calls: [a, b] },
      { f1: 0.4, toolCorrectness: 0.5, callAccuracy: 0 },
    ],
    ["another order", [b, a], { calls: [a, b], match: "in-order" }, { toolCorrectness: 0.5, callAccuracy: 0, f1: 1 }],
    ["another order, in strict mode", [b, a], { calls: [a, b], match: "strict" }, { toolCorrectness: 0 }],
    [
      "the right tool with some wrong arguments",
      [f({ x: 1, z: 3 }), f({ x: 5 })],
      { calls: [f({ x: 1, y: 2 }), f({ x: 5 })] },
      { toolSelection: 1, argumentAccuracy: 0.5, toolCorrectness: 2 / 3, f1: 0.5 },
    ],
    [
      "a nested object that is half right",
      [f({ o: { x: 1, y: 1 } })],
      { calls: [f({ o: { x: 1, y: 2 } })] },
      { toolCorrectness: 0.5, callAccuracy: 0 },
    ],
  ])("%s", async (_, made, expected, scores) => {
    expect(await grade(made, expected)).toMatchObject(scores);
  });
});

describe("graders", () => {
  const gradeWith = async (grader, made, expected) =>
    (await play([{ made, expect: expected }], { graders: { grader } }))[0].grades.at(-1);

  test("matchCalls holds a second list of calls against the agent", async () => {
    const allowed = matchCalls({ calls: [a, b, f({ x: 1 })], match: "subset", args: "superset" });
    expect(await gradeWith(allowed, [a, f({ x: 1, y: 2 })], { calls: [a] })).toMatchObject({ status: "pass" });
    expect(await gradeWith(allowed, [a, c], { calls: [a] })).toMatchObject({
      status: "fail",
      reason: "Extra call c({}) at step 2.",
    });
  });

  test.each([
    [toolCorrectness, [a, c], 0.5, "Tool correctness is 0.5, below 1. Missing call b."],
    [
      callAccuracy,
      [a, b, c, b],
      0.5,
      "Call accuracy is 0.5, below 1. Extra call c({}) at step 3; Extra call b({}) at step 4.",
    ],
    [callF1, [a, b, c], 0.8, "F1 is 0.8, below 1. Extra call c({}) at step 3."],
  ])(
    "a score passes from its threshold, by default 1, and a lower one is explained: %#",
    async (make, made, score, reason) => {
      const calls = [a, b];
      expect(await gradeWith(make({ calls }), made)).toMatchObject({ status: "fail", score, reason });
      expect(await gradeWith(make({ calls, threshold: score }), made)).toMatchObject({ status: "pass", score });
      expect(await gradeWith(make({ calls, threshold: score + 0.01 }), made)).toMatchObject({ status: "fail" });
      expect(await gradeWith(make(), made, { calls })).toMatchObject({ status: "fail", score, reason });
    },
  );

  test.each([
    [matchCalls({}), "There is no list of expected calls"],
    [matchCalls(), "There is no list of expected calls"],
    [matchCalls({ calls: [a], mode: "strict" }), '"mode" is not an option'],
    [matchCalls({ calls: [a], match: "strcit" }), 'Did you mean "strict"?'],
    [matchCalls({ calls: ["a"] }), '"a" is not a call'],
    [matchCalls({ calls: [[]] }), "An inner list is empty"],
    [matchCalls({ calls: [{ name: "a", arguments: {} }] }), '"arguments" is not an option'],
    [matchCalls({ calls: [{ name: "a", refused: "no" }] }), '"no" is neither true nor false'],
    [callF1({ calls: [call("serch")] }), 'Did you mean "search"?'],
    [callF1({ calls: [a], threshold: 0 }), "0 is no pass mark"],
    [callF1({ calls: [a], threshold: 80 }), "80 is no pass mark"],
    [callF1({ calls: [a], treshold: 0.5 }), 'Did you mean "threshold"?'],
    [callAccuracy({ match: "strict" }), "applies to `calls`"],
    [toolCorrectness(), "there are no expected calls"],
  ])("bad options are refused before any trial: %#", async (grader, message) => {
    expect(await refusalOf({}, { graders: { grader } })).toContain(message);
  });

  test("another threshold gives the task another fingerprint", async () => {
    const marked = (threshold) =>
      suite("marks", {
        agent: () => "Done.",
        tasks: [{ id: "one", input: "Go.", graders: { f1: callF1({ calls: [], threshold }) } }],
      });
    const fingerprintAt = async (threshold) =>
      (await baseline(marked(threshold), { store: ":memory:" })).tasks.one.fingerprint;
    expect(await fingerprintAt(0.9)).toBe(await fingerprintAt(0.9));
    expect(await fingerprintAt(0.9)).not.toBe(await fingerprintAt(0.1));
  });
});
