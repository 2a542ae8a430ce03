import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { modelServer } from "./model-server.js";
import { project, root } from "./support.js";

const example = join(root, "examples/refunds");
const evalFile = join(example, "refunds.eval.ts");
const simulated = { REFUNDS_MODEL: "", REFUNDS_BROKEN: "" };
const tasks = readFileSync(join(example, "tasks.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test("the demo passes the unchanged agent, and blocks the broken one with the evidence", () => {
  const { status, stdout } = spawnSync(process.execPath, [join(root, "scripts/demo.js")], {
    encoding: "utf8",
    env: { ...process.env, NO_COLOR: "1", GITHUB_ACTIONS: undefined },
  });
  expect(status).toBe(0);
  const [, , unchanged, broken] = stdout.split(/^=== /m);
  expect(unchanged).toMatch(/\bPASS\b/i);
  expect(broken).toMatch(/\bBLOCK/i);
  expect(broken).toContain("The reply claims a refund, but the shop has no new one.");
});

test("the simulated agent can do every task, slips now and then, and has a cost", async () => {
  const { run } = await project().json(["run", evalFile, "--seed", "1"], simulated);
  expect(run).toMatchObject({ verdict: "pass", tasks: tasks.length, errored: 0 });
  expect(Object.entries(run.byTask).filter(([, { passed }]) => passed < 3)).toEqual([]);
  expect(run.flaky.length).toBeGreaterThan(0);
  expect(run.costUsd).toBeGreaterThan(0);
});

test("a real model takes its place, and passes no task by doing nothing", async () => {
  const { env, requests } = await modelServer([{ text: "Thank you for your message." }]);
  const { run } = await project().json(["run", evalFile, "--trials", "1"], { ...env, REFUNDS_MODEL: "openai/gpt-4.1" });
  expect(run).toMatchObject({ verdict: "block", passed: 0, failed: tasks.length });
  expect(JSON.stringify(requests[0].body.input)).toContain("You handle refunds");
  expect(requests[0].body.tools.map(({ name }) => name)).toContain("issue_refund");
});

test("every task says why it exists", () => {
  expect(tasks.filter(({ reason, tags }) => !reason || !tags?.length)).toEqual([]);
});
