import fc from "fast-check";
import { expect, test } from "vitest";
import { play } from "./trajectory-support.js";

const MODES = ["strict", "in-order", "unordered", "subset", "superset"];

const bit = fc.integer({ min: 0, max: 1 });
const callWith = (requiredKeys) =>
  fc.record({ name: fc.constantFrom("a", "a", "a", "b"), args: fc.record({ x: bit, y: bit }, { requiredKeys }) });
const stepsOf = (call, maxLength) =>
  fc.array(fc.array(call, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength });
const sample = (arbitrary, seed) => fc.sample(arbitrary, { seed, numRuns: 600 });

// With superset arguments one call can stand for several expected ones, which is where a greedy pairing goes wrong.
const cases = sample(fc.record({ made: stepsOf(callWith(["x", "y"]), 4), calls: stepsOf(callWith([]), 3) }), 1);
const trialsIn = (match, some) =>
  play(some.map(({ made, calls }) => ({ made, expect: { calls, match, args: "superset" } })));

const numbered = (steps) => steps.flatMap((step, rank) => step.map((call) => ({ ...call, rank })));

/** Every way to pair expected calls with made calls of the same tool, as lists of `{ wanted, made, credit }`. */
function* pairings([wanted, ...rest], free) {
  if (!wanted) return yield [];
  yield* pairings(rest, free);
  for (const made of free.filter(({ name }) => name === wanted.name)) {
    const keys = Object.keys(wanted.args);
    const credit =
      keys.length === 0 ? 1 : keys.filter((key) => made.args[key] === wanted.args[key]).length / keys.length;
    for (const others of pairings(
      rest,
      free.filter((other) => other !== made),
    ))
      yield [{ wanted, made, credit }, ...others];
  }
}

const isOrdered = (match) => match === "strict" || match === "in-order";
const keepsOrder = (pairs) =>
  pairs.every((one) =>
    pairs.every((other) => one.wanted.rank >= other.wanted.rank || one.made.rank <= other.made.rank),
  );

function bruteForce(match, steps) {
  const [made, wanted] = [numbered(steps.made), numbered(steps.calls)];
  const all = [...pairings(wanted, made)];
  const allowed = isOrdered(match) ? all.filter(keepsOrder) : all;
  const most = (some, worth) =>
    some.reduce(
      (best, pairs) =>
        Math.max(
          best,
          pairs.reduce((sum, pair) => sum + worth(pair), 0),
        ),
      0,
    );
  const whole = ({ credit }) => Number(credit === 1);
  const part = ({ credit }) => credit;
  const needed = { subset: made.length, superset: wanted.length, "in-order": wanted.length }[match];
  const passed = most(allowed, whole) === (needed ?? Math.max(made.length, wanted.length));
  return {
    passed,
    toolCorrectness: match === "strict" ? Number(passed) : most(allowed, part) / wanted.length,
    callAccuracy:
      most(
        allowed.filter((pairs) => pairs.length === wanted.length),
        part,
      ) / made.length,
    f1: (2 * most(all, whole)) / (made.length + wanted.length),
  };
}

const outcomeOf = ({ status, trajectory: { toolCorrectness, callAccuracy, f1 } }) => ({
  passed: status === "passed",
  toolCorrectness,
  callAccuracy,
  f1,
});

test.each(MODES)("in mode %s, the verdict and scores are those of the best of all pairings", async (match) => {
  const inTurn = cases.map(({ made, calls }) => ({
    made: made.flat().map((one) => [one]),
    calls: calls.flat().map((one) => [one]),
  }));
  const some = [...cases, ...inTurn];
  const trials = await trialsIn(match, some);
  for (const [at, trial] of trials.entries()) {
    const [ours, best] = [outcomeOf(trial), bruteForce(match, some[at])];
    // Where only part of the order is free, part credit is a lower bound.
    const isBound = isOrdered(match) && Object.values(some[at]).some((steps) => steps.some((step) => step.length > 1));
    for (const score of isBound ? ["toolCorrectness", "callAccuracy"] : []) {
      if (best[score] < 1 && ours[score] > 0) ours[score] = Math.max(ours[score], best[score]);
    }
    expect(ours, JSON.stringify(some[at])).toEqual(best);
    if (trial.status === "passed") continue;
    expect(trial.grades[0].score).toBeLessThan(1);
    expect(trial.grades[0].reason).toMatch(/^(Missing call|Extra call|Call|Out of order:) [ab]\b/);
  }
  expect(new Set(trials.map(({ status }) => status))).toEqual(new Set(["passed", "failed"]));
});

test("unordered scores are unchanged by permutation, stay in [0, 1], and are 1 for identical lists", async () => {
  const list = fc.array(callWith([]), { maxLength: 5 });
  const withShuffle = list.chain((calls) =>
    fc.tuple(fc.constant(calls), fc.shuffledSubarray(calls, { minLength: calls.length })),
  );
  const lists = sample(fc.tuple(withShuffle, withShuffle), 2);
  const scores = async (pick) => (await trialsIn("unordered", lists.map(pick))).map(({ trajectory }) => trajectory);
  const plain = await scores(([[made], [calls]]) => ({ made, calls }));
  expect(await scores(([[, made], [, calls]]) => ({ made, calls }))).toEqual(plain);
  expect(plain.flatMap(Object.values).filter((score) => !(score >= 0 && score <= 1))).toEqual([]);
  const identical = await scores(([[made, calls]]) => ({ made, calls }));
  expect(new Set(identical.flatMap(Object.values))).toEqual(new Set([1, null]));
});
