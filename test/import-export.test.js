import { closeSync, openSync, truncateSync, writeSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project } from "./support.js";

// Written out in full, and never to be regenerated: every release must read what version 1 wrote.
const header = {
  format: "trialgate-export",
  version: 1,
  trials: 2,
  run: {
    id: "first-release",
    kind: "run",
    createdAt: "2026-01-02T03:04:05.000Z",
    suite: "shop",
    seed: 1,
    trialsPerTask: 2,
    tasks: [{ id: "größe", fingerprint: "a1", kind: "regression", mustPass: false, tags: [] }],
    fingerprints: { fixture: "b2", graders: {}, invariants: {} },
    policy: {},
  },
};
const trial = (index, changes) => ({
  task: "größe",
  index,
  status: "passed",
  calls: [{ name: "refund", args: { amount: 50 } }],
  grades: [{ grader: "says", status: "pass", score: 1 }],
  toolCalls: 1,
  usage: { inputTokens: 10, outputTokens: 2 },
  costUsd: null,
  latencyMs: 4,
  seed: 7,
  reply: "Rückerstattung",
  transcript: [
    { type: "call", name: "refund", args: { amount: 50 }, status: "ok", result: true, step: 1 },
    { type: "message", role: "assistant", content: "Rückerstattung" },
  ],
  changes: [{ path: "refunds[0]", after: 50 }],
  ...changes,
});
const linesOf = (...values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
const exported = linesOf(header, trial(0), trial(1));

describe("an export", () => {
  test("carries a gate run to another store, with its baseline and verdict", async () => {
    const source = project({
      "a.eval.js": `import { suite } from "trialgate";
        const tasks = Array.from({ length: 30 }, (_, at) => ({ id: "t" + at, input: "hi", expect: { says: "yes" } }));
        export default suite("a", { agent: () => process.env.REPLY, tasks, trials: 2 });`,
    });
    await source.cli(["baseline"], { REPLY: "yes" });
    const { run } = await source.json(["gate"], { REPLY: "no" });
    const { stdout } = await source.cli(["export", run.id]);

    const target = project({ "run.jsonl": stdout });
    expect(run.verdict).toBe("block");
    expect((await target.json(["import", "run.jsonl"])).run).toEqual(run);
    expect((await target.cli(["export", run.id])).stdout).toBe(stdout);
  });

  test.for([
    ["as version 1 wrote it", exported],
    ["with a BOM, CRLF and blank lines", `\ufeff\r\n${exported.replaceAll("\n", "\r\n\r\n")}`],
    ["in UTF-16, as PowerShell saves it", Buffer.from(`\ufeff${exported.replaceAll("\n", "\r\n")}`, "utf16le")],
    ["in Windows-1252 and without the last line break", Buffer.from(exported.trimEnd(), "latin1")],
  ])("is read %s", async ([, content]) => {
    const folder = project({ "run.txt": content });
    expect((await folder.json(["import", "run.txt"])).run).toMatchObject({ id: "first-release", passed: 2 });
    expect(await folder.trials()).toEqual([trial(0), trial(1)]);
  });

  test.for([
    ["a line is missing", linesOf(header, trial(0)), /cut off after 1 of 2 trials/],
    ["it ends within a line", exported.slice(0, -30), /run\.jsonl:3: This is not valid JSON/],
    ["a trial is repeated", linesOf(header, trial(0), trial(0)), /:3: Trial 0 of task "größe" is already on line 2/],
    ["a trial was added", exported + linesOf(trial(2)), /:4: There are more trials than the 2/],
    ["two were joined", exported + exported, /:4: A second run begins here/],
    ["a task is unknown", linesOf(header, trial(0, { task: "b" })), /:2: Task "b" is not among/],
    ["a field is wrong", linesOf(header, trial(0), trial(1, { status: "ok" })), /:3: status: .*"passed"/],
    ["its version is newer", linesOf({ ...header, version: 2 }), /version 2.*\n.*Upgrade/],
    ["it has no header", linesOf(trial(0), trial(1)), /not a recording in a known format/],
  ])("is refused, and nothing is stored, when %s", async ([, content, message]) => {
    const folder = project({ "run.jsonl": content });
    const { code, stderr } = await folder.cli(["import", "run.jsonl"]);
    expect(stderr).toMatch(message);
    expect(code).toBe(3);
    expect((await folder.cli(["export", "latest"])).code).toBe(3);
  });

  test("larger than the heap is imported a trial at a time", async () => {
    const folder = project();
    const file = openSync(join(folder.dir, "run.jsonl"), "w");
    writeSync(file, linesOf({ ...header, trials: 1500, run: { ...header.run, trialsPerTask: 1500 } }));
    const reply = "word ".repeat(20_000);
    for (let index = 0; index < 1500; index++) writeSync(file, linesOf(trial(index, { reply })));
    closeSync(file);
    const { run } = await folder.json(["import", "run.jsonl"], { NODE_OPTIONS: "--max-old-space-size=100" });
    expect(run.passed).toBe(1500);
  });
});

describe("import", () => {
  test("names the fault of a path that holds no recording", async () => {
    const folder = project({ "a.json": '{"format":"trialgate-baseline"}', "big.json": "[\n", "dir/a": "" });
    truncateSync(join(folder.dir, "big.json"), 257 * 1024 * 1024);
    const faults = { "a.json": "is a baseline", "big.json": "limit of 256 MB", dir: "is a folder" };
    for (const [name, fault] of Object.entries(faults)) {
      expect(await folder.cli(["import", name])).toMatchObject({ code: 3, stderr: expect.stringContaining(fault) });
    }
  });
});

describe("a τ-bench file", () => {
  const call = (id, name, args) => ({ id, type: "function", function: { name, arguments: args } });
  const result = (changes) => ({
    task_id: 0,
    trial: 0,
    reward: 1,
    info: { task: { actions: [{ name: "cancel_reservation", kwargs: {} }], outputs: [] }, reward_info: {} },
    traj: [],
    ...changes,
  });

  test("keeps each call with its own answer, though the model used one id for all", async () => {
    const traj = [
      { role: "user", content: "Cancel it." },
      { role: "assistant", content: "It is 40.", tool_calls: [call("x", "a", '{"n":1}'), call("x", "b", "{oops")] },
      { role: "tool", tool_call_id: "x", content: '{"ok":true}' },
      { role: "tool", tool_call_id: "x", content: "Error: no" },
      { role: "assistant", content: null, tool_calls: [call("x", "c", "{}")] },
      { role: "assistant", content: null, tool_calls: [call("x", "d", "{}")] },
      { role: "tool", tool_call_id: "x", content: "Unknown action d" },
      { role: "assistant", content: "Done." },
    ];
    const folder = project({ "run.json": JSON.stringify([result({ traj })]) });
    await folder.cli(["import", "run.json"]);
    const [imported] = await folder.trials();
    expect(imported).toMatchObject({ task: "0", reply: "Done.", usage: null, costUsd: null, latencyMs: null });
    expect(imported.transcript).toEqual([
      { type: "message", role: "user", content: "Cancel it." },
      { type: "reasoning", content: "It is 40." },
      { type: "call", name: "a", args: { n: 1 }, status: "ok", result: { ok: true }, step: 1 },
      { type: "call", name: "b", args: "{oops", status: "refused", error: "Error: no", step: 1 },
      { type: "call", name: "c", args: {}, status: "pending", step: 2 },
      { type: "call", name: "d", args: {}, status: "unknown", error: "Unknown action d", step: 3 },
      { type: "message", role: "assistant", content: "Done." },
    ]);
  });

  test("is one run however often, and in whatever layout, it is imported", async () => {
    const results = [result(), result({ trial: 1, reward: 0, info: { error: "boom" } })];
    const folder = project({ "a.json": JSON.stringify(results), "b.json": JSON.stringify(results, null, 2) });
    const { run } = await folder.json(["import", "a.json"]);
    expect(run).toMatchObject({ suite: "airline", kind: "import", passed: 1, failed: 1 });
    expect((await folder.json(["import", "b.json"])).run).toEqual(run);
  });

  test.for([
    ["a trial is repeated", [result(), result()], /Trial 0 of task "0" is recorded twice/],
    ["a reward is missing", [result(), result({ trial: 1, reward: undefined })], /run\.json: \[1\]\.reward: /],
  ])("is refused when %s", async ([, results, message]) => {
    const { code, stderr } = await project({ "run.json": JSON.stringify(results) }).cli(["import", "run.json"]);
    expect(stderr).toMatch(message);
    expect(code).toBe(3);
  });
});

describe("a τ²-bench file", () => {
  const usage = { prompt_tokens: 100, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 60 } };
  const messages = [
    { role: "assistant", content: "Hello.", usage: null },
    { role: "user", content: null, tool_calls: [{ id: "1", name: "restart", arguments: {} }], usage },
    { role: "tool", id: "1", content: "done", error: false },
    { role: "assistant", content: null, tool_calls: [{ id: "2", name: "pay", arguments: { n: 1 } }], usage },
    { role: "tool", id: "2", content: "Error: no", error: true },
    { role: "assistant", content: "Sorry.", usage },
  ];
  const simulation = (trial, termination_reason, reward_info, changes) => ({
    ...{ task_id: "a", trial, termination_reason, reward_info, messages, duration: 1.5, agent_cost: 0.25 },
    ...changes,
  });
  const unsaid = { reward: 0, reward_basis: ["COMMUNICATE"], communicate_checks: [{ info: "40", met: false }] };
  const file = JSON.stringify({
    info: { environment_info: { domain_name: "telecom" }, agent_info: { llm: "m" } },
    tasks: [{ id: "a" }],
    simulations: [
      simulation(0, "user_stop", { reward: 1, db_check: { db_match: true } }),
      simulation(1, "agent_stop", unsaid, { agent_cost: null }),
      simulation(2, "max_steps", { reward: 0 }),
      simulation(3, "infrastructure_error", { reward: 0 }, { messages: [], duration: 0 }),
      simulation(4, "user_stop", null),
    ],
  });

  test("keeps passed, failed and unscored trials apart, and what is missing unknown", async () => {
    const folder = project({ "run.json": file });
    const { run } = await folder.json(["import", "run.json"]);
    expect(run).toMatchObject({ suite: "telecom", costUsd: null, knownCostUsd: 1 });
    expect(await folder.trials()).toMatchObject([
      { status: "passed", usage: { inputTokens: 200, outputTokens: 20, cacheReadTokens: 120 }, latencyMs: 1500 },
      { status: "failed", grades: [{ grader: "reward", score: 0 }, { reason: 'The user was not told "40".' }] },
      { status: "failed", termination: "max_steps", interruption: { kind: "limit" } },
      { status: "errored", interruption: { kind: "outage" }, usage: null, latencyMs: null },
      { status: "errored", grades: [{ grader: "reward", status: "unknown", score: null }] },
    ]);
  });

  test("is graded again on the agent's calls alone, and an unfinished trial stays as it was", async () => {
    const folder = project({
      "run.json": file,
      "a.eval.js": `import { environment, suite } from "trialgate";
        export default suite("telecom", {
          environment: environment({ state: {}, tools: { pay: { run: () => 1 }, restart: { run: () => 1 } } }),
          agent: () => "never called",
          tasks: [{ id: "a", input: "hi", expect: { calls: [{ name: "pay" }], match: "strict" } }],
        });`,
    });
    const { run } = await folder.json(["grade", "run.json", "--suite", "a.eval.js"]);
    const statuses = (await folder.trials(run.id)).map(({ status }) => status);
    expect(statuses).toEqual(["passed", "passed", "failed", "errored", "passed"]);
  });
});
