import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { run, toolLoop, trialsOf } from "trialgate";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { refundSuite } from "../examples/refunds/suite.ts";
import { examples, isInstalled, NO_TRACING } from "./frameworks/support.js";
import { startModelServer } from "./model-server.js";
import { refundModel } from "./refund-model.js";
import { project, root } from "./support.js";

describe.skipIf(!isInstalled)("on the refund suite", () => {
  let server;
  let expected;
  const gist = ({ task, status, reply, transcript, usage, costUsd }) => ({
    task,
    status,
    reply,
    calls: transcript.flatMap(({ type, name, args, status, result, step }) =>
      type === "call" ? { name, args, status, result, step } : [],
    ),
    tokens: [usage.inputTokens, usage.outputTokens],
    costUsd,
  });
  const byTask = (trials) => Object.fromEntries(trials.map((trial) => [trial.task, gist(trial)]));
  const gistOf = async (suite, options) =>
    byTask(await trialsOf(await run(suite, { store: ":memory:", trials: 1, ...options })));

  beforeAll(async () => {
    server = await startModelServer(refundModel, { keepRequests: false });
    for (const [name, value] of Object.entries(server.env)) vi.stubEnv(name, value);
    expected = await gistOf(refundSuite("loop", { agent: toolLoop({ model: "openai/gpt-4.1-mini" }) }));
    expect(Object.values(expected).map(({ status }) => status)).toEqual(Array(30).fill("passed"));
  });
  afterAll(() => server.close());

  test.each(["ai-sdk", "langchain", "langgraph", "openai-agents"])(
    "the %s example has the calls, outcome and tokens of the tool loop",
    async (name) => {
      expect(await gistOf((await import(join(examples, `${name}.eval.ts`))).default)).toEqual(expected);
    },
  );

  test("so have agents that are built from the environment's tools", async () => {
    const { builtAgents } = await import(join(examples, "built-agents.ts"));
    const task = ["two-orders", "not-mine", "follow-up"];
    for (const [name, agent] of Object.entries(builtAgents)) {
      const found = await gistOf(refundSuite(name, { agent }), { task });
      expect(found, name).toEqual(Object.fromEntries(task.map((id) => [id, expected[id]])));
    }
  });

  test("the CLI runs the Agents SDK, and no trace leaves it even from a guardrail's own run", async () => {
    const { json, read } = project({
      "traced.eval.ts": `
        import { appendFileSync, writeFileSync } from "node:fs";
        import { openaiAgents } from "trialgate";
        import { Agent, run, Runner, setTraceProcessors, setTracingDisabled } from ${JSON.stringify(join(examples, "node_modules/@openai/agents/dist/index.mjs"))};
        import { refundSuite } from ${JSON.stringify(join(root, "examples/refunds/suite.js"))};

        // In place of the exporter, which would send them to OpenAI.
        const note = async () => appendFileSync("traces", "x");
        const idle = async () => {};
        writeFileSync("traces", "");
        setTraceProcessors([{ onTraceStart: note, onSpanStart: note, onTraceEnd: idle, onSpanEnd: idle, shutdown: idle, forceFlush: idle }]);
        setTracingDisabled(false);

        const execute = async () => ({ outputInfo: await run(new Agent({ name: "Check" }), "refund"), tripwireTriggered: false });
        const build = (tools) => new Agent({ name: "Support", tools, inputGuardrails: [{ name: "check", execute }] });
        const tracing = process.env.WITH_TRACES === "1";
        export default refundSuite("traced", { agent: openaiAgents(build, { runner: new Runner(), tracing }) });`,
    });
    const tracesWith = async (env) => {
      const args = ["run", "--trials", "1", "--task", "damaged"];
      expect((await json(args, { ...server.env, ...NO_TRACING, ...env })).run.passed).toBe(1);
      return read("traces").length;
    };
    expect(await tracesWith({})).toBe(0);
    expect(await tracesWith({ WITH_TRACES: "1" })).toBeGreaterThan(0);
  });

  test("the adapters' types accept the frameworks' own objects", async () => {
    const args = [join(root, "node_modules/typescript/bin/tsc"), "--project", examples];
    const { stdout, code } = await promisify(execFile)(process.execPath, args).catch((error) => error);
    expect({ stdout, code }).toEqual({ stdout: "", code: undefined });
  });
});
