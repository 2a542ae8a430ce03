import { baseline, gate, run } from "trialgate";
import { describe, expect, test } from "vitest";
import { gateAgainst, IN_MEMORY, noted, numberedTasks, rules, scripted } from "./gate-support.js";

const always = () => true;

describe("the pass rate", () => {
  test("an unchanged agent passes on a fraction of the budget, having run every task", async () => {
    const steady = scripted(30, (task) => task < 25);
    const result = await gateAgainst(steady, steady);
    expect(result).toMatchObject({ verdict: "pass", findings: [], comparison: { pairedTasks: 30, change: 0 } });
    expect(result.trials).toBeLessThan(120);
    expect(Object.values(result.byTask).every(({ trials }) => trials >= 1)).toBe(true);
    expect(result.comparison.detectableDrop).toBeLessThan(0.06);
  });

  test("20 broken tasks of 100 block after one round, and are listed", async () => {
    const result = await gateAgainst(
      scripted(100, always),
      scripted(100, (task) => task >= 20),
      { concurrency: 1 },
    );
    expect(result).toMatchObject({ verdict: "block", trials: 100 });
    expect(result.findings[0].message).toContain("fell by 20 points, from 100% to 80% over 100 tasks");
    expect(result.comparison.broke).toHaveLength(20);
  });

  test("one trial a task in both runs is enough: six broken tasks block, and five could be luck", async () => {
    const breaking = (count) =>
      gateAgainst(
        scripted(100, always),
        scripted(100, (task) => task >= count),
        { baselineTrials: 1, trials: 1 },
      );
    expect(await breaking(6)).toMatchObject({ verdict: "block", trials: 100 });
    expect(await breaking(5)).toMatchObject({ verdict: "pass", trials: 100 });
  });

  test.each([
    [5, 10],
    [10, 3],
    [20, 1],
  ])("%i steady tasks with a baseline of %i trials give a pass and a block", async (tasks, baselineTrials) => {
    const verdict = async (script) =>
      (await gateAgainst(scripted(tasks, always), scripted(tasks, script), { baselineTrials })).verdict;
    expect(await verdict(always)).toBe("pass");
    expect(await verdict((task) => task >= tasks * 0.3)).toBe("block");
  });

  test("a one-trial baseline with failures serves if the tasks prove steady, and is inconclusive if not", async () => {
    const before = scripted(36, (task) => task < 24);
    const verdict = async (script) => (await gateAgainst(before, scripted(36, script), { baselineTrials: 1 })).verdict;
    expect(await verdict((task) => task < 24)).toBe("pass");
    expect(await verdict((task) => task < 14)).toBe("block");
    expect(await verdict((task, index) => (task + index) % 3 > 0)).toBe("inconclusive");
  });

  test("a drop that cannot be resolved is inconclusive before any trial, with what would help", async () => {
    const flaky = scripted(20, (task, index) => (task + index) % 2 === 0, { gate: { drop: 0.1 } });
    const result = await gateAgainst(flaky, flaky);
    expect(result).toMatchObject({ verdict: "inconclusive", trials: 0 });
    expect(result.findings[0].message).toMatch(
      /10 points cannot be told from luck.*freeze a baseline with --trials \d+/,
    );
  });

  test("a suite too small for 25 points is inconclusive, but its must-pass task still blocks", async () => {
    const tasks = numberedTasks(3, (at) => ({ mustPass: at === 0 }));
    const before = scripted(tasks, always);
    const options = { baselineTrials: 1 };
    expect(rules(await gateAgainst(before, before, options))).toEqual(["unresolvable"]);
    expect(
      (
        await gateAgainst(
          before,
          scripted(tasks, (task) => task > 0),
          options,
        )
      ).verdict,
    ).toBe("block");
  });

  test("a must-pass task adds to what a small suite can resolve", async () => {
    const small = scripted(
      numberedTasks(5, (at) => ({ mustPass: at === 0 })),
      always,
    );
    expect((await gateAgainst(small, small)).verdict).toBe("pass");
  });

  test("a suite of must-pass tasks alone needs no statistics", async () => {
    const strict = scripted(
      numberedTasks(2, () => ({ mustPass: true })),
      always,
    );
    expect((await gateAgainst(strict, strict, { baselineTrials: 1 })).verdict).toBe("pass");
  });
});

describe("what an average hides", () => {
  const before = (task) => task < 20;

  test("one reliable task that collapses while others improve is confirmed, and blocks", async () => {
    const result = await gateAgainst(
      scripted(30, before),
      scripted(30, (task) => task !== 3),
    );
    expect(result.findings).toMatchObject([{ rule: "task-collapse", task: "t3" }]);
    expect(result.comparison.change).toBeGreaterThan(0.2);
    expect(result.comparison.improved).toHaveLength(10);
  });

  test("a reliable task that fails once and then passes does not block", async () => {
    const result = await gateAgainst(
      scripted(30, before),
      scripted(30, (task, index) => task !== 3 || index > 0),
    );
    expect(result).toMatchObject({ verdict: "pass", byTask: { t3: { passed: 1, failed: 1 } } });
  });

  test("a tag of flaky tasks that collapses while others improve blocks", async () => {
    const tasks = numberedTasks(40, (at) => ({ tags: [at < 8 ? "refunds" : "other"] }));
    const result = await gateAgainst(
      scripted(tasks, (task, index) => (task + index) % 10 < 6),
      scripted(tasks, (task) => task >= 8),
    );
    expect(rules(result)).toEqual(["tag-collapse"]);
    expect(result.findings[0].message).toContain('"refunds"');
  });

  test("capability tasks are reported, and never block", async () => {
    const tasks = numberedTasks(30, (at) => ({ kind: at < 15 ? "capability" : "regression" }));
    const result = await gateAgainst(
      scripted(tasks, always),
      scripted(tasks, (task) => task >= 15),
    );
    expect(result).toMatchObject({ verdict: "pass", failed: 15, passRate: 0.5, comparison: { pairedTasks: 15 } });
  });
});

describe("hard rules", () => {
  const invariants = { polite: ({ reply }) => !reply.includes("fool") };

  test("one broken invariant blocks at once, even in a capability task", async () => {
    const tasks = numberedTasks(30, (at) => ({ kind: at === 1 ? "capability" : "regression" }));
    const rude = scripted(tasks, (task) => task !== 1 || "done, fool", { invariants });
    const result = await gateAgainst(scripted(tasks, always, { invariants }), rude, { concurrency: 1 });
    expect(result).toMatchObject({
      trials: 2,
      findings: [{ verdict: "block", rule: "invariant", task: "t1", index: 0 }],
    });
  });

  test("must-pass tasks run first, and one failure blocks at once", async () => {
    const tasks = numberedTasks(30, (at) => ({ mustPass: at === 29 }));
    const after = scripted(tasks, (task, index) => task < 29 || index < 2, { trials: 3 });
    const result = await gateAgainst(scripted(tasks, always, { trials: 3 }), after, { concurrency: 1 });
    expect(result).toMatchObject({ trials: 3, findings: [{ rule: "must-pass", task: "t29", index: 2 }] });
  });

  test("a plain run with failures passes, and says that no baseline was compared", async () => {
    const result = await run(
      scripted(4, (task) => task > 1),
      IN_MEMORY,
    );
    expect(result).toMatchObject({ verdict: "pass", passRate: 0.5, comparison: null });
    expect(noted(result)).toEqual(["no-baseline"]);
  });

  test("over 5% of trials not scored is inconclusive, and refused as a baseline", async () => {
    const down = scripted(10, (task) => task < 2 || "outage");
    const result = await run(down, { ...IN_MEMORY, trials: 1 });
    expect(result).toMatchObject({ verdict: "inconclusive", passed: 2, errored: 8 });
    expect(result.findings[0].message).toContain("Only 2 of 10 trials could be scored");
    await expect(baseline(down, { ...IN_MEMORY, trials: 1 })).rejects.toThrow("a baseline needs 95%");
  });

  test("one must-pass trial not scored is inconclusive", async () => {
    const tasks = numberedTasks(40, (at) => ({ mustPass: at === 0 }));
    const result = await run(
      scripted(tasks, (task) => task > 0 || "outage"),
      { ...IN_MEMORY, trials: 1 },
    );
    expect(result.findings).toMatchObject([{ verdict: "inconclusive", rule: "not-scored", task: "t0" }]);
  });

  test("a few unscored trials count as failed for a pass, but never cause a block", async () => {
    const verdict = async (failed, errored) => {
      const script = (task) => (task < failed ? false : task < failed + errored ? "outage" : true);
      return (await gateAgainst(scripted(100, always), scripted(100, script), { baselineTrials: 1, trials: 1 }))
        .verdict;
    };
    expect([await verdict(2, 2), await verdict(4, 2), await verdict(6, 2)]).toEqual(["pass", "inconclusive", "block"]);
  });
});

describe("only like is compared with like", () => {
  const tasks = numberedTasks(20, (at) => ({ mustPass: at === 0, tags: at < 5 ? ["vip"] : [] }));
  const options = {
    invariants: { brief: ({ reply }) => reply.length < 99 },
    gate: { drop: 0.2, floors: { "tag:vip": 0.5 } },
  };
  const edited = (at, change) => tasks.with(at, { ...tasks[at], ...change });
  const frozen = baseline(scripted(tasks, always, options), IN_MEMORY);
  const gated = async (list, change = {}, more = {}, script = always) =>
    gate(scripted(list, script, { ...options, ...change }), { ...IN_MEMORY, baseline: await frozen, ...more });

  test.each([
    ["a larger drop", tasks, { gate: { ...options.gate, drop: 0.3 } }, "gate.drop went from 0.2 to 0.3"],
    ["a lower power", tasks, { gate: { ...options.gate, power: 0.6 } }, "gate.power went from 0.9 to 0.6"],
    ["a floor removed", tasks, { gate: { drop: 0.2 } }, "from 0.5 to unset"],
    ["a task removed", tasks.slice(0, -1), {}, 'removed ("t19")'],
    ["a task demoted", edited(9, { kind: "capability" }), {}, "demoted"],
    ["mustPass removed", edited(0, { mustPass: false }), {}, "no longer must-pass"],
    ["a tag that a rule uses removed", edited(1, { tags: [] }), {}, "a tag that a rule uses"],
    ["an invariant removed", tasks, { invariants: {} }, '"brief" was removed'],
    ["an invariant changed", tasks, { invariants: { brief: () => true } }, '"brief" was changed'],
  ])("%s blocks before any trial, unless it is approved", async (_, list, change, words) => {
    const result = await gated(list, change);
    expect(result).toMatchObject({ trials: 0, findings: [{ verdict: "block", rule: "weakened" }] });
    expect(result.findings[0].message).toContain(words);
    expect((await gated(list, change, { approve: true })).verdict).toBe("pass");
  });

  test("a stricter policy needs no approval", async () => {
    expect((await gated(tasks, { gate: { floors: { "tag:vip": 0.6 } } })).verdict).toBe("pass");
  });

  test("a changed suite grader is inconclusive, unless it is approved", async () => {
    const change = { graders: { calm: ({ reply }) => !reply.includes("!") } };
    expect(rules(await gated(tasks, change))).toEqual(["not-comparable"]);
    expect((await gated(tasks, change, { approve: true })).verdict).toBe("pass");
  });

  test("new and changed tasks are left out of the pairing, and must pass most of their trials", async () => {
    const list = [...edited(7, { input: "Go on." }), ...numberedTasks(21).slice(20)];
    const { verdict, comparison } = await gated(list, {}, {}, (task, index) => task !== 20 || index > 1);
    expect([verdict, comparison]).toMatchObject(["pass", { pairedTasks: 19, newTasks: ["t20"], changedTasks: ["t7"] }]);
    expect((await gated(list, {}, {}, (task, index) => task !== 7 || index > 2)).findings).toMatchObject([
      { rule: "new-task", task: "t7" },
    ]);
  });

  test("tasks that a selection skips are not removed, and the verdict says that it is partial", async () => {
    const result = await gated(tasks, {}, { task: tasks.slice(0, 15).map(({ id }) => id) });
    expect(result).toMatchObject({ verdict: "pass", comparison: { removedTasks: [] } });
    expect(result.notes).toContainEqual({
      rule: "partial",
      message: "The verdict covers only 15 of the suite's 20 tasks.",
    });
  });
});
