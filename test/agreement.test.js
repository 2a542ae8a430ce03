import { execFileSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SETTINGS, simulate } from "../bench/calibration.js";
import { measurePairs } from "../src/judges/calibration/measure-pairs.js";
import { agreementOf, FIGURES } from "../src/stats/agreement.js";
import { hasPeers } from "./peers/ask.js";
import { hasSharedData, project, root, sharedData } from "./support.js";

/** From `[human, judge, times]`. */
const measured = (...cells) => {
  const rows = cells.flatMap(([human, judge, times]) => Array(times).fill({ line: 1, human, judge }));
  return measurePairs("pairs", new Map([["all", rows]])).dimensions[0];
};

test.skipIf(!hasSharedData)("on DevAI's labels, the second agent's judge is refused", async () => {
  const file = join(sharedData, "labels/devai.jsonl");
  const { code, document } = await project().json(["calibrate", "--pairs", file, "--by", "agent"]);
  expect(code).toBe(1);
  expect(document.dimensions.map(({ name, n, kappa, calibrated }) => [name, n, kappa.toFixed(3), calibrated])).toEqual([
    ["MetaGPT", 366, "0.775", true],
    ["GPT-Pilot", 366, "0.730", false],
    ["OpenHands", 366, "0.800", true],
  ]);
});

test.skipIf(!hasPeers)("every figure is that of SciPy or scikit-learn, with weights too", () => {
  const stratumOf = (values) =>
    fc.record({
      weight: fc.integer({ min: 1, max: 9 }),
      pairs: fc.array(fc.record({ human: values, judge: values }), { minLength: 20, maxLength: 60 }),
    });
  const anyScale = [fc.constantFrom(0, 1), fc.constantFrom(0, 0.5, 1), fc.nat(100).map((n) => n / 100)];
  const anySample = fc.oneof(...anyScale.map((values) => fc.array(stratumOf(values), { minLength: 1, maxLength: 3 })));
  const samples = fc.sample(anySample, { numRuns: 45, seed: 5 });
  const columns = samples.map((strata) => {
    const rows = strata.flatMap(({ weight, pairs }) => pairs.map((pair) => ({ ...pair, weights: weight })));
    return Object.fromEntries(["human", "judge", "weights"].map((name) => [name, rows.map((row) => row[name])]));
  });
  const [python, script] = [".venv/bin/python", "agreement.py"].map((name) => join(root, "test/peers", name));
  const expected = JSON.parse(execFileSync(python, [script], { input: JSON.stringify(columns), stdio: "pipe" }));

  const compared = Object.fromEntries(FIGURES.map((figure) => [figure, 0]));
  for (const [at, strata] of samples.entries()) {
    const ours = agreementOf(strata.map(({ weight, pairs }) => ({ pairs, population: weight * pairs.length })));
    for (const figure of FIGURES.filter((name) => ours[name] !== null)) {
      expect(ours[figure], figure).toBeCloseTo(expected[at][figure], 9);
      compared[figure]++;
    }
  }
  expect(Math.min(...Object.values(compared))).toBeGreaterThan(20);
});

test("the bar is 0.75, 50 pairs and two classes", () => {
  expect(measured([1, 1, 35], [0, 0, 35], [1, 0, 5], [0, 1, 5])).toMatchObject({ kappa: 0.75, calibrated: true });
  expect(measured([1, 1, 3499], [0, 0, 3500], [1, 0, 501], [0, 1, 500]).why).toBe("Kappa is 0.749, below 0.75.");
  expect(measured([1, 1, 25], [0, 0, 24], [1, null, 9], [null, 1, 9])).toMatchObject({
    n: 49,
    unknown: 9,
    calibrated: false,
  });
  expect(measured([1, 1, 99])).toMatchObject({ kappa: null, agreement: 1, why: expect.stringContaining("one class") });
  expect(measured([0.1, 0.7, 30], [0.9, 0.7, 30]).why).toContain("one class");
  expect(measured([1, 1, 95], [0, 1, 5])).toMatchObject({ kappa: 0, agreement: 0.95, calibrated: false });
  expect(measured([1, 0.9, 30], [0, 0.2, 30])).toMatchObject({ decidedBy: "pearson", pearson: 1, calibrated: true });
});

test("no disagreement in 50 labels is no proof of a perfect judge", () => {
  const [low, high] = measured([1, 1, 25], [0, 0, 25]).intervals.kappa;
  expect(low).toBeLessThan(0.9);
  expect(high).toBe(1);
});

test.each(["rare failures", "picked for another judge"])("%s: kappa is not inflated, and intervals cover", (name) => {
  const { trueKappa, kappa, coverage } = simulate(SETTINGS[name], 100);
  expect(Math.abs(kappa - trueKappa)).toBeLessThan(0.025);
  expect(Math.min(...Object.values(coverage))).toBeGreaterThan(0.9);
});
