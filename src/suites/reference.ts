import { messageOf, type PathProblem } from "../core/errors.js";
import { copyAsJson, type Json } from "../core/json.js";
import { withDeadline } from "../core/promises.js";
import type { Action } from "../core/task.js";
import type { Fixture, WorldRequest } from "../environments/environment.js";
import { type Answer, answerCall } from "../environments/witness.js";
import type { PreparedTask } from "./prepared.js";

const NEVER_ABORTED = new AbortController().signal;

export interface ReferenceOptions {
  /** Leaves the reference actions unplayed, for a caller that reports their problems itself. */
  skipsReferences?: boolean;
}

/** Given along with a task whose trials all have one start, it saves playing the actions again for each. */
export interface KeptReference {
  state?: Json;
}

type ReferenceProblem = PathProblem & { isRefusal?: true };

/** What goes wrong when a task's world is set up and its reference actions are played. Paths start at the task. */
export async function referenceProblems(
  prepared: PreparedTask,
  fixture: Fixture,
  harnessMs: number,
): Promise<ReferenceProblem[]> {
  const { task } = prepared;
  if (!task.expect?.actions && task.state === undefined) return [];
  const request = { changes: task.state as Json | undefined, trial: { task: task.id, index: 0, seed: 0 } };
  try {
    const playing = playReference(task.expect?.actions ?? [], fixture, prepared, request);
    const { problems } = await withDeadline(playing, harnessMs);
    return problems.map((problem) => ({ ...problem, path: ["expect", "actions", ...problem.path] }));
  } catch (error) {
    const message = `Setting up the task's world and playing its reference actions failed: ${messageOf(error)}`;
    const path = task.state === undefined ? ["expect", "actions"] : ["state"];
    return [{ path, message, remedy: "Correct the task, or mend the environment's tools." }];
  }
}

/** Plays a task's reference actions on a fresh world. Paths in `problems` start at the list of actions. */
export async function playReference(
  actions: readonly Action[],
  fixture: Fixture,
  { tools, userTools, kept }: Pick<PreparedTask, "tools" | "userTools"> & { kept?: KeptReference },
  request: WorldRequest,
): Promise<{ state: Json; problems: ReferenceProblem[] }> {
  if (kept?.state !== undefined) return { state: kept.state, problems: [] };
  if (fixture.isShared) {
    throw new Error("Trials share this environment's state, so a task can have neither `state` nor `expect.actions`.");
  }
  const world = await fixture.open(request);
  const context = { trial: request.trial, signal: NEVER_ABORTED };
  const problems: ReferenceProblem[] = [];
  try {
    for (const [at, action] of actions.entries()) {
      const toolbox = action.by ? userTools : tools;
      const answer = await answerCall(toolbox, action.name, copyAsJson(action.args ?? {}), world.handle, context);
      const surprise = surpriseIn(answer, action);
      if (surprise) problems.push({ path: [at], ...surprise });
    }
    const state = await world.snapshot();
    if (kept && problems.length === 0) kept.state = state;
    return { state, problems };
  } finally {
    await world.close?.();
  }
}

function surpriseIn(answer: Answer, { name, refused }: Action): Omit<ReferenceProblem, "path"> | undefined {
  if (answer.status === "ok") {
    if (!refused) return undefined;
    return { message: `${name} is marked as refused, but it succeeds.`, remedy: "Remove `refused: true`." };
  }
  const why = messageOf(answer.error);
  if (answer.status === "broken") {
    return { message: `The tool ${name} broke: ${why}`, remedy: "Mend the tool; to refuse a call, throw a ToolError." };
  }
  if (refused && answer.status !== "unknown") return undefined;
  return {
    message: `The reference action ${name} is refused: ${why}`,
    remedy: "Correct the action, or mark it with `refused: true` if the refusal is meant.",
    isRefusal: true,
  };
}
