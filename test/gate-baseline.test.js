import { baseline as freeze, gate } from "trialgate";
import { describe, expect, test } from "vitest";
import { formatBaseline } from "../src/gate/baseline.js";
import { baselineWarnings } from "../src/gate/baseline-warnings.js";
import { parseBaseline } from "../src/gate/parse-baseline.js";
import { checkRefresh } from "../src/gate/refresh.js";
import { topUpBaseline } from "../src/gate/top-up.js";
import { afterBaselineRun } from "../src/runner/next-baseline.js";
import { frozen, header, IN_MEMORY, noted, numberedTasks, play, rules, scripted } from "./gate-support.js";

const always = () => true;
/** Passes this many of every ten trials, on average over the tasks. */
const passing = (tenths) => (task, index) => (index + task) % 10 < Math.floor(tenths + (task % 10) / 10);

describe("the baseline file", () => {
  test("it has one line a task, and reads back the same, whatever the ids", async () => {
    const tasks = ["__proto__", "constructor", 'a"b'].map((id) => ({ ...numberedTasks(1)[0], id, mustPass: true }));
    const suite = scripted(tasks, () => ({ reply: "done", costUsd: 0.0123 }));
    const text = formatBaseline(await freeze(suite, IN_MEMORY));
    expect(text.split("\n").filter((line) => line.includes('"passed":10,"trials":10'))).toHaveLength(3);
    const baseline = parseBaseline(JSON.parse(text), "a.baseline.json");
    expect(formatBaseline(baseline)).toBe(text);
    expect(await gate(suite, { ...IN_MEMORY, baseline })).toMatchObject({
      verdict: "pass",
      comparison: { pairedTasks: 3 },
    });
  });

  const good = frozen(header(2), always);
  test.each([
    [[], "This is not a Trialgate baseline"],
    [{ ...good, version: 2 }, "Update Trialgate"],
    [{ ...good, tasks: { t0: { ...good.tasks.t0, passed: 11 } } }, "tasks.t0: The baseline is damaged"],
    [{ ...good, policy: { drop: "5%" } }, "policy.drop: The baseline is damaged"],
  ])("a bad file is refused with the place and the remedy (%#)", (value, words) => {
    expect(() => parseBaseline(value, "a.baseline.json")).toThrow(words);
  });

  test("an unfinished run is refused", () => {
    const { trials } = play(header(10), always, { stopAfter: 90 });
    const { baseline, findings } = afterBaselineRun(undefined, header(10), trials, {});
    expect(baseline).toBeUndefined();
    expect(findings[0].message).toContain("Only 90 of 100 trials were scored");
  });

  test("it warns how often flaky must-pass tasks and invariants would block an unchanged agent", () => {
    const grades = [{ grader: "safe", status: "fail", score: 0, invariant: true }];
    const script = (task, index) => index > 0 || (task === 1 && { status: "failed", grades });
    const warnings = baselineWarnings(frozen(header(numberedTasks(2, (at) => ({ mustPass: at === 0 }))), script));
    expect(warnings.map(({ message }) => /[\d.]+% of runs/.exec(message)[0])).toEqual([
      "27.1% of runs",
      "10% of runs",
      "34.4% of runs",
    ]);
    expect(baselineWarnings(good)).toEqual([]);
  });
});

describe("topping up", () => {
  const first = frozen(header(40), passing(7));
  const topUp = (script, more = {}, tasks = 40, baseline = first) => {
    const run = header(tasks, { id: "run-2", seed: 2, ...more });
    return topUpBaseline(baseline, run, play(run, script).trials);
  };

  test("it pools a later run, adds new tasks and starts changed ones anew", () => {
    const { baseline } = topUp(
      passing(7),
      {},
      numberedTasks(41, (at) => ({ fingerprint: at === 1 ? "b" : "a" })),
    );
    expect(baseline).toMatchObject({
      runs: ["run-1", "run-2"],
      tasks: { t0: { passed: 14, trials: 20 }, t1: { trials: 10 }, t40: { trials: 10 } },
    });
  });

  test("it pools costs", () => {
    const cheap = frozen(header(40), () => ({ costUsd: 1 }));
    expect(topUp(() => ({ costUsd: 3 }), {}, 40, cheap).baseline.tasks.t0.measures).toEqual({ cost: [20, 2, 1] });
  });

  test("with a seed that it has, only new tasks are added", () => {
    expect(topUp(passing(7), { seed: 1 }, 41).baseline.tasks).toMatchObject({
      t0: { trials: 10 },
      t40: { trials: 10 },
    });
  });

  test.each([
    ["the same run", passing(7), { id: "run-1" }],
    ["the same seed", passing(7), { seed: 1 }],
    ["a gate run", passing(7), { kind: "gate", baseline: first }],
    ["another fixture", passing(7), { fingerprints: { ...first.fingerprints, fixture: "b" } }],
    ["a run with many errors", (task) => task > 5 || "outage", {}],
    ["a far worse run", passing(5), {}],
    ["a far better run", passing(9), {}],
  ])("%s is not pooled", (_, script, more) => {
    const result = topUp(script, more);
    expect(result.baseline).toBe(first);
    expect(noted(result)).toEqual(["not-pooled"]);
  });

  test("a run in which one task collapsed is not pooled", () => {
    expect(topUp((task) => task > 0, {}, 40, frozen(header(40), always)).notes[0].message).toContain(
      'opposite result on "t0"',
    );
  });

  test("it says when the baseline was lucky or unlucky", () => {
    expect(noted(topUp(passing(6.2)))).toContain("lucky-baseline");
    expect(noted(topUp(passing(7.8)))).toContain("unlucky-baseline");
  });

  test("a plain run cannot weaken the baseline, and a baseline run brings its suite along", () => {
    const change = { policy: { drop: 0.5 } };
    const summary = ({ baseline }) => [baseline.policy, Object.keys(baseline.tasks).length];
    expect(summary(topUp(passing(7), change, 39))).toEqual([{}, 40]);
    expect(summary(topUp(passing(7), { ...change, kind: "baseline" }, 39))).toEqual([{ drop: 0.5 }, 39]);
  });
});

describe("refreshing", () => {
  /** The rules found at each refresh, with the baseline going through its file in between. */
  const refreshes = ([start, ...later], policy = {}, approvedAt = -1) => {
    let previous = frozen(header(40, { policy }), start);
    return later.map((script, at) => {
      const checked = checkRefresh(previous, frozen(header(40, { policy }), script), at === approvedAt);
      previous = parseBaseline(JSON.parse(formatBaseline(checked.baseline)), "a.baseline.json");
      return rules(checked).join();
    });
  };

  test("steps too small to notice add up to a finding, until it is approved", () => {
    const steps = [8, 7.7, 7.4, 7.1, 7.1, 7.1].map(passing);
    expect(refreshes(steps)).toEqual(["", "", "ratchet", "ratchet", "ratchet"]);
    expect(refreshes(steps, {}, 3)).toEqual(["", "", "ratchet", "", ""]);
  });

  test("a clear improvement becomes the level to keep", () => {
    expect(refreshes([6, 8, 6.5].map(passing))).toEqual(["", "ratchet"]);
  });

  test("small rises in cost add up too", () => {
    const steps = [1, 1.1, 1.2, 1.3].map((costUsd) => () => ({ costUsd }));
    expect(refreshes(steps, { maxCostIncrease: 0.25 })).toEqual(["", "", "ratchet"]);
  });
});
