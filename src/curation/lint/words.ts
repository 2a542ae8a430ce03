import type { CheckFinding } from "../../core/check.js";
import type { Task } from "../../core/task.js";
import { firstFew } from "../../graders/pattern.js";
import { maskPersonal } from "../../privacy/personal.js";
import { redactText } from "../../privacy/secrets.js";
import type { PreparedSuite, PreparedTask } from "../../suites/prepared.js";

/** A finding at a task's place, or without a task, on the eval file. */
export function findingOn(
  { outline: { info } }: PreparedSuite,
  prepared: PreparedTask | undefined,
  rule: string,
  message: string,
  level: CheckFinding["level"] = "advice",
): CheckFinding {
  if (!prepared) return { rule, level, message, file: info.file };
  return {
    rule,
    level,
    message,
    task: prepared.task.id,
    file: info.taskFile ?? info.file,
    line: prepared.line,
  };
}

export function idsOf(tasks: PreparedTask[]): string {
  return firstFew(tasks, ({ task }) => `"${withoutPrivateData(task.id)}"`);
}

/** All that the user says, or for a simulated user, wants. */
export function userTextOf({ messages = [], input, user = [] }: Task): string {
  const earlier = messages.filter(({ role }) => role === "user").map(({ content }) => content);
  return [...earlier, input ?? [], Array.isArray(user) ? user : user.goal].flat().join("\n");
}

/** For names that go into findings: even a task's id may be someone's address. */
export function withoutPrivateData(text: string): string {
  return maskPersonal(redactText(text));
}
