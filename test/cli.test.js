import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shopEval, statuses } from "./shop.js";
import { project, root } from "./support.js";

test("an eval file loads with enums, path aliases, JSON, CommonJS and files beside its modules", async () => {
  const { json } = project({
    "tsconfig.json": '{ "compilerOptions": { "paths": { "@app/*": ["./src/*"] } } }',
    "src/prompt.txt": "prompt",
    "src/words.json": '{ "word": "json" }',
    "src/legacy.cjs": 'module.exports = require("node:path").basename(__dirname);',
    "src/agent.ts": `import { readFile } from "node:fs/promises";
      import folder from "./legacy.cjs";
      import words from "./words.json";
      enum Tone { Kind = "kind" }
      const prompt = await readFile(new URL("prompt.txt", import.meta.url), "utf8");
      export const agent = (): string => [Tone.Kind, words.word, folder, prompt].join(" ");`,
    "evals/tasks.jsonl": '{"id":1,"input":"","expect":{"says":"kind json src prompt"}}\n',
    "evals/a.eval.ts": `import { suite } from "trialgate";
      import { agent } from "@app/agent.js";
      export default suite("a", { agent, tasks: "tasks.jsonl" });`,
  });
  expect((await json(["run"])).run).toMatchObject({ trials: 3, passed: 3 });
});

test("every eval file below the folder runs, and the verdict is the worst", async () => {
  const mustPass = `tasks: [{ ...tasksNamed("x")[0], mustPass: true }], agent: () => "Refunded."`;
  const { json } = project({
    "a.eval.js": shopEval(),
    "deep/b.eval.mjs": shopEval(mustPass).replace('"shop"', '"other"'),
  });
  const { code, document } = await json(["run"]);
  expect([code, document.verdict]).toEqual([1, "block"]);
  expect(document.runs.map(({ suite, verdict }) => [suite, verdict])).toEqual([
    ["shop", "pass"],
    ["other", "block"],
  ]);
  expect((await json(["run", "--task", "1"])).document.runs).toMatchObject([{ suite: "shop", tasks: 1 }]);
});

test("the exit code is the same in every output format, and the agent runs once", async () => {
  const options = `
    tasks: [{ id: "a", input: "", mustPass: true }],
    agent: () => void appendFileSync("calls.log", "x"),
    graders: { quality: () => 0.2 },
    scoring: { threshold: 0.5 }`;
  const { cli, read } = project({ "shop.eval.ts": shopEval(options) });
  const formats = [[], ["--json"], ["--markdown", "out/report.md"], ["--junit", "out/report.xml"]];
  for (const format of formats) expect((await cli(["run", ...format])).code).toBe(1);
  expect(read("calls.log")).toBe("xxxx");
  expect(read("out/report.md")).toContain("quality");
  expect(read("out/report.xml")).toContain("<failure");
});

test("the printed command repeats the one trial that failed", async () => {
  const flaky = `tasks: manyTasks(1), trials: 12, agent: (context) => context.trial.seed % 2 ? goodAgent(context) : "No."`;
  const shop = project({ "shop.eval.ts": shopEval(flaky) });
  const { stdout } = await shop.cli(["run", "--seed", "5"]);
  const failed = (await shop.trials()).find(({ status }) => status === "failed");

  await shop.cli(stdout.match(/npx trialgate (run .*)/)[1].split(" "));
  expect(await shop.trials()).toMatchObject([{ status: "failed", index: failed.index, seed: failed.seed }]);
});

test("text outside ASCII survives the C locale and a pipe", async () => {
  const shop = project({ "shop.eval.ts": shopEval(`agent: () => "Rückerstattung 50 €"`) });
  expect((await shop.cli(["run"], { LANG: "C", LC_ALL: "C" })).stdout).toContain("Rückerstattung 50 €");
  expect((await shop.cli(["show"], { LANG: "C", LC_ALL: "C" })).stdout).toContain("Rückerstattung 50 €");
});

test("awkward task ids are stored and found like any other", async () => {
  const ids = ["__proto__", "constructor", "a\u0000b", "'; drop table trials; --", ..."abcdefgh"];
  const shop = project({ "shop.eval.ts": shopEval(`tasks: tasksNamed(...${JSON.stringify(ids)})`) });
  expect((await shop.json(["baseline"])).code).toBe(0);
  expect((await shop.json(["gate"])).run.comparison.pairedTasks).toBe(12);
  expect(new Set((await shop.trials()).map(({ task }) => task))).toEqual(new Set(ids));
});

test("--store and TRIALGATE_STORE name the store, and reading makes none", async () => {
  const shop = project({ "shop.eval.ts": shopEval() });
  const { run } = await shop.json(["run"], { TRIALGATE_STORE: "elsewhere" });
  expect((await shop.json(["report", run.id, "--store", "elsewhere"])).run).toEqual(run);
  expect((await shop.cli(["report", run.id])).code).toBe(3);
  expect(existsSync(join(shop.dir, ".trialgate"))).toBe(false);
});

test("grade judges recorded calls by the new graders, without the agent, as a new run", async () => {
  const shop = project({ "shop.eval.ts": shopEval() });
  const first = await shop.json(["run"]);
  shop.write(
    "strict.eval.ts",
    shopEval(
      `agent: () => process.exit(9), graders: { "not task 1": ({ task, after }) => after.refunds.length === 1 && task.id !== "1" }`,
    ),
  );

  const { run } = await shop.json(["grade", "latest", "--suite", "strict.eval.ts"]);
  expect(statuses(await shop.trials(run.id))).toEqual({ 0: "passed", 1: "failed", 2: "passed" });
  expect(statuses(await shop.trials(first.run.id))).toEqual({ 0: "passed", 1: "passed", 2: "passed" });
});

test("a trial over its cost limit is over it again when it is graded again", async () => {
  const costly = (limit) =>
    shopEval(`limits: { costUsd: ${limit} }, agent: async (c) => ({ reply: await goodAgent(c), costUsd: 2 })`);
  const shop = project({ "tight.eval.ts": costly(1), "loose.eval.ts": costly(5) });
  for (const [file, passed] of [
    ["tight.eval.ts", 0],
    ["loose.eval.ts", 3],
  ]) {
    expect((await shop.json(["run", file])).run.passed).toBe(passed);
    expect((await shop.json(["grade", "latest", "--suite", "tight.eval.ts"])).run.failed).toBe(3);
  }
});

test("a run leaves nothing in the temporary folder", async () => {
  const shop = project({ "shop.eval.ts": shopEval(), "tmp/.keep": "" });
  await shop.cli(["run"], { TMPDIR: join(shop.dir, "tmp") });
  expect(readdirSync(join(shop.dir, "tmp"))).toEqual([".keep"]);
});

test("init keeps an eval file that is already there", async () => {
  const { cli, read } = project({ "evals/first.eval.ts": "mine" });
  expect((await cli(["init"])).stdout).toContain("Kept");
  expect(read("evals/first.eval.ts")).toBe("mine");
});

test("a run and its export hold far more transcript than fits in the heap", async () => {
  const shop = project({
    "big.eval.js": `import { environment, suite } from "trialgate";
      export default suite("big", {
        environment: environment({ tools: { dump: { run: (_, __, { trial }) => String(trial.index).padEnd(100_000, " x") } } }),
        agent: async ({ tools }) => (await tools.dump()) && "done",
        tasks: [{ id: "a", input: "", expect: { says: "done" } }],
      });`,
  });
  const smallHeap = { NODE_OPTIONS: "--max-old-space-size=80" };
  expect((await shop.json(["run", "--trials", "1500"], smallHeap)).run.passed).toBe(1500);
  expect((await shop.cli(["export", "--out", "all.jsonl"], smallHeap)).code).toBe(0);
  expect(statSync(join(shop.dir, "all.jsonl")).size).toBeGreaterThan(150_000_000);
});

test("the README's eval file runs, with a scripted agent in place of its model", async () => {
  const [, source] = readFileSync(join(root, "README.md"), "utf8").match(/```ts\n(.*?)```/s);
  const scripted = `async ({ input, tools }) => {
    await tools.verify_customer({ orderId: "A-1", email: input.match(/\\w+@example.com/)[0] });
    await tools.issue_refund({ orderId: "A-1", amount: 40 });
  }`;
  const agent = `agent: (context) => (${scripted})(context).catch(() => "No."),`;
  const { json } = project({ "evals/refunds.eval.ts": source.replace(/agent: toolLoop.*/, agent) });
  expect((await json(["run"])).run).toMatchObject({ verdict: "pass", passed: 6 });
});
