import { execSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { modelServer } from "./model-server.js";
import { refundModel } from "./refund-model.js";
import { project, root } from "./support.js";
import { sendJson, service } from "./traffic-support.js";

test("the refund suite replays with the model server stopped and no key, to the same verdict", async () => {
  const server = await modelServer((request) =>
    request.said[0].includes("A-4") ? { text: "No." } : refundModel(request),
  );
  const { json, cli } = project({
    "refunds.eval.ts": `import { toolLoop } from "trialgate";
      import { refundSuite } from ${JSON.stringify(join(root, "examples/refunds/suite.ts"))};
      export default refundSuite("refunds", { agent: toolLoop({ model: "openai/gpt-4.1" }) });`,
  });
  const recorded = await json(["run", "--record", "--trials", "1"], server.env);
  server.close();
  const replayed = await json(["run", "--replay"], { ...server.env, OPENAI_API_KEY: "" });

  const { verdict, passed, failed, byTask, toolCalls, usage } = recorded.run;
  expect([passed > 20, failed > 0, recorded.run.costUsd > 0]).toEqual([true, true, true]);
  expect(replayed.run).toMatchObject({ verdict, passed, failed, byTask, toolCalls, usage, costUsd: 0 });
  expect(replayed.code).toBe(recorded.code);
  expect((await cli(["report", "--format", "terminal"])).stdout).toMatch(
    /run refunds\.eval\.ts --task \S+ --index 0 --replay/,
  );
});

/** Its client is a package that, like the vendors', wants a key and takes `fetch` as it is loaded. */
const withClient = (options = "") =>
  project({
    "evals/node_modules/vendor/package.json": '{ "type": "module", "main": "index.js" }',
    "evals/node_modules/vendor/index.js": `const [key, send] = [process.env.VENDOR_API_KEY, fetch];
      if (!key) throw new Error("No key.");
      export const ask = async (body) => (await send(process.env.VENDOR_URL, { method: "POST", headers: { "api-key": key }, body })).json();`,
    "evals/chat.eval.js": `import { ask } from "vendor";
      import { suite } from "trialgate";
      const tasks = ["a", "b", "c"].map((id) => ({ id, input: id, expect: { says: "done" } }));
      const agent = async ({ input }) => ({ reply: await ask(input + (process.env.GREETING ?? "")), costUsd: 1 });
      export default suite("chat", { agent, tasks, trials: 1, ${options} });`,
  });
const vendor = async () => {
  const { url, requests } = await service((response) => sendJson(response, "Done."));
  return { requests, keyless: { VENDOR_URL: url }, env: { VENDOR_URL: url, VENDOR_API_KEY: "vendor-key-12345" } };
};

test("the commit tier replays once there are recordings, with no key", async () => {
  const { requests, keyless, env } = await vendor();
  const { cli, dir } = withClient();
  expect(await cli(["run", "--tier", "commit"], keyless)).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/No key/),
  });
  await cli(["run", "--record"], env);
  expect(readdirSync(join(dir, "evals/chat.recordings"))).toEqual(["a-0.json", "b-0.json", "c-0.json", "index.json"]);

  expect((await cli(["gate", "--tier", "commit"], keyless)).code).toBe(0);
  execSync("git init -q && git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m start", {
    cwd: dir,
  });
  expect((await cli(["ci", "gate", "--tier", "commit"], { ...keyless, GITLAB_CI: "true" })).code).toBe(0);
  const missed = await cli(["gate", "--tier", "commit"], { ...keyless, GREETING: "!" });
  expect(missed.code).toBe(2);
  expect(missed.stdout.replace(/\s+/g, " ")).toMatch(
    /body was "a" and is now "a!".*run evals\/chat\.eval\.js --record/,
  );
  expect(requests).toHaveLength(3);

  expect((await cli(["run", "--tier", "commit", "--no-replay"], env)).code).toBe(0);
  expect(requests).toHaveLength(6);
});

test("a replay adds nothing to a baseline or a trend, and decides no gate", async () => {
  const { env } = await vendor();
  const { cli, json, read } = withClient('agentVersion: "1"');
  const elsewhere = ["--store", "elsewhere"];
  await cli(["run", "--record", ...elsewhere], env);
  await cli(["baseline"], env);
  const frozen = read("evals/chat.baseline.json");
  const { run } = await json(["run", "--replay"], env);
  expect([run.passed, read("evals/chat.baseline.json")]).toEqual([3, frozen]);

  await cli(["baseline", "--trials", "1"], env);
  expect(JSON.parse(read("evals/chat.baseline.json")).runs).not.toContain(run.id);
  const { stdout } = await cli(["history", "--json"]);
  expect(JSON.parse(stdout).suites[0].runs.find(({ id }) => id === run.id).leftOut).not.toBeNull();
  expect(await cli(["gate", "--replay"], env)).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/no new evidence/),
  });
});

test("--resume goes on recording", async () => {
  const { requests, keyless, env } = await vendor();
  const { json } = withClient();
  const stopped = await json(["run", "--record", "--max-spend", "1.5", "--concurrency", "1"], env);
  expect(stopped.run.trials).toBe(1);
  expect((await json(["run", "--resume"], env)).run).toMatchObject({ id: stopped.run.id, passed: 3 });
  expect([(await json(["run", "--replay"], keyless)).run.passed, requests.length]).toEqual([3, 3]);
});
