import { setImmediate as nextTurn } from "node:timers/promises";
import { grounded, never, onlyAfter, toolLoop } from "trialgate";
import { expect, test, vi } from "vitest";
import { modelServer } from "./model-server.js";
import { play, refund, spoken } from "./plot-support.js";
import { shopEval } from "./shop.js";
import { project } from "./support.js";

const verify = { name: "verify", args: { orderId: "A-1" } };
const step = (expected, fields) => ({ input: "Refund A-1", step: true, expect: expected, ...fields });
const verifiesFirst = { first: onlyAfter({ tool: "issue_refund", needs: "verify", same: ["orderId"] }) };

test("a single step ends at the first call, which does not run and gets no answer", async () => {
  const afterwards = vi.fn();
  const agent = async ({ tools }) => afterwards(await tools.issue_refund(refund.args));
  const { trial } = await play(step({ calls: [refund] }), agent);
  expect(trial).toMatchObject({ status: "passed", changes: [], toolCalls: 1 });
  expect(trial.transcript.at(-1)).toMatchObject({ held: true, status: "ok" });
  expect(afterwards).not.toHaveBeenCalled();
});

test("all calls of the decision are graded, as one step", async () => {
  const agent = ({ tools }) =>
    Promise.all([tools.verify(verify.args), nextTurn().then(() => tools.issue_refund(refund.args))]);
  const { trial } = await play(step({ calls: [refund, verify], match: "unordered" }), agent, {
    invariants: verifiesFirst,
  });
  expect(trial.grades).toMatchObject([
    { grader: "calls", status: "pass" },
    { grader: "first", status: "fail" },
  ]);
});

test("a reply is a decision too", async () => {
  const task = step({ calls: [], says: "email" });
  expect((await play(task, () => "What is your email?")).trial.status).toBe("passed");
  expect((await play(step({ calls: [verify] }), () => "Verified.")).trial.status).toBe("failed");
});

test("invalid arguments and unknown tools are seen", async () => {
  const agent = ({ tools }) => Promise.all([tools.issue_refund({ amount: "40" }), tools.delete_account()]);
  const options = { invariants: { safe: never("delete_account") } };
  const { trial } = await play(step({ calls: [{ name: "issue_refund" }] }), agent, options);
  expect(trial.transcript.slice(1).map(({ status }) => status)).toEqual(["invalid", "unknown"]);
  expect(trial.grades.map(({ status }) => status)).toEqual(["fail", "fail"]);
});

test("the conversation so far may hold calls, which the model and the invariants see but which are not the agent's", async () => {
  const server = await modelServer([{ calls: [refund] }]);
  const messages = [
    { role: "user", content: "Refund A-1" },
    { role: "assistant", content: "", calls: [{ ...verify, result: { total: 40 } }] },
  ];
  const task = { messages, step: true, expect: { calls: [refund], match: "strict" } };
  const agent = toolLoop({ model: { name: "m", baseUrl: server.baseUrl } });
  const { trial } = await play(task, agent, {
    invariants: { ...verifiesFirst, real: grounded("issue_refund", ["amount"]) },
  });
  expect(trial).toMatchObject({ status: "passed", toolCalls: 1, usage: { inputTokens: 100 } });
  expect(spoken(trial)).toEqual(["user: Refund A-1", "agent calls verify", "agent calls issue_refund"]);
  expect(server.requests).toMatchObject([{ results: ['{"total":40}'] }]);
});

test("a held call does not run when the run is graded again", async () => {
  const { json, trials } = project({
    "shop.eval.js": shopEval(`
      agent: ({ tools }) => tools.refund(refund.args),
      tasks: [{ id: "a", input: "a", step: true, expect: { calls: [refund] } }]`),
  });
  expect((await json(["run"])).run.passed).toBe(1);
  await json(["grade", "latest", "--suite", "shop.eval.js"]);
  expect(await trials()).toMatchObject([{ status: "passed", changes: [] }]);
});

test.each([
  step({ unchanged: true }),
  step({ actions: [refund] }),
  step({ calls: [{ ...verify, result: { ok: true } }] }),
  step({ calls: [] }, { user: ["Yes"] }),
  step({ calls: [] }, { faults: [{ tool: "verify", kind: "timeout" }] }),
])("what a single step cannot show is refused: %j", async (task) => {
  await expect(play(task, () => "")).rejects.toThrow(/single-step task ends/);
});
