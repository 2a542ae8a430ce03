// Cases that agentevals (A), DeepEval (D) or Ragas (R) get wrong, or once did.
// `right` is what our grade and scores must hold, or the words of our setup error. `theirs` is the installed peer's
// answer, and `fixed` marks one that is right by now.
import { call } from "../trajectory-support.js";

const [a, b, search] = ["a", "b", "search"].map((name) => call(name, {}));
const f = (args) => call("f", args);
const [pass, fail] = [{ status: "pass" }, { status: "fail" }];
const said = (calls) => [{ role: "assistant", content: "", tool_calls: calls }];
const keys = (count, set) => Object.fromEntries(Array.from({ length: count }, (_, at) => [`k${at}`, Number(at < set)]));

/** agentevals, given the same modes as ours. */
function agentevals(id, title, made, expect, right, theirs, more) {
  const { match = "superset", args } = expect;
  const rules = typeof args === "object" ? { toolArgsMatchOverrides: args } : { toolArgsMatchMode: args };
  const question = { peer: "agentevals", options: { trajectoryMatchMode: match, ...rules }, ...more };
  return { id, title, made, expect, right, theirs, question };
}

const python = (peer) => (id, title, made, expect, right, theirs, options) => ({
  id,
  title,
  made,
  expect,
  right,
  theirs,
  question: { peer, options },
});
const [deepeval, accuracy, f1] = ["deepeval", "ragas accuracy", "ragas f1"].map(python);
const fixed = (defect) => ({ ...defect, fixed: true });

const [wide, narrow] = [f({ a: 1, b: 2 }), f({ a: 1 })];

export const defects = [
  agentevals(
    "A1",
    "the first call that fits is not always the one to take",
    [wide, narrow],
    { calls: [narrow, wide], args: "superset" },
    pass,
    false,
  ),
  agentevals(
    "A2",
    "superset arguments mean the same in a subset match",
    [wide],
    { calls: [narrow], match: "subset", args: "superset" },
    pass,
    false,
  ),
  agentevals(
    "A2",
    "subset arguments mean the same in a subset match",
    [wide],
    { calls: [narrow], match: "subset", args: "subset" },
    fail,
    true,
  ),
  agentevals(
    "A3",
    "superset arguments mean the same in an unordered match",
    [wide],
    { calls: [narrow], match: "unordered", args: "superset" },
    pass,
    false,
  ),
  agentevals(
    "A4",
    "calls written as { name, args } are told apart",
    [call("delete", { id: 1 })],
    { calls: [call("lookup", { id: 2 })], match: "strict" },
    fail,
    true,
    {
      messages: { outputs: said([call("delete", { id: 1 })]), referenceOutputs: said([call("lookup", { id: 2 })]) },
    },
  ),
  agentevals(
    "A5",
    "a misspelt path is refused",
    [f({ id: 1 })],
    { calls: [f({ id: 2 })], args: { f: ["idd"] } },
    'Did you mean "id"?',
    true,
  ),
  agentevals(
    "A6",
    "a misspelt mode is refused",
    [f({ id: 1 })],
    { calls: [f({ id: 2 })], args: "exakt" },
    'Did you mean "exact"?',
    true,
  ),
  agentevals(
    "A7",
    "a missing reference is refused",
    [a],
    { match: "superset", says: "done" },
    "applies to `calls`, and there are none",
    true,
  ),
  agentevals(
    "A8",
    "arguments that are not JSON are graded",
    [f('{"a":')],
    { calls: [narrow], args: "ignore" },
    { ...fail, toolSelection: 1 },
    "throws SyntaxError",
  ),
  agentevals("A9", "an empty list of calls is no call", [], { calls: [], match: "strict" }, pass, false, {
    messages: { outputs: said([]), referenceOutputs: said(undefined) },
  }),
  agentevals(
    "A10",
    "two calls in one step match two in a row",
    [[a, b]],
    { calls: [a, b], match: "strict" },
    pass,
    false,
  ),
  agentevals(
    "A11",
    "a tool named constructor has its arguments compared",
    [call("constructor", { id: 1 })],
    { calls: [call("constructor", { id: 2 })], args: { f: "ignore" } },
    fail,
    true,
  ),
  agentevals(
    "A13",
    "a mismatch is explained",
    [narrow],
    { calls: [f({ a: 2 })] },
    { reason: "Call f at step 1 differs: a is 1, expected 2." },
    { key: "trajectory_superset_match", score: false },
    { whole: true },
  ),

  deepeval(
    "D1",
    "equal calls are paired one by one",
    [search, search],
    { calls: [search, search] },
    { toolCorrectness: 1 },
    0.5,
  ),
  deepeval(
    "D2",
    "the best pairing is taken",
    [f({ x: 1, y: 2 }), f({ x: 1, y: 3 })],
    { calls: [f({ x: 1, y: 1 }), f({ x: 9, y: 2 })] },
    { toolCorrectness: 0.5 },
    0.25,
  ),
  deepeval(
    "D3",
    "an expected call without arguments takes any",
    [narrow],
    { calls: [f()] },
    { toolCorrectness: 1 },
    "throws AttributeError",
  ),
  deepeval(
    "D4",
    "an extra call shows in precision",
    [a, call("delete", {})],
    { calls: [a] },
    { precision: 0.5, callAccuracy: 0.5 },
    1,
  ),
  deepeval(
    "D5",
    "half the expected calls do not pass",
    [a],
    { calls: [a, b] },
    { ...fail, toolCorrectness: 0.5 },
    true,
    { verdict: true },
  ),
  deepeval(
    "D6",
    "shares are added first and divided once",
    [f(keys(10, 3))],
    { calls: [f(keys(10, 10))] },
    { toolCorrectness: 0.3 },
    0.30000000000000004,
  ),
  fixed(deepeval("D7", "no call, and none expected, scores 1", [], { calls: [] }, { toolCorrectness: 1 }, 1)),

  accuracy("R1", "a number is not its text", [f({ a: "1" })], { calls: [narrow] }, { callAccuracy: 0 }, 1),
  accuracy(
    "R1",
    "key order never counts",
    [f({ o: { y: 2, x: 1 } })],
    { calls: [f({ o: { x: 1, y: 2 } })] },
    { callAccuracy: 1 },
    0,
  ),
  accuracy(
    "R2",
    "a free order never lowers the score",
    [f({ a: 3, b: "x" }), f({ a: 2, b: "y" })],
    { calls: [f({ a: 1, b: "x" }), f({ a: 2, b: "y" })], match: "unordered" },
    { callAccuracy: 0.75 },
    0,
    { strict_order: false },
  ),
  accuracy("R3", "an extra argument costs its share", [wide], { calls: [narrow] }, { callAccuracy: 0.5 }, 1),
  accuracy(
    "R3",
    "an allowed extra argument is free, even beside none",
    [narrow],
    { calls: [f({})], args: "superset" },
    { callAccuracy: 1 },
    0,
  ),
  accuracy(
    "R4",
    "one retry costs its share",
    [a, a, a, b],
    { calls: [a, a, b], match: "strict" },
    { callAccuracy: 0.75 },
    0,
  ),
  f1("R5", "repeats count", [a, a, a], { calls: [a] }, { f1: 0.5 }, 1),
  f1("R6", "no call, and none expected, scores 1", [], { calls: [] }, { f1: 1 }, 0),
  fixed(
    f1(
      "R7",
      "nested arguments are compared",
      [f({ q: { a: [1, { b: 2 }] } })],
      { calls: [f({ q: { a: [1, { b: 2 }] } })] },
      { f1: 1 },
      1,
    ),
  ),
  f1("R8", "true is not 1", [f({ a: true })], { calls: [narrow] }, { f1: 0 }, 1),
];
