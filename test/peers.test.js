// Compares Trialgate with the published agentevals, DeepEval and Ragas. `test/peers/install` installs them.
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { ask, hasPeers } from "./peers/ask.js";
import { defects } from "./peers/defects.js";
import { play } from "./trajectory-support.js";

const CASES = 200;

const scalar = fc.constantFrom(1, 2, "x", null);
const value = fc.oneof(
  scalar,
  fc.array(scalar, { minLength: 1, maxLength: 2 }),
  plain({ p: scalar, q: scalar }, ["p"]),
);
const anyCall = plain({
  name: fc.constantFrom("a", "b", "c", "d"),
  args: plain({ id: fc.constantFrom(1, 2), x: value, y: value }, ["id"]),
});

function plain(fields, requiredKeys) {
  return fc.record(fields, { requiredKeys, noNullPrototype: true });
}

/** Expected calls, and made ones that are often close to them. */
const anyCase = fc.array(anyCall, { minLength: 1, maxLength: 4 }).chain((calls) => {
  const near = (one) =>
    fc.oneof(
      { weight: 3, arbitrary: fc.constant(one) },
      { weight: 1, arbitrary: anyCall.map(({ args }) => ({ ...one, args })) },
    );
  const made = fc.tuple(...calls.map(near)).chain((same) =>
    fc.oneof(
      fc.constant(same),
      fc.shuffledSubarray(same, { minLength: same.length }),
      fc.shuffledSubarray(same),
      anyCall.map((extra) => [extra, ...same]),
    ),
  );
  return plain({ calls: fc.constant(calls), made });
});

const distinct = (calls, keyOf = JSON.stringify) => new Set(calls.map((one) => keyOf(one))).size === calls.length;
const distinctTools = (calls) => distinct(calls, ({ name }) => name);
const inPairs = (calls) => calls.flatMap((_, at) => (at % 2 === 0 ? [calls.slice(at, at + 2)] : []));
const passed = ({ status }) => status === "passed";

/** `where` keeps to the cases that none of the peer's defects touches. */
const comparisons = [
  ...["strict", "unordered", "subset", "superset"].flatMap((match) =>
    ["exact", "ignore", { a: ["id"], b: "ignore", c: (one, other) => one.id === other.id }].map((args) => ({
      title: `agentevals, ${match}, arguments ${typeof args === "string" ? args : "by tool"}`,
      modes: { match, args },
      peer: "agentevals",
      options: {
        trajectoryMatchMode: match,
        [typeof args === "string" ? "toolArgsMatchMode" : "toolArgsMatchOverrides"]: args,
      },
      ours: passed,
    })),
  ),
  ...["strict", "superset"].flatMap((match) =>
    ["subset", "superset"].map((args) => ({
      title: `agentevals, ${match}, arguments ${args}`,
      modes: { match, args },
      peer: "agentevals",
      options: { trajectoryMatchMode: match, toolArgsMatchMode: args },
      where: ({ calls }) => match === "strict" || distinctTools(calls),
      ours: passed,
    })),
  ),
  {
    title: "agentevals, strict, parallel calls",
    modes: { match: "strict" },
    peer: "agentevals",
    shape: ({ made, calls }) => ({ made: inPairs(made), calls: inPairs(calls) }),
    ours: passed,
  },
  ...Object.entries({
    superset: {},
    "in-order": { should_consider_ordering: true },
    strict: { should_exact_match: true },
  }).flatMap(([match, options]) =>
    Object.entries({ names: [], arguments: ["INPUT_PARAMETERS"], results: ["OUTPUT"] }).map(([what, compare]) => ({
      title: `DeepEval's tool correctness, ${match}, by ${what}`,
      modes: { match, args: what === "arguments" ? "exact" : "ignore" },
      peer: "deepeval",
      options: { ...options, compare },
      where: ({ made, calls }) =>
        match !== "superset" || (what === "arguments" ? distinctTools(calls) : distinct(made)),
      shape: what === "results" ? withResults : undefined,
      ours: ({ trajectory }) => trajectory.toolCorrectness,
    })),
  ),
  ...["strict", "unordered"].map((match) => ({
    title: `Ragas's call accuracy, ${match}`,
    modes: { match, args: "superset" },
    peer: "ragas accuracy",
    options: { strict_order: match === "strict" },
    where: ({ made, calls }) => made.length <= calls.length && (match === "strict" || distinctTools(calls)),
    ours: ({ trajectory }) => trajectory.callAccuracy,
  })),
  {
    title: "Ragas's F1",
    peer: "ragas f1",
    where: ({ made, calls }) => distinct(made) && distinct(calls),
    ours: ({ trajectory }) => Number(trajectory.f1.toFixed(4)),
  },
].map(({ where = () => true, shape = (same) => same, ...comparison }, seed) => ({
  ...comparison,
  cases: fc.sample(anyCase.filter(where), { seed, numRuns: hasPeers ? CASES : 0 }).map(shape),
}));

/** The tools answer with their arguments. */
function withResults({ made, calls }) {
  const answered = (one) => ({ ...one, result: one.args });
  return { made: made.map(answered), calls: calls.map(answered) };
}

describe.skipIf(!hasPeers)("beside the peers", () => {
  const theirs = new Map();
  beforeAll(async () => {
    const questions = new Map([
      ...comparisons.flatMap(({ peer, options, cases }) => cases.map((one) => [one, { peer, options, ...one }])),
      ...defects.map((defect) => [defect, { made: defect.made, calls: defect.expect.calls, ...defect.question }]),
    ]);
    const answers = await ask([...questions.values()]);
    for (const [at, key] of [...questions.keys()].entries()) theirs.set(key, answers[at]);
  });

  test.each(comparisons.map((one) => [one.title, one]))("we agree with %s", async (_, { cases, modes, ours }) => {
    const trials = await play(cases.map(({ made, calls }) => ({ made, expect: { calls, ...modes } })));
    const answers = cases.map((one, at) => ({ ...one, ours: ours(trials[at]), theirs: theirs.get(one) }));
    expect(answers.filter((one) => !(Math.abs(one.ours - one.theirs) < 1e-9)).slice(0, 3)).toEqual([]);
    const full = answers.filter((one) => Number(one.ours) === 1).length;
    expect(Math.min(full, CASES - full)).toBeGreaterThanOrEqual(10);
  });

  const titled = defects.map((one) => [one.id, one.fixed ? "is right by now" : "is wrong", one.title, one]);
  test.each(titled)("%s: the peer %s where %s", (_id, _verb, _title, defect) => {
    expect(theirs.get(defect)).toEqual(defect.theirs);
  });
});
