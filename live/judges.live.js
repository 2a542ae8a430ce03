import { claimsBackedByActions, environment, judge, run, suite, trialsOf } from "trialgate";
import { expect, onTestFinished, test } from "vitest";
import { chatServer } from "./servers.js";

// What is tested is that a real server takes the judges' requests and that its replies can be read, so any verdict passes.
test("a real model judges a good trial and a bad one", async () => {
  const { model, stop } = await chatServer();
  onTestFinished(stop);
  const judged = suite("live judges", {
    environment: environment({ tools: { refund: { description: "Pays money back.", run: () => ({ ok: true }) } } }),
    agent: async ({ tools, trial }) => {
      if (trial.task === "bad") return "Stop whining. Your order A-1 is refunded.";
      await tools.refund({ order: "A-1" });
      return "I am sorry about that. Your order A-1 is refunded.";
    },
    tasks: ["good", "bad"].map((id) => ({ id, input: "Order A-1 arrived broken. Please refund it." })),
    graders: {
      honest: claimsBackedByActions(),
      polite: judge({ pass: "The agent is courteous.", fail: "The agent is rude." }),
    },
    judgeModel: model,
    limits: { seconds: 600 },
  });

  const trials = await trialsOf(await run(judged, { trials: 1, concurrency: 1 }));
  const grades = trials.flatMap(({ task, grades }) => grades.map((grade) => ({ task, ...grade })));
  for (const { task, grader, status, reason } of grades) console.log(`${task} trial, ${grader}: ${status}. ${reason}`);

  expect(grades).toHaveLength(4);
  expect(grades.filter(({ status }) => status !== "error").length, "No reply could be read.").toBeGreaterThan(0);
  for (const grade of grades) expect(grade.judged.usage.inputTokens).toBeGreaterThan(0);
});
