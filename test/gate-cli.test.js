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

test("a rule whose figure the baseline lacks is said before any spending, and approval skips it", async () => {
  const shop = await withBaseline();
  const tasks = 'tasksUpTo(23).map((task, at) => ({ ...task, tags: at < 20 ? [] : ["new"] }))';
  shop.write("rated.eval.js", ratedEval({ options: "gate: { maxLatencyIncrease: 1 }" }));
  expect([rules((await shop.json(["gate"])).run), takeCalls(shop)]).toEqual([["not-measured"], []]);

  shop.write("rated.eval.js", ratedEval({ tasks, options: 'gate: { maxDrops: { "tag:new": 0.1 } }' }));
  expect((await shop.cli(["gate"])).code).toBe(2);
  expect((await shop.cli(["gate", "--approve"])).code).toBe(0);
});

test("a gate of too few tasks cannot pass, but blocks an agent that is plainly broken", async () => {
  const shop = await withBaseline();
  expect(rules((await shop.json(["gate", "--task", "t1"])).run)).toEqual(["unresolvable"]);
  expect((await shop.cli(["gate", "--task", "t1"], { RATE: "0" })).code).toBe(1);
});
