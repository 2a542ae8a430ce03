import { run, toolLoop, trialsOf } from "trialgate";
import { expect, onTestFinished, test } from "vitest";
import { policy } from "../examples/refunds/policy.ts";
import refunds from "../examples/refunds/refunds.eval.ts";
import { chatServer } from "./servers.js";

// What is tested is Trialgate on a real model's output, so any score passes.
test("a real model runs the refund suite, and every trial gets a verdict", async () => {
  const { model, stop } = await chatServer();
  onTestFinished(stop);
  // A small model that loses its way repeats itself for as long as it is let.
  const agent = toolLoop({ model, system: policy, temperature: 0, maxSteps: 5, maxOutputTokens: 96 });
  const limits = { ...refunds.options.limits, seconds: 600 };
  const suite = { ...refunds, options: { ...refunds.options, agent, limits } };

  // Stored as usual, so that `trialgate report latest` and `trialgate show` can open it.
  const result = await run(suite, { trials: 1, concurrency: 1 });
  const trials = await trialsOf(result);
  console.log(`${model.name} passed ${result.passed} of ${result.trials} trials, with ${result.toolCalls} tool calls.`);

  expect(result).toMatchObject({ trials: result.tasks, errored: 0 });
  expect(result.toolCalls, "No tool was called. Does the server show tools to the model?").toBeGreaterThan(0);
  for (const { task, status, usage, grades, interruption } of trials) {
    expect(usage?.inputTokens, task).toBeGreaterThan(0);
    if (status === "failed") expect(interruption?.message ?? grades.find(({ reason }) => reason), task).toBeTruthy();
  }
});
