import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { healthFindings } from "../src/curation/health.ts";
import { passesLacking } from "../src/curation/health-bar.ts";
import { encodeTrial } from "../src/store/encode.ts";
import { openStore } from "../src/store/open.ts";
import { project } from "./support.js";

const outcomes = (text) => [...text].map((sign) => sign === "p");
const passes = (count) => "p".repeat(count);

describe("the bar", () => {
  test("takes 18 passes, 8 more after a failure, and no run of failures at the end", () => {
    expect(passesLacking([])).toBe(18);
    expect(passesLacking(outcomes(passes(18)))).toBe(0);
    expect(passesLacking(outcomes(`f${passes(18)}`))).toBe(8);
    expect(passesLacking(outcomes(`${passes(200)}fff`))).toBeGreaterThan(0);
  });

  test("asked after each of 300 trials, it is cleared as seldom and as often as the docs say", () => {
    const chanceOfClearing = (rate, trials) => {
      let [open, cleared] = [[1], 0];
      for (let done = 1; done <= trials; done++) {
        open = [...open, 0].map((chance, failed) => chance * rate + (open[failed - 1] ?? 0) * (1 - rate));
        for (let failed = 0; passesLacking(outcomes("f".repeat(failed) + passes(done - failed))) === 0; failed++) {
          cleared += open[failed];
          open[failed] = 0;
        }
      }
      return cleared;
    };
    expect(chanceOfClearing(0.8, 300)).toBeLessThan(0.05);
    expect(chanceOfClearing(0.98, 50)).toBeGreaterThan(0.98);
  });
});

describe("advice from stored runs", () => {
  const task = { id: "a", fingerprint: "1", kind: "capability", mustPass: false, tags: [] };
  const fingerprints = { fixture: "f", graders: { g: "1" }, invariants: {}, code: "c", agent: "a" };
  const info = { suite: "s", tasks: [task], fingerprints, policy: {} };
  const TRIALS = {
    p: { status: "passed" },
    f: { status: "failed" },
    e: { status: "errored" },
    o: { status: "errored", interruption: { kind: "outage", message: "503" } },
    u: { status: "passed", restsOnUncalibrated: true },
    r: { status: "passed", replayed: { costUsd: 0 } },
  };

  /** Each run is its trials, a letter each, and what its header has that is unusual. */
  async function rulesAfter(...runs) {
    const store = await openStore(":memory:");
    onTestFinished(() => store.close());
    for (const [at, [letters, header]] of runs.entries()) {
      const [id, createdAt] = [`run-${at}`, new Date(at * 1000).toISOString()];
      await store.saveRun({ ...info, id, kind: "run", createdAt, seed: at, trialsPerTask: letters.length, ...header });
      const detail = { seed: 1, reply: "", transcript: [], changes: [] };
      const summaries = [...letters].map((letter, index) => ({ task: "a", index, grades: [], ...TRIALS[letter] }));
      await store.saveTrials(
        summaries.map((summary) => ({ runId: id, summary, encoded: encodeTrial({ ...summary, ...detail }) })),
      );
    }
    return (await healthFindings(store, info)).map(({ rule }) => rule);
  }

  test.each([
    [[[passes(9)], [passes(9)]], ["ready-to-promote"]],
    [[[`${passes(18)}oooo`]], ["ready-to-promote"]],
    [[[passes(20)]], ["saturated", "ready-to-promote"]],
    [[[`${passes(18)}e`]], []],
    [[[passes(18)], ["f", { kind: "gate" }]], []],
    [[["f".repeat(10)]], ["never-passes"]],
    [[["f".repeat(9)]], []],
    [[[`${"f".repeat(10)}u`]], []],
    [[["e".repeat(10)]], []],
    [[["pfppf"]], ["flaky"]],
  ])("%j gives %j", async (runs, rules) => {
    expect(await rulesAfter(...runs)).toEqual(rules);
  });

  test("old failures count however many runs follow", async () => {
    const later = Array.from({ length: 100 }, () => ["p"]);
    expect(await rulesAfter(["f".repeat(12)], ...later)).toEqual([]);
  });

  test.each([
    ["another agent", { fingerprints: { ...fingerprints, agent: "b" } }],
    ["other graders", { fingerprints: { ...fingerprints, graders: {} } }],
    ["another task", { tasks: [{ ...task, fingerprint: "2" }] }],
    ["a repeated seed", { seed: 0 }],
    ["a replay", { traffic: "replay" }],
    ["grading again", { kind: "grade" }],
    ["a challenger", { challenger: true }],
    ["a chosen trial", { onlyIndex: 0 }],
    ["a gate's later trials", { kind: "gate" }],
    ["replayed trials", {}, "r"],
    ["an uncalibrated judge", {}, "u"],
  ])("%s is no evidence", async (_, header, letter = "p") => {
    expect(await rulesAfter([passes(9)], [letter.repeat(9), header])).toEqual([]);
  });
});

const AGENT = `({ input, trial }) =>
  input === process.env.BROKEN || input === "never" || (input === "half" && trial.index % 2) ? "no" : "yes"`;
const evalWith = (tasks) => `import { suite } from "trialgate";
export default suite("shop", { agent: ${AGENT}, agentVersion: "1", tasks: ${tasks} });`;
const line = (id, kind) => `{"id": "${id}", "input": "${id}",  "kind": "${kind}", "expect": {"says": "yes"}}\n`;

test("promote edits one word, and the gate then blocks on the task", async () => {
  const others = ["b", "c", "d", "e"].map((id) => line(id, "regression")).join("");
  const tasks = (kind) => line("sure", kind) + line("half", "capability") + line("never", "capability") + others;
  const { dir, cli, json, read, write } = project({
    "shop.eval.js": evalWith('"tasks.jsonl"'),
    "kept.jsonl": tasks("capability"),
  });
  symlinkSync("kept.jsonl", join(dir, "tasks.jsonl"));
  chmodSync(join(dir, "kept.jsonl"), 0o640);
  await cli(["baseline", "--trials", "18"]);
  const broken = { BROKEN: "sure" };
  expect((await json(["gate", "--store", "other"], broken)).code).toBe(0);

  const dry = await cli(["promote", "--dry-run"]);
  expect(dry.stdout).toContain(`-${line("sure", "capability")}+${line("sure", "regression")}`);
  expect(dry.stdout).toMatch(/would promote 1 of 3[\s\S]*flaky +half[\s\S]*never-passes +never/);
  expect((await json(["promote", "--task", "half"])).document.suites[0].promoted).toEqual([]);
  expect((await cli(["promote", "--task", "shure"])).stderr).toContain('Did you mean "sure"');
  expect(read("tasks.jsonl")).toBe(tasks("capability"));

  const { document } = await json(["promote"]);
  expect(document.suites[0].promoted).toEqual([
    { task: "sure", line: 1, passed: 18, trials: 18, inBaseline: { passed: 18, trials: 18 } },
  ]);
  expect(document.suites[0].gateProblem).toBe(null);
  expect(read("kept.jsonl")).toBe(tasks("regression"));
  expect(lstatSync(join(dir, "tasks.jsonl")).isSymbolicLink()).toBe(true);
  expect(statSync(join(dir, "kept.jsonl")).mode & 0o777).toBe(0o640);
  expect((await json(["gate"])).run).toMatchObject({ verdict: "pass", comparison: { pairedTasks: 5 } });
  expect((await json(["gate"], broken)).run.verdict).toBe("block");

  // With a new task, `baseline` does not run them all.
  write("tasks.jsonl", tasks("regression") + line("new", "regression"));
  expect((await json(["baseline"])).run.tasks).toBe(2);
  write("tasks.jsonl", tasks("capability") + line("new", "regression"));
  expect((await json(["gate"])).run.findings).toMatchObject([{ rule: "weakened" }]);
});

test("in the eval file, a literal is edited, and a task that is built is left to a person", async () => {
  const source = (kind) =>
    evalWith(`[
      // kind: "capability"
      { id: 'one', kind: '${kind}', input: "capability", expect: { says: "yes" } },
      ...["two"].map((id) => ({ id, input: id, kind: "capability", expect: { says: "yes" } })),
    ]`);
  const { cli, read } = project({ "shop.eval.js": source("capability") });
  await cli(["baseline", "--trials", "18"]);
  const { code, stdout } = await cli(["promote"]);
  expect(code).toBe(1);
  expect(stdout.replace(/\s+/g, " ")).toMatch(
    /By hand two: .*Set its kind to regression where shop.eval.js defines it/,
  );
  expect(stdout).toContain("As things stand, it cannot pass. With 1 task to compare");
  expect(read("shop.eval.js")).toBe(source("regression"));
});

test("two promotions at once are both made", async () => {
  const tasks = (kind) => line("a", kind) + line("b", kind);
  const { cli, read } = project({ "shop.eval.js": evalWith('"tasks.jsonl"'), "tasks.jsonl": tasks("capability") });
  await cli(["run", "--trials", "18"]);
  await Promise.all(["a", "b"].map((id) => cli(["promote", "--task", id])));
  expect(read("tasks.jsonl")).toBe(tasks("regression"));
});

test("an edit that would change another task too is never made, even if the command is killed", async () => {
  const source = evalWith(`[{ id: "one", kind: "capability", input: "a", expect: { says: "yes" } }]
    .flatMap((task) => [task, { ...task, id: "twin", input: "never" }])
    .map((task) => (task.kind === "regression" && console.log("verifying"), task))`);
  const { dir, cli, json, read, start } = project({ "shop.eval.js": source });
  await cli(["run", "--trials", "18"]);
  const { child, output, done } = start(["promote"]);
  child.stderr.on("data", () => output.stderr.includes("verifying") && child.kill("SIGKILL"));
  expect((await done).stderr).toContain("verifying");
  expect(read("shop.eval.js")).toBe(source);

  const { code, document } = await json(["promote"]);
  expect(code).toBe(1);
  expect(document.suites[0]).toMatchObject({ promoted: [], diff: "", byHand: [{ task: "one" }] });
  expect(document.suites[0].byHand[0].reason).toContain('`kind` of "twin"');
  expect(read("shop.eval.js")).toBe(source);
  expect(readdirSync(dir)).toEqual([".trialgate", "node_modules", "shop.eval.js"]);
});
