// What happens in a task besides the agent's own doing: who speaks when, and which calls go wrong.
import type { PathProblem } from "../core/errors.js";
import type { ToolDescriptions } from "../core/grade.js";
import { awaitsAgent, simulatedUserOf, stateChecksOf, type Task } from "../core/task.js";
import type { Toolbox } from "../environments/tool.js";
import { checkTool } from "../graders/check-names.js";
import { describeTools } from "./prepare-environment.js";

export function checkPlot(task: Task, tools: ToolDescriptions, userTools: Toolbox): PathProblem[] {
  const { messages = [], faults = [], step } = task;
  const problems = step ? checkStep(task) : [];
  if (!awaitsAgent(task) && (step || task.user === undefined || (Array.isArray(task.user) && task.user.length === 0))) {
    problems.push({ path: ["input"], message: "It is missing.", remedy: "Give the user's message as `input`." });
  }
  for (const [at, { role, calls }] of messages.entries()) {
    if (!calls || role === "assistant") continue;
    const message = "Only the assistant makes calls.";
    problems.push({ path: ["messages", at, "calls"], message, remedy: "Move them to a message of the assistant." });
  }
  for (const [at, { tool }] of faults.entries()) problems.push(...checkTool(tool, tools, ["faults", at, "tool"]));
  for (const [at, name] of (simulatedUserOf(task)?.tools ?? []).entries()) {
    problems.push(...checkTool(name, describeTools(userTools), ["user", "tools", at]));
  }
  return problems;
}

export function userToolsOf(task: Task, all: Toolbox): Toolbox {
  const names = simulatedUserOf(task)?.tools;
  return names ? new Map([...all].filter(([name]) => names.includes(name))) : all;
}

function checkStep(task: Task): PathProblem[] {
  const message = "A single-step task ends at the agent's first decision, before any tool runs or the user answers.";
  const paths = [
    ...stateChecksOf(task).map((check) => ["expect", check]),
    ...(["faults", "user"] as const).filter((key) => task[key] !== undefined).map((key) => [key]),
  ];
  const problems = paths.map((path) => ({
    path,
    message,
    remedy:
      path[0] === "expect" ? "Use `expect.calls` in its place, or remove `step`." : "Remove it, or remove `step`.",
  }));
  const needsTool = task.expect?.calls?.flat().some(({ result }) => result !== undefined);
  const remedy = "Remove `result` from the expected calls.";
  return needsTool ? [...problems, { path: ["expect", "calls"], message, remedy }] : problems;
}
