import { baseline, gate, run, suite } from "trialgate";
import { expect, test } from "vitest";
import { IN_MEMORY } from "./gate-support.js";
import { modelServer } from "./model-server.js";
import { refundTask, shop, unwrapped } from "./reports-support.js";
import { project } from "./support.js";

test("reports mark given, held and faulted calls, and number a conversation's turns", async () => {
  const earlier = [
    { role: "user", content: "Hello." },
    { role: "assistant", content: "Hi.", calls: [{ name: "get_order", result: { id: "A-1" } }] },
  ];
  const app = shop({
    tasks: [
      refundTask("talk", {
        messages: earlier,
        user: ["Second.", "Third."],
        faults: [
          { tool: "refund", kind: "timeout", call: 1 },
          { tool: "refund", kind: "malformed", call: 2 },
        ],
      }),
      { id: "step", input: "Refund A-1.", step: true, expect: { calls: [{ name: "get_order" }] } },
    ],
    agent: 'await tools.refund({ amount: 1 }).catch(() => {}); return "Done.";',
    options: "trials: 1,",
  });
  const { stdout, stderr } = await app.cli(["run"]);
  const report = unwrapped(stdout + stderr);
  expect(report).toContain(
    "Given 2 earlier messages and 1 call User turn 1: Refund A-1. turn 2: Second. turn 3: Third.",
  );
  expect(report).toContain("(injected fault: timeout)");
  expect(report).toContain("→ broken result: ");
  expect(report).toContain("(held: the step ends here, and the tool did not run)");
  const shown = unwrapped((await app.cli(["show", "--task", "talk"])).stdout);
  expect(shown).toMatch(
    /Given call get_order \{\} \(given by the task\).*Call 1 refund \{amount: 1\} \(injected fault: timeout\)/,
  );
});

test("a simulated user's cost is apart, and another user is not comparable", async () => {
  const server = await modelServer([{ text: "Thanks. ###STOP###" }]);
  const talk = (name) =>
    suite("talk", {
      agent: () => "done",
      tasks: [{ id: "a", input: "Go.", user: { goal: "Get it done." }, mustPass: true, expect: { says: "done" } }],
      userModel: { name, baseUrl: server.baseUrl },
      prices: { "user-1": { input: 10, output: 0 } },
      limits: { turns: 2 },
      trials: 1,
    });
  const result = await run(talk("user-1"), IN_MEMORY);
  expect(result.costUsd).toBeNull();
  expect(result.userSpend.costUsd).toBeCloseTo(0.001 * server.requests.length, 9);
  expect(result.userSpend.costUsd).toBeGreaterThan(0);

  const frozen = await baseline(talk("user-1"), { ...IN_MEMORY, trials: 1 });
  const changed = await gate(talk("user-2"), { ...IN_MEMORY, baseline: frozen });
  expect(changed.userSpend.costUsd).toBeNull();
  expect(changed.findings).toContainEqual(
    expect.objectContaining({
      verdict: "inconclusive",
      message: expect.stringContaining("the simulated user's model or prompt was changed"),
    }),
  );
});

test("every report says when calls are self-reported", async () => {
  const app = shop({
    tasks: [{ id: "a", input: "Go.", expect: { says: "done" } }],
    agent: 'record.ownCalls([{ name: "refund", args: {}, result: "ok" }]); return "No.";',
    options: "environment: undefined, ownTools: true, trials: 1,",
  });
  const { stdout, stderr } = await app.cli(["run", "--markdown", "report.md", "--junit", "report.xml"]);
  for (const text of [stdout + stderr, app.read("report.md"), app.read("report.xml")]) {
    expect(unwrapped(text)).toContain("its calls are self-reported");
    expect(text).toContain("(self-reported)");
  }
});

test("a replay is no evidence, and one miss in many leaves it without a pass", async () => {
  const server = await modelServer([{ text: "done" }]);
  const app = project({
    "talk.eval.js": `
      import { suite } from "trialgate";
      export default suite("talk", {
        async agent({ input, trial }) {
          const content = trial.task === process.env.ODD ? "Another prompt." : input;
          const body = JSON.stringify({ model: "m", messages: [{ role: "user", content }] });
          const { choices } = await (await fetch("${server.baseUrl}/chat/completions", { method: "POST", body })).json();
          return { reply: choices[0].message.content, model: "m", usage: { inputTokens: 1000, outputTokens: 0 } };
        },
        tasks: Array.from({ length: 25 }, (_, id) => ({ id, input: "Go.", expect: { says: "done" } })),
        prices: { m: { input: 10, output: 0 } },
        trials: 1,
      });`,
  });
  const recorded = await app.json(["run", "--record"]);
  const { run: replayed } = await app.json(["run", "--replay", "--markdown", "report.md"]);
  expect(replayed).toMatchObject({
    verdict: "pass",
    costUsd: 0,
    replayed: { trials: 25, recordedCostUsd: expect.closeTo(0.25, 9) },
  });
  expect(app.read("report.md")).toMatch(/no new evidence.*0\.25/);
  const compared = await app.cli(["compare", recorded.run.id, replayed.id]);
  expect([compared.code, compared.stderr]).toEqual([3, expect.stringContaining("replayed")]);

  const missed = await app.json(["run", "--replay"], { ODD: "3" });
  expect(missed.run).toMatchObject({
    verdict: "inconclusive",
    errored: 1,
    findings: [{ rule: "replay-miss", task: "3" }],
  });
});
