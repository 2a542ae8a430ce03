import { join } from "node:path";
import { expect, test } from "vitest";
import { refundTask, refundTasks, shop, unwrapped } from "./reports-support.js";
import { hasSharedData, project, sharedData } from "./support.js";

test("failures are grouped by what went wrong, not by extra lookups, wording or order", async () => {
  const agent = `
    const note = () => tools.add_note({ text: "The customer wrote to us in trial " + trial.index });
    if (trial.index === 0) {
      await Promise.all([tools.get_order(), note()]);
      await tools.refund({ amount: 40 });
      return "Refunded.";
    }
    await Promise.all([note(), tools.search_help(), tools.get_order({ verbose: true })]);
    if (trial.task === "voucher") await tools.send_voucher({ amount: 40 });
    if (trial.task === "invented") await tools.refund({ amount: 99 });
    if (trial.task === "list-price") await tools.refund({ amount: 55 });
    if (trial.task === "locked") await tools.refund({ locked: "Locked." }).catch(() => {});
    if (trial.task === "throws") throw new Error("Oops.");
    while (trial.task === "loops") await tools.get_order();
    return "Refunded.";`;
  const tasks = ["voucher", "invented", "list-price", "locked", "throws", "loops", "claims", "claims-too"].map((id) =>
    refundTask(id),
  );
  const { json, cli } = shop({ tasks, agent, options: "limits: { toolCalls: 10 }" });
  const { run } = await json(["run", "--trials", "3"]);
  expect(Object.fromEntries(run.causes.map(({ kind, trials, example }) => [kind, [trials, example.task]]))).toEqual({
    "missing-call": [4, "claims"],
    "wrong-tool": [2, "voucher"],
    "wrong-argument": [2, "invented"],
    "misread-result": [2, "list-price"],
    "tool-error": [2, "locked"],
    crash: [2, "throws"],
    limit: [2, "loops"],
  });
  const { stdout } = await cli(["report", "latest", "--format", "markdown"]);
  expect(stdout).toContain(
    "Called refund with amount 55, where a passing trial had 40. Both are in the result of call 3.",
  );
});

test("a call that only some passing trials make is not named as the cause", async () => {
  const agent = `
    if (trial.index === 1) await tools.echo({ text: "a" });
    if (trial.index !== 0) await tools.add_note({ text: "seen" });
    await tools.refund({ amount: trial.index === 2 ? 99 : 40 });
    return "Refunded.";`;
  const { run } = await shop({ tasks: [refundTask("a")], agent }).json(["run", "--trials", "3"]);
  expect(run.causes).toMatchObject([{ kind: "wrong-argument", subjects: [{ name: "refund.amount", trials: 1 }] }]);
});

test("a figure that a result held and the agent never said is a misread result", async () => {
  const agent = `const order = await tools.get_order(); return "You paid " + (trial.index ? order.listPrice : order.paid);`;
  const tasks = [{ id: "a", input: "What did I pay?", expect: { says: "40" } }];
  const { run } = await shop({ tasks, agent }).json(["run", "--trials", "2"]);
  expect(run.causes).toMatchObject([{ kind: "misread-result", example: { index: 1, call: 0 } }]);
});

test("a blocked gate compares with the baseline's stored trials, and without them goes by the grades", async () => {
  const agent = `if (!BROKEN) await tools.refund({ amount: 40 }); return "Refunded.";`;
  const { cli, json } = shop({ tasks: refundTasks(30), agent });
  await cli(["baseline"]);
  const { stdout } = await cli(["gate"], { BROKEN: "claims" });
  expect(unwrapped(stdout)).toMatch(/Why it regressed .* Missing call · refund task-\d+, trial 0: Left out refund/);
  const { run } = await json(["gate", "--store", "elsewhere"], { BROKEN: "claims" });
  expect(run.causes).toMatchObject([{ kind: "failed-check", compared: 0, trials: run.failed }]);
});

test.skipIf(!hasSharedData)("the regression between two recorded models is traced to calls that write", async () => {
  const { json } = project();
  const imported = async (name) => (await json(["import", join(sharedData, `tau/runs/${name}.json`)])).run.id;
  const { run } = await json(["compare", await imported("retail-gemini-3-flash"), await imported("retail-gpt-5-nano")]);
  expect(run.causes.reduce((sum, { trials }) => sum + trials, 0)).toBe(57);
  const subjects = run.causes.flatMap(({ subjects }) => subjects.map(({ name }) => name));
  expect(subjects).toContain("return_delivered_order_items.item_ids");
  expect(subjects.filter((name) => /^(get|find|list|think|calculate)/.test(name))).toEqual([]);
});
