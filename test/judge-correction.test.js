import { expect, test } from "vitest";
import { simulate } from "../bench/judge-correction.js";
import { correctedRate } from "../src/stats/correction.ts";

const size = { tasks: 50, trials: 4 };

test.each([
  { rate: 0.5, size, sampling: "simple" },
  { rate: 0.7, later: 0.55, size, sampling: "stratified" },
])("a judge 10 points too lenient is corrected: $rate, $sampling", (setting) => {
  const { rawBias, bias, coverage, refused } = simulate(setting, 1500);
  expect(rawBias).toBeGreaterThan(0.09);
  expect(Math.abs(bias)).toBeLessThan(0.01);
  expect(coverage).toBeGreaterThanOrEqual(0.93);
  expect(refused).toBeLessThan(0.01);
});

test("so is a judge that passes most failures, measured on a small run whose rate has since fallen", () => {
  const setting = { rate: 0.8, later: 0.65, size: { tasks: 40, trials: 3 }, sampling: "stratified" };
  expect(Math.abs(simulate(setting, 6000).bias)).toBeLessThan(0.01);
});

const raw = { mean: 0.8, interval: [0.75, 0.85] };
const stratum = (population, passed, failed) => ({ population, passed, failed });

test("labels are weighed by the size of their stratum", () => {
  const { mean } = correctedRate(raw, { judgePassed: stratum(800, 45, 5), judgeFailed: stratum(200, 5, 45) });
  expect(mean).toBeCloseTo(0.8 * 0.9 + 0.2 * 0.1, 9);
});

test.each([
  ["is no better than chance", stratum(800, 30, 20), stratum(200, 25, 25)],
  ["has no labelled failure", stratum(800, 90, 10), stratum(200, 0, 0)],
  ["never failed a trial", stratum(800, 90, 10), stratum(0, 0, 0)],
])("a judge that %s gives no rate", (_, judgePassed, judgeFailed) => {
  expect(correctedRate(raw, { judgePassed, judgeFailed })).toBeUndefined();
});
