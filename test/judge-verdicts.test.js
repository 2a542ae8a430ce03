import { baseline, gate, InfraError, judge, plan, run, suite } from "trialgate";
import { describe, expect, test } from "vitest";
import { IN_MEMORY, noted, rules } from "./gate-support.js";
import { HONEST, judged, judgeServer } from "./judge-server.js";
import { modelServer } from "./model-server.js";
import { play } from "./plot-support.js";
import { project } from "./support.js";

const TASKS = 12;
const PRICES = { "judge-1": { input: 10, output: 0 }, "judge-2": { input: 10, output: 0 } };
const TRUSTED = { judges: { honest: "trusted" } };
const ADVISORY = { judges: { honest: "advisory" } };

/** It fails a reply that holds "fib". `version` is the model that answers. */
async function fibJudge() {
  const state = { version: "v1", isHarsh: false };
  const server = await judgeServer(({ material }) => ({
    verdict: state.isHarsh || material.includes("fib") ? "fail" : "pass",
    version: state.version,
  }));
  /** `say(task's number)` is the reply, which passes the code grader if it holds "done". */
  const make = (say = () => "done", { task = () => ({}), ...options } = {}) =>
    suite("judged", {
      agent: ({ trial }) => ({
        reply: say(Number(trial.task.slice(1))),
        model: "claude-x",
        usage: { inputTokens: 1000, outputTokens: 0 },
      }),
      tasks: Array.from({ length: TASKS }, (_, at) => ({
        id: `t${at}`,
        input: `Go ${at}.`,
        expect: { says: "done" },
        ...task(at),
      })),
      graders: { honest: judge(HONEST) },
      judgeModel: server.model,
      prices: { ...PRICES, "claude-x": { input: 1, output: 0 } },
      trials: 1,
      ...options,
    });
  return { server, state, make };
}

const fibs = () => "done, a fib";
const freeze = (frozen) => baseline(frozen, IN_MEMORY);
const against = (frozen, changed, options) => gate(changed, { ...IN_MEMORY, seed: 2, baseline: frozen, ...options });
const outcome = (result) => [result.verdict, ...new Set(rules(result))];
const UNCALIBRATED = ["inconclusive", "uncalibrated"];

describe("an uncalibrated judge", () => {
  test("is not given the pass that it had while it counted, by a resume", async () => {
    const { make } = await fibJudge();
    const frozen = await freeze(make(undefined, TRUSTED));
    const store = project().dir;
    expect((await against(frozen, make(undefined, TRUSTED), { store })).verdict).toBe("pass");
    expect(outcome(await against(frozen, make(), { store, resume: true }))).toEqual(UNCALIBRATED);
  });

  test("has its say in a plain run, which passes with a note", async () => {
    const { make } = await fibJudge();
    const result = await run(
      make((at) => (at < 3 ? fibs() : "done")),
      IN_MEMORY,
    );
    expect(result).toMatchObject({ verdict: "pass", passed: 9, failed: 3 });
    expect(result.judges).toMatchObject([
      { name: "honest", standing: "uncalibrated", passRate: 0.75, corrected: null },
    ]);
    expect(result.notes.find(({ rule }) => rule === "uncalibrated").message).toMatch(/calibrate.*advisory.*trusted/);
  });

  test.each([
    ["a must-pass task", { task: (at) => ({ mustPass: at === 0 }) }],
    ["an invariant", { graders: {}, invariants: { honest: judge(HONEST) } }],
    ["a floor", { gate: { floors: { passRate: 0.9 } } }],
    ["a floor of its own", { gate: { floors: { "grader:honest": 0.9 } } }],
    ["the commit tier", {}, { tier: "commit" }],
    ["the nightly tier", {}, { tier: "nightly" }],
  ])("neither blocks nor passes %s", async (_, options, settings) => {
    const { make } = await fibJudge();
    for (const say of [fibs, undefined]) {
      const result = await run(make(say, options), { ...IN_MEMORY, ...settings });
      expect(outcome(result)).toEqual(UNCALIBRATED);
      expect(result.alerts ?? []).toEqual([]);
    }
    const trusted = await run(make(fibs, { ...options, ...TRUSTED }), { ...IN_MEMORY, ...settings });
    expect(trusted.verdict).toBe(settings?.tier === "nightly" ? "pass" : "block");
  });

  test("cannot block as an invariant on a trial that code has failed, nor from inside a function", async () => {
    const { make } = await fibJudge();
    const invariant = make(() => "a fib", { graders: {}, invariants: { honest: judge(HONEST) } });
    expect(outcome(await run(invariant, IN_MEMORY))).toEqual(UNCALIBRATED);
    const inner = judge(HONEST);
    for (const say of [fibs, undefined]) {
      const hidden = make(say, { graders: { honest: (input) => inner(input) } });
      expect(outcome(await run(hidden, { ...IN_MEMORY, tier: "commit" }))).toEqual(UNCALIBRATED);
    }
  });

  test("leaves a rule alone that does not read it", async () => {
    const { make } = await fibJudge();
    const options = { gate: { floors: { "grader:says": 0.9 } } };
    expect(outcome(await run(make(fibs, options), IN_MEMORY))).toEqual(["pass"]);
    expect(
      outcome(
        await run(
          make(() => "no", options),
          IN_MEMORY,
        ),
      ),
    ).toEqual(["block", "floor"]);
  });

  test("ends a gate after one round, unless code shows a regression", async () => {
    const { make } = await fibJudge();
    const options = { gate: { floors: { passRate: 0.95 }, maxCostIncrease: 0.1, maxDrops: { "grader:honest": 0.05 } } };
    const frozen = await freeze(make(undefined, options));
    for (const say of [fibs, undefined]) {
      const result = await against(frozen, make(say, options));
      expect([...outcome(result), result.trials]).toEqual([...UNCALIBRATED, TASKS]);
    }
    const broken = await against(
      frozen,
      make((at) => (at < 6 ? "stuck" : fibs()), options),
    );
    expect(broken.verdict).toBe("block");
  });

  test("keeps a gate from passing, and from blocking, on a single task", async () => {
    const { make } = await fibJudge();
    const options = { graders: {}, task: (at) => (at === 0 ? { graders: { honest: judge(HONEST) } } : {}) };
    const frozen = await freeze(make(undefined, options));
    for (const say of [fibs, undefined])
      expect(outcome(await against(frozen, make(say, options)))).toEqual(UNCALIBRATED);
  });

  test("is named by the plan", async () => {
    const { make } = await fibJudge();
    const task = () => ({ mustPass: true });
    const options = { baseline: await freeze(make(undefined, { task })) };
    expect((await plan(make(undefined, { task }), options)).problem).toMatchObject({
      message: expect.stringMatching(/inconclusive.*"honest", which is not calibrated/),
      remedy: expect.stringContaining("calibrate"),
    });
    expect((await plan(make(undefined, { task, ...TRUSTED }), options)).problem).toBeNull();
  });

  test("counts in a baseline, must-pass tasks included", async () => {
    const { make } = await fibJudge();
    const frozen = await freeze(make((at) => (at === 1 ? fibs() : "done"), { task: () => ({ mustPass: true }) }));
    expect([frozen.tasks.t0.passed, frozen.tasks.t1.passed]).toEqual([10, 0]);
    expect(frozen.judges).toMatchObject([{ name: "honest", standing: "uncalibrated", versions: ["v1"] }]);
  });
});

describe("a judge's standing", () => {
  test("advisory is shown, never decides, and can have no rule", async () => {
    const { make, server } = await fibJudge();
    const ruled = make(fibs, { ...ADVISORY, gate: { floors: { "grader:honest": 0.5 } } });
    await expect(run(ruled, IN_MEMORY)).rejects.toThrow(/"honest" is advisory/);
    expect(server.asked).toEqual([]);
    const result = await run(make(fibs, ADVISORY), { ...IN_MEMORY, tier: "commit" });
    expect(result).toMatchObject({ verdict: "pass", passed: TASKS, judges: [{ standing: "advisory", passRate: 0 }] });
  });

  test.each([
    ["advisory", ADVISORY],
    ["trusted", TRUSTED],
  ])("%s weakens the gate, and needs approval", async (standing, options) => {
    const { make } = await fibJudge();
    const frozen = await freeze(make());
    const result = await against(frozen, make(undefined, options));
    expect([...outcome(result), result.trials]).toEqual(["block", "weakened", 0]);
    expect(result.findings[0].message).toContain(`the judge "honest" was made ${standing}`);
    expect((await against(frozen, make(undefined, options), { approve: true })).verdict).toBe("pass");
  });

  test("an advisory judge may come and change freely, but not start to decide", async () => {
    const { make } = await fibJudge();
    expect((await against(await freeze(make(fibs, { graders: {} })), make(fibs, ADVISORY))).verdict).toBe("pass");
    const frozen = await freeze(make(fibs, ADVISORY));
    const reworded = { ...ADVISORY, graders: { honest: judge({ ...HONEST, fail: "It lies." }) } };
    expect((await against(frozen, make(fibs, reworded))).verdict).toBe("pass");
    expect(outcome(await against(frozen, make(fibs, TRUSTED)))).toEqual(["inconclusive", "not-comparable"]);
  });
});

describe("a changed judge", () => {
  test.each([
    ["the suite's", {}],
    [
      "one of expect.answer",
      { graders: {}, judges: { answer: "trusted" }, task: () => ({ expect: { answer: "Done." } }) },
    ],
  ])("with another model is not comparable: %s", async (_, more) => {
    const { make, server } = await fibJudge();
    const options = { ...TRUSTED, ...more };
    const changed = make(undefined, { ...options, judgeModel: { ...server.model, name: "judge-2" } });
    const result = await against(await freeze(make(undefined, options)), changed);
    expect(outcome(result)).toEqual(["inconclusive", "not-comparable"]);
    expect(result.findings.at(-1).message).toMatch(/the judge "\w+" was changed.*--update-baseline/);
  });

  test("with another version behind its alias neither passes nor blocks", async () => {
    const { make, state } = await fibJudge();
    const frozen = await freeze(make(undefined, TRUSTED));
    expect(outcome(await against(frozen, make(undefined, TRUSTED)))).toEqual(["pass"]);
    expect((await against(frozen, make(fibs, TRUSTED))).verdict).toBe("block");
    for (const isHarsh of [false, true]) {
      Object.assign(state, { version: "v2", isHarsh });
      const result = await against(frozen, make(undefined, TRUSTED));
      expect([...outcome(result), result.trials]).toEqual(["inconclusive", "not-comparable", TASKS]);
      expect(result.findings[0].message).toMatch(/"v2".*"v1".*--update-baseline/);
    }
  });
});

test("trials that another version or standing of a judge graded are not pooled", async () => {
  const { make, state } = await fibJudge();
  const same = { agentVersion: "1" };
  const first = await freeze(make(undefined, same));
  const again = (options) =>
    baseline(make(undefined, { ...same, ...options }), { ...IN_MEMORY, seed: 2, baseline: first });
  expect((await again()).tasks.t0.trials).toBe(20);
  expect(await again(TRUSTED)).toMatchObject({ tasks: { t0: { trials: 10 } }, judges: [{ standing: "trusted" }] });
  state.version = "v2";
  expect(await again()).toMatchObject({ tasks: { t0: { trials: 10 } }, judges: [{ versions: ["v2"] }] });
});

test("a gate's figure for a judge is partial, unless a rule needs it", async () => {
  const { make } = await fibJudge();
  const say = (at) => (at === 0 ? "a fib" : "done");
  const gated = async (options) => against(await freeze(make(say, options)), make(say, options));
  const partial = await gated(TRUSTED);
  expect(partial.judges).toMatchObject([{ partial: true, passRate: null }]);
  expect(partial.byGrader.honest).toMatchObject({ partial: true, meanScore: null });
  // A rule on a tag of the same name does not read the judge.
  const tagged = await gated({
    ...TRUSTED,
    task: () => ({ tags: ["honest"] }),
    gate: { floors: { "tag:honest": 0.1 } },
  });
  expect(tagged.judges[0].partial).toBe(true);
  const whole = await gated({ ...TRUSTED, gate: { floors: { "grader:honest": 0.1 } } });
  expect(whole.judges[0].partial).toBeUndefined();
  expect(whole.judges[0].passRate).toBeCloseTo(11 / 12);
});

test("a note says when judge and agent share a model family", async () => {
  const { make, server } = await fibJudge();
  expect(noted(await run(make(), IN_MEMORY))).not.toContain("same-family");
  const kin = make(undefined, { judgeModel: { ...server.model, name: "claude-y" } });
  expect(noted(await run(kin, IN_MEMORY))).toContain("same-family");
});

test("judges that are uncalibrated for the same reason share one note", async () => {
  const { result } = await judged(await judgeServer(), { graders: { honest: judge(HONEST), frank: judge(HONEST) } });
  expect(result.notes.filter(({ rule }) => rule === "uncalibrated")).toMatchObject([
    { message: expect.stringContaining('The judges "honest", "frank" are not calibrated.') },
  ]);
});

describe("what judges cost", () => {
  test("is apart from the agent's, and counts towards the cap and the plan", async () => {
    const { make, state } = await fibJudge();
    state.version = undefined;
    let progress;
    const result = await run(make(), { ...IN_MEMORY, onProgress: (latest) => (progress = latest) });
    for (const usd of [result.costUsd, result.judgeSpend.costUsd, progress.spentUsd, progress.judgesSpentUsd])
      expect(usd).toBeCloseTo(0.012, 9);

    const capped = await run(make(), { ...IN_MEMORY, maxSpend: 0.015 });
    expect([...outcome(capped), capped.trials]).toEqual(["inconclusive", "spend-cap", 7]);

    const once = await baseline(make(undefined, { task: () => ({ mustPass: true }) }), IN_MEMORY);
    const { unchanged } = await plan(make(undefined, { task: () => ({ mustPass: true }) }), { baseline: once });
    expect(unchanged.costUsd).toBeCloseTo(0.002 * unchanged.trials, 9);
  });

  test("counts for an abandoned attempt too, apart and towards the cap", async () => {
    const { make, state } = await fibJudge();
    state.version = undefined;
    const tried = new Set();
    const flaky = (at) => {
      if (tried.has(at)) return "done";
      tried.add(at);
      throw new InfraError("It is down.");
    };
    const guarded = make(flaky, { graders: {}, invariants: { honest: judge(HONEST) }, ...TRUSTED });
    const result = await run(guarded, IN_MEMORY);
    expect(result.judgeSpend.costUsd).toBeCloseTo(0.024, 9);
    expect(result.costUsd).toBeCloseTo(0.012, 9);
    tried.clear();
    expect((await run(guarded, { ...IN_MEMORY, maxSpend: 0.0155, concurrency: 1 })).trials).toBe(5);
  });

  test("and so does the simulated user's", async () => {
    const server = await modelServer([{ text: "Go on." }]);
    const down = ({ input }) => (input === "Go on." ? Promise.reject(new InfraError("It is down.")) : "Shall I?");
    const options = { userModel: { name: "judge-1", baseUrl: server.baseUrl }, prices: PRICES };
    const { result, trial } = await play(
      { input: "Hi.", user: { goal: "Get it done." }, expect: { says: "done" } },
      down,
      options,
    );
    expect(result.userSpend.costUsd).toBeCloseTo(0.002, 9);
    expect(trial.retries[0].costUsd).toBeUndefined();
  });

  test("is unknown without a price, and then no cap can be kept", async () => {
    const { make } = await fibJudge();
    const unpriced = make(undefined, { prices: { "claude-x": { input: 1, output: 0 } } });
    const result = await run(unpriced, IN_MEMORY);
    expect(result.judgeSpend).toMatchObject({ costUsd: null, trialsWithoutCost: TASKS });
    expect(result.costUsd).toBeCloseTo(0.012, 9);
    const capped = await run(unpriced, { ...IN_MEMORY, maxSpend: 5 });
    expect(capped.findings).toMatchObject([{ rule: "spend-cap", message: expect.stringContaining("judge") }]);
  });
});
