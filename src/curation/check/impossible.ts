import type { CheckFinding } from "../../core/check.js";
import type { ExpectedCall, Task } from "../../core/task.js";
import { describeIssue } from "../../environments/witness.js";
import { forbidsOutright } from "../lint/coverage.js";
import { advice, fault, sentence } from "./findings.js";
import type { Rehearsal } from "./rehearsal.js";
import { isSpeltOut } from "./solution.js";

/** What a task demands and no agent can do, whichever other calls it makes. Nothing is played for this. */
export async function impossibleFindings(rehearsal: Rehearsal): Promise<CheckFinding[]> {
  const { task } = rehearsal.prepared;
  const { actions = [], calls = [], match } = task.expect ?? {};
  const demanded = match === "subset" ? [] : calls.flat();
  const limit = rehearsal.suite.limits.toolCalls;
  if (limit !== undefined && demanded.length > limit) {
    const message = `It expects ${demanded.length} calls, and \`limits.toolCalls\` is ${limit}.`;
    return [fault("reference-fails", `${message} Raise the limit, or shorten the task.`)];
  }
  for (const call of demanded) {
    const obstacle = await obstacleTo(call, rehearsal);
    if (obstacle) return [obstacle];
  }
  const blocked = actions.find(({ name, by, refused }) => !by && !refused && alwaysFails(name, task));
  if (!blocked) return [];
  const message = `The task's \`faults\` fail every call of ${blocked.name}, which its actions use. Unless another tool can do the same, give the fault a \`call\`, or expect what an agent should do without it.`;
  return [advice("reference-unproven", message)];
}

async function obstacleTo(call: ExpectedCall, { prepared, suite }: Rehearsal): Promise<CheckFinding | undefined> {
  const { task, tools, graders } = prepared;
  const { name, args, refused } = call;
  const rule = graders.find(({ grader, invariant }) => invariant && forbidsOutright(grader, name));
  if (rule) {
    const message = `It expects a call of ${name}, which "${rule.name}" forbids. Correct the task, or the invariant.`;
    return fault("reference-breaks-invariant", message);
  }
  if (refused || suite.outline.info.ownTools) return undefined;
  if (alwaysFails(name, task)) {
    const message = `It expects ${name} to succeed, and its \`faults\` fail every call of that tool.`;
    return fault("reference-fails", `${message} Give the fault a \`call\`, or expect the call with \`refused: true\`.`);
  }
  const [issue] = (isSpeltOut(call, task) && (await tools.get(name)?.validate(structuredClone(args)))?.issues) || [];
  const message = issue && `It expects ${name} with arguments that the tool does not take: ${describeIssue(issue)}`;
  return message ? fault("reference-fails", `${sentence(message)} Correct the task.`) : undefined;
}

function alwaysFails(name: string, { faults = [], step }: Task): boolean {
  return !step && faults.some(({ tool, call, rate = 1 }) => tool === name && call === undefined && rate === 1);
}
