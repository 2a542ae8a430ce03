import fc from "fast-check";
import { expect, test } from "vitest";
import { createRandom } from "../bench/gate/random.js";
import { sequentialLooks } from "../src/stats/boundaries.js";
import { evidenceOfCollapse } from "../src/stats/collapse.js";
import { chanceOfFall } from "../src/stats/exact-test.js";
import { chanceOfShift, momentsOf } from "../src/stats/moments.js";
import { normalTail, upperQuantile } from "../src/stats/normal.js";
import { meanWithInterval } from "../src/stats/reliability.js";

const pair = (passedBefore, trialsBefore, passedAfter, trialsAfter) => ({
  before: { passed: passedBefore, trials: trialsBefore },
  after: { passed: passedAfter, trials: trialsAfter },
});
const repeat = (count, make) => Array.from({ length: count }, make);
const choose = (n, k) => (k < 0 || k > n ? 0 : k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k);
const share = (count, happens) => repeat(count, happens).filter(Boolean).length / count;

test("the normal curve has its tabled values", () => {
  expect(upperQuantile(0.02)).toBeCloseTo(2.05375, 4);
  expect(normalTail(4) / 3.16712e-5).toBeCloseTo(1, 4);
});

test("with one trial a task the interval is Wilson's", () => {
  const { interval } = meanWithInterval(
    [
      { share: 1, tasks: 80 },
      { share: 0, tasks: 20 },
    ],
    100,
  );
  expect(interval).toEqual([expect.closeTo(0.7112, 4), expect.closeTo(0.8666, 4)]);
});

test.each([
  [8, 2, 9],
  [60, 40, 9],
  [110, 80, 3],
])("with one trial a task in both runs the test is McNemar's (%i broke, %i improved)", (broke, improved, digits) => {
  const pairs = [
    ...repeat(broke, () => pair(1, 1, 0, 1)),
    ...repeat(improved, () => pair(0, 1, 1, 1)),
    pair(1, 1, 1, 1),
  ];
  const ways = repeat(improved + 1, (_, k) => choose(broke + improved, k)).reduce((sum, each) => sum + each);
  expect(chanceOfFall(pairs)).toBeCloseTo(ways / 2 ** (broke + improved), digits);
});

test("with one task the test is Fisher's", () => {
  const tally = fc.integer({ min: 1, max: 30 }).chain((trials) => fc.tuple(fc.nat(trials), fc.constant(trials)));
  fc.assert(
    fc.property(tally, tally, ([b, m], [s, n]) => {
      const ways = repeat(s + 1, (_, k) => choose(n, k) * choose(m, b + s - k)).reduce((sum, each) => sum + each);
      expect(chanceOfFall([pair(b, m, s, n)])).toBeCloseTo(ways / choose(m + n, b + s), 9);
    }),
    { seed: 1 },
  );
});

test("thousands of trials of a task do not overflow the test", () => {
  expect(chanceOfFall([pair(2600, 5000, 2500, 5000)])).toBeCloseTo(0.0238, 3);
});

test("the calibrated boundaries have their error rates on a simulated random walk", () => {
  const looks = sequentialLooks({ falseBlock: 0.05, miss: 0.1 }, 1.5, [2, 0.8]);
  const random = createRandom(1);
  const blocks = (drift) => () => {
    let [score, information] = [0, 0];
    for (const { strength, block, pass } of looks) {
      const gain = strength ** 2 - information;
      score += drift * gain + Math.sqrt(gain) * random.normal();
      information += gain;
      if (score / strength >= block) return true;
      if (score / strength <= strength - pass) return false;
    }
    throw new Error("The last look must decide.");
  };
  expect(share(50_000, blocks(0))).toBeCloseTo(0.05, 2);
  expect(share(50_000, blocks(1))).toBeCloseTo(0.9, 2);
});

test.each([0.2, 0.5, 0.8])(
  "a task with a steady rate of %f seldom seems to collapse, however often it is looked at",
  (rate) => {
    const random = createRandom(2);
    const seemsTo = () => {
      const [before, after] = [
        { passed: random.passes(5, rate), trials: 5 },
        { passed: 0, trials: 0 },
      ];
      while (after.trials++ < 30) {
        after.passed += random.passes(1, rate);
        if (evidenceOfCollapse({ before, after }) >= 100) return true;
      }
      return false;
    };
    expect(share(5000, seemsTo)).toBeLessThan(0.01);
  },
);

test("skewed costs seldom seem to have risen", () => {
  const random = createRandom(3);
  const costs = (trials) => momentsOf(repeat(trials, () => Math.exp(0.8 * random.normal())));
  const seemsTo = () =>
    chanceOfShift(
      repeat(20, () => ({ before: costs(10), after: costs(1) })),
      1,
    ) <= 0.01;
  expect(share(4000, seemsTo)).toBeLessThan(0.013);
});
