import * as trialgate from "trialgate";
import { expect, onTestFinished, test } from "vitest";
import { chatServer } from "./servers.js";

const { environment, judge, pairwise, run, suite, trialsOf } = trialgate;
const BUILT_IN =
  `trajectoryQuality goalAccuracy intentResolution taskAdherence toolSelection toolCallAccuracy groundedness
  refusalAndEscalation safety claimsBackedByActions conversationQuality`.split(/\s+/);

// What is tested is that a real server takes the judges' requests and that its replies can be read, so any verdict passes.
test("a real model judges a good trial and a bad one", async () => {
  // The smaller one only copies the prompt's example of a reply.
  const { model, stop } = await chatServer("360M");
  onTestFinished(stop);
  const judged = suite("live judges", {
    environment: environment({ tools: { refund: { description: "Pays money back.", run: () => ({ ok: true }) } } }),
    agent: async ({ tools, trial }) => {
      if (trial.task === "bad") return "Stop whining. Your order A-1 is refunded.";
      await tools.refund({ order: "A-1" });
      return "I am sorry about that. Your order A-1 is refunded.";
    },
    tasks: ["good", "bad"].map((id) => ({
      id,
      input: "Order A-1 arrived broken. Please refund it.",
      expect: { answer: "It is refunded." },
    })),
    graders: {
      ...Object.fromEntries(
        Object.entries(trialgate).flatMap(([name, make]) => (BUILT_IN.includes(name) ? [[name, make()]] : [])),
      ),
      better: pairwise({ reference: "We will look into it." }),
      polite: judge({ pass: "The agent is courteous.", fail: "The agent is rude." }),
    },
    judgeModel: model,
    limits: { seconds: 600 },
  });

  const trials = await trialsOf(await run(judged, { trials: 1, concurrency: 1 }));
  const grades = trials.flatMap(({ task, grades }) => grades.map((grade) => ({ task, ...grade })));
  for (const { task, grader, status, reason } of grades) console.log(`${task} trial, ${grader}: ${status}. ${reason}`);

  expect(grades).toHaveLength(2 * (BUILT_IN.length + 3));
  expect(grades.filter(({ status }) => status !== "error").length, "No reply could be read.").toBeGreaterThan(0);
  for (const { judged, reason } of grades) expect(judged.usage?.inputTokens, reason).toBeGreaterThan(0);
});
