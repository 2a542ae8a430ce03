/**
 * The source of an eval file whose agent passes a task with the chance RATE (default 1), at COST dollars a trial.
 * It notes each call in calls.log. `tasks` and `options` are JavaScript.
 */
export function ratedEval({ tasks = "tasksUpTo(20)", options = "" } = {}) {
  return `import { appendFileSync } from "node:fs";
import { suite } from "trialgate";
const tasksUpTo = (count) => Array.from({ length: count }, (_, at) => ({ id: "t" + at, input: "?", expect: { says: "yes" } }));
const agentWith = (name, rate, costUsd = Number(process.env.COST ?? 0.01)) => ({ trial }) => {
  appendFileSync("calls.log", name + " " + trial.task + "\\n");
  return { reply: trial.seed / 2 ** 32 < rate ? "yes" : "no", costUsd };
};
export default suite("rated", {
  agent: agentWith("own", Number(process.env.RATE ?? 1)),
  tasks: ${tasks},
  ${options}
});
`;
}

/** The calls since this was last asked. */
export function takeCalls({ read, write }) {
  const calls = read("calls.log").split("\n").filter(Boolean);
  write("calls.log", "");
  return calls;
}
