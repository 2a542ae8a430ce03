import { run, similarTo, suite, trialsOf } from "trialgate";
import { expect, onTestFinished, test } from "vitest";
import { embeddingServer } from "./servers.js";

const REFERENCE = "Your refund of 40 dollars has been issued.";
const REPLIES = {
  same: REFERENCE,
  paraphrase: "We have paid the $40 back to you.",
  negation: "Your refund of 40 dollars has not been issued.",
  "other amount": "Your refund of 400 dollars has been issued.",
  unrelated: "It will rain in Hamburg tomorrow.",
};

test("a real embedding model puts a paraphrase closer than an unrelated reply", async () => {
  const { model, stop } = await embeddingServer();
  onTestFinished(stop);
  const similar = suite("live similarity", {
    agent: ({ trial }) => REPLIES[trial.task],
    tasks: Object.keys(REPLIES).map((id) => ({ id, input: "Where is my money?" })),
    graders: { similar: similarTo(REFERENCE, { model, passMark: 0.5 }) },
  });

  const trials = await trialsOf(await run(similar, { trials: 1 }));
  const scores = Object.fromEntries(trials.map(({ task, grades }) => [task, grades[0].score]));
  console.log(model.name, scores);
  expect(scores.same).toBeCloseTo(1, 2);
  expect(scores.paraphrase).toBeGreaterThan(scores.unrelated + 0.2);
});
