// An agent that keeps its own tools acts on the real world, where Trialgate can neither see nor stop it.
import { type PathProblem, SetupError } from "../core/errors.js";
import type { Grade } from "../core/grade.js";
import { stateChecksOf, type Task } from "../core/task.js";
import type { Trial } from "../core/trial.js";
import type { SuiteOptions } from "./suite.js";

const NO_STATE_CHECKS = "An agent with its own tools acts on the real world, so the environment's state shows nothing.";

function refuseStateCheck(): never {
  throw new Error(`${NO_STATE_CHECKS} Grade its calls, not \`before\` and \`after\`.`);
}

/** Stands in for `before` and `after`. */
export const NO_STATE: object = new Proxy(
  {},
  { get: refuseStateCheck, has: refuseStateCheck, ownKeys: refuseStateCheck },
);

const UNDECLARED = {
  message: "The agent calls tools of its own. They act on the real world, in every trial.",
  remedy: "Give it the environment's tools instead; or, if this is meant, add `ownTools: true` to the suite.",
};

export function undeclaredOwnTools(): SetupError {
  return new SetupError({ place: "agent", ...UNDECLARED });
}

/** Silence must not read as "no call was made", which would keep every invariant. */
export function unreportedCalls(): SetupError {
  return new SetupError({
    place: "agent",
    message: "The suite has `ownTools: true`, but the agent did not report its calls.",
    remedy: "Return { reply, messages }, with the messages that hold its tool calls and their results.",
  });
}

/** The call may be made up, or have run on the real world. No grader has seen it, so the trial cannot pass. */
export function unwitnessedCall({ unwitnessed }: Pick<Trial, "unwitnessed">): Grade | undefined {
  if (unwitnessed === undefined) return undefined;
  const reason = `The agent's messages list a call of ${unwitnessed} that was not witnessed. ${UNDECLARED.remedy}`;
  return { grader: "(own tools)", status: "unknown", score: null, reason };
}

export function checkOwnToolsDeclared({ agent, variants = {}, ownTools }: SuiteOptions): PathProblem[] {
  const agents = [
    { path: ["agent"], agent },
    ...Object.entries(variants).map(([name, agent]) => ({ path: ["variants", name], agent })),
  ];
  return ownTools ? [] : agents.filter(({ agent }) => agent?.ownTools).map(({ path }) => ({ path, ...UNDECLARED }));
}

export function checkTaskForOwnTools(task: Task): PathProblem[] {
  const problems = stateChecksOf(task).map((check) => ({
    path: ["expect", check],
    message: NO_STATE_CHECKS,
    remedy: "Use `expect.calls` in its place, or give the agent the environment's tools.",
  }));
  if (!task.step) return problems;
  const message = "An agent with its own tools cannot be stopped before they run.";
  return [...problems, { path: ["step"], message, remedy: "Remove it, or give the agent the environment's tools." }];
}
