import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

/** Whether ./install has run to its end. */
export const hasPeers = existsSync(here("node_modules/installed.json")) && existsSync(here(".venv/installed.txt"));

/** Each peer's answer to a question `{ peer, made, calls, options }`. Python starts once, as it takes seconds to. */
export async function ask(questions) {
  const input = JSON.stringify(questions.filter(({ peer }) => peer !== "agentevals"));
  const fromPython = JSON.parse(execFileSync(here(".venv/bin/python"), [here("score.py")], { input, stdio: "pipe" }));

  for (const prefix of ["LANGSMITH", "LANGCHAIN"]) {
    process.env[`${prefix}_TRACING`] = "false";
    process.env[`${prefix}_TRACING_V2`] = "false";
  }
  const { createTrajectoryMatchEvaluator } = await import("./agentevals.js");
  const answers = [];
  for (const question of questions) {
    const isPython = question.peer !== "agentevals";
    answers.push(isPython ? fromPython.shift() : await askAgentevals(createTrajectoryMatchEvaluator, question));
  }
  return answers;
}

async function askAgentevals(createEvaluator, { made, calls, options, messages, whole }) {
  try {
    const input = { outputs: asMessages(made), referenceOutputs: asMessages(calls), ...messages };
    const result = await createEvaluator(options ?? {})(input);
    return whole ? result : result.score;
  } catch (error) {
    return `throws ${error.name}`;
  }
}

/** One message a step. Arguments that are already text are passed as they are. */
function asMessages(steps) {
  return steps?.map((step) => ({
    role: "assistant",
    content: "",
    tool_calls: [step].flat().map(({ name, args = {} }) => ({
      function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
    })),
  }));
}
