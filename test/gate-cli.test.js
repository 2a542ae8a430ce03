import { describe, expect, test } from "vitest";
import { ratedEval, takeCalls } from "./rated.js";
import { project } from "./support.js";

const rules = ({ findings }) => findings.map(({ rule }) => rule);
const MUST_PASS = "tasksUpTo(3).map((task) => ({ ...task, mustPass: true }))";

async function withBaseline(parts) {
  const shop = project({ "rated.eval.js": ratedEval(parts), "calls.log": "" });
  const { run } = await shop.json(["baseline"]);
  takeCalls(shop);
  return { ...shop, baselineRun: run.id };
}

describe("compare", () => {
  test("blocks a worse baseline run", async () => {
    const shop = await withBaseline();
    await shop.cli(["baseline", "--fresh"], { RATE: "0" });
    expect((await shop.cli(["compare", shop.baselineRun, "latest"])).code).toBe(1);
  });

  test("never passes a gate that blocked on a collapse", async () => {
    const shop = await withBaseline({ tasks: "tasksUpTo(40)" });
    const other = (await shop.json(["run"], { COST: "0.02" })).run.id;
    shop.write("rated.eval.js", shop.read("rated.eval.js").replace("< rate ?", '< rate && trial.task !== "t3" ?'));
    expect(rules((await shop.json(["gate"])).run)).toEqual(["task-collapse"]);

    expect(rules((await shop.json(["compare", shop.baselineRun, "latest"])).run)).toEqual(["task-collapse"]);
    expect((await shop.cli(["compare", other, "latest"])).code).toBe(2);
  });
});

test("grading a gate again takes no pass^k from trials that results chose", async () => {
  const shop = await withBaseline();
  await shop.cli(["gate", "--seed", "1"], { RATE: "0.9" });
  expect((await shop.json(["grade", "latest", "--suite", "rated.eval.js"])).run.passHatK).toHaveLength(1);
});

test("a suite of must-pass tasks alone says when it cannot resolve the drop that it asks for", async () => {
  const shop = await withBaseline({ tasks: MUST_PASS, options: "gate: { drop: 0.05 }" });
  expect([rules((await shop.json(["gate"])).run), takeCalls(shop)]).toEqual([["unresolvable"], []]);
});

test("fewer trials for must-pass tasks weaken the gate", async () => {
  const shop = await withBaseline({ tasks: MUST_PASS, options: "trials: 10" });
  shop.write("rated.eval.js", ratedEval({ tasks: MUST_PASS, options: "trials: 1" }));
  expect(rules((await shop.json(["gate"])).run)).toEqual(["weakened"]);
});

test("a rule whose figure the baseline lacks hides no regression, and approval skips it", async () => {
  const shop = await withBaseline();
  const tasks = 'tasksUpTo(23).map((task, at) => ({ ...task, tags: at < 20 ? [] : ["new"] }))';
  shop.write("rated.eval.js", ratedEval({ options: "gate: { maxLatencyIncrease: 1 }" }));
  expect(rules((await shop.json(["gate"])).run)).toEqual(["not-measured"]);
  expect((await shop.cli(["gate"], { RATE: "0" })).code).toBe(1);

  shop.write("rated.eval.js", ratedEval({ tasks, options: 'gate: { maxDrops: { "tag:new": 0.1 } }' }));
  expect((await shop.cli(["gate"])).code).toBe(2);
  expect((await shop.cli(["gate", "--approve"])).code).toBe(0);
});

test("a gate of too few tasks cannot pass, but blocks an agent that is plainly broken", async () => {
  const shop = await withBaseline();
  expect(rules((await shop.json(["gate", "--task", "t1"])).run)).toEqual(["unresolvable"]);
  expect((await shop.cli(["gate", "--task", "t1"], { RATE: "0" })).code).toBe(1);
});

test("pooling runs into the baseline does not hide a task that has collapsed", async () => {
  const source = ratedEval({ tasks: "tasksUpTo(50)", options: 'agentVersion: "1"' });
  const shop = project({ "rated.eval.js": source.replace("< rate ?", "< rate && trial.task !== process.env.DOWN ?") });
  await shop.cli(["baseline"]);
  const down = { DOWN: "t1" };
  expect((await shop.json(["run"], down)).run.notes.map(({ rule }) => rule)).toContain("topped-up");
  expect(rules((await shop.json(["gate"], down)).run)).toEqual(["task-collapse"]);
  const { findings } = (await shop.json(["baseline"], down)).run;
  expect(findings).toContainEqual(expect.objectContaining({ rule: "ratchet", task: "t1" }));

  await shop.cli(["baseline", "--resume", "--approve"], down);
  expect((await shop.cli(["gate"], down)).code).toBe(0);
});

test.each([
  [
    "floors: { passRate: 1 }",
    "< rate ?",
    '< rate && !(process.env.LATER && trial.task === "t1" && trial.index === 1) ?',
    "floor",
  ],
  [
    "maxCostIncrease: 0.25",
    "costUsd };",
    "costUsd: process.env.LATER && trial.index > 0 ? 1 : costUsd };",
    "cost-increase",
  ],
])("%s is held on every trial that the verdict used, not just the first round", async (policy, plain, later, rule) => {
  const shop = project({ "rated.eval.js": ratedEval({ options: `gate: { ${policy} }` }).replace(plain, later) });
  await shop.cli(["baseline"]);
  expect(rules((await shop.json(["gate"], { LATER: "1" })).run)).toContain(rule);
});

test("a floor blocks even in a suite that is too small to pass", async () => {
  const shop = await withBaseline({ tasks: "tasksUpTo(2)", options: "gate: { floors: { passRate: 0.9 } }" });
  expect(rules((await shop.json(["gate"], { RATE: "0" })).run)).toContain("floor");
});

test("changing what a must-pass task checks needs approval", async () => {
  const shop = await withBaseline({ tasks: MUST_PASS });
  shop.write("rated.eval.js", ratedEval({ tasks: MUST_PASS }).replace('{ says: "yes" }', "{ calls: [] }"));
  expect(rules((await shop.json(["gate"])).run)).toEqual(["weakened"]);
});

test.each([
  ["other formatting", "( input )=>input.calls.length<LIMIT_5&&(input.reply==='yes'||input.reply==='no')", 0],
  ["other parentheses", '(input) => input.calls.length < LIMIT_5 && input.reply === "yes" || input.reply === "no"', 1],
  [
    "another constant",
    '(input) => input.calls.length < LIMIT_50 && (input.reply === "yes" || input.reply === "no")',
    1,
  ],
])("an invariant counts as changed by what it means: %s", async (_, changed, code) => {
  const withInvariant = (body) =>
    `const [LIMIT_5, LIMIT_50] = [5, 50];\n${ratedEval({ options: `invariants: { sane: ${body} }` })}`;
  const first = '(input) => input.calls.length < LIMIT_5 && (input.reply === "yes" || input.reply === "no")';
  const shop = project({ "rated.eval.js": withInvariant(first) });
  await shop.cli(["baseline"]);
  // The new name at the top makes the bundler rename the invariant's parameter.
  shop.write("rated.eval.js", `export const input = 1;\n${withInvariant(changed)}`);
  expect((await shop.cli(["gate"])).code).toBe(code);
});
