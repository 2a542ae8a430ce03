import { isObject, type Json } from "../../core/json.js";
import { withDeadline } from "../../core/promises.js";
import type { Action, ExpectedCall, Task } from "../../core/task.js";
import { diffStates } from "../../environments/diff.js";
import { gradeStatePattern } from "../../graders/outcome.js";
import { fingerprint } from "../../suites/fingerprint.js";
import type { PreparedSuite, PreparedTask } from "../../suites/prepared.js";
import { playReference } from "../../suites/reference.js";

export interface Contradiction {
  task: PreparedTask;
  other: PreparedTask;
  about: "end states" | "calls";
}

interface Demands {
  prepared: PreparedTask;
  start?: Json;
  /** The whole end state, if the task leaves no choice. */
  end?: Json;
}

/** Each task is held against this many before it, which keeps the time linear. */
const MAX_OTHERS = 8;

/** Among tasks that ask the same: those that no agent can pass together with an earlier one. */
export async function findContradictions(suite: PreparedSuite, tasks: PreparedTask[]): Promise<Contradiction[]> {
  const found: Contradiction[] = [];
  const others: Demands[] = [];
  for (const task of tasks) {
    const demands = await demandsOf(suite, task);
    for (const other of others) {
      const about = disagreement(suite, demands, other);
      if (about === undefined) continue;
      found.push({ task, other: other.prepared, about });
      break;
    }
    if (others.length < MAX_OTHERS) others.push(demands);
  }
  return found;
}

/** The task's world after these actions; undefined if it cannot be seen, or they fail, which is another finding. */
export async function stateAfter(
  { fixture, outline }: PreparedSuite,
  prepared: PreparedTask,
  actions: readonly Action[],
): Promise<Json | undefined> {
  if (fixture.isShared || fixture.isOpaque) return undefined;
  const { id, state } = prepared.task;
  const request = { changes: state as Json | undefined, trial: { task: id, index: 0, seed: 0 } };
  const playing = withDeadline(playReference(actions, fixture, prepared, request), outline.timeouts.harnessMs);
  const played = await playing.catch(() => undefined);
  return played?.problems.length === 0 ? played.state : undefined;
}

async function demandsOf(suite: PreparedSuite, prepared: PreparedTask): Promise<Demands> {
  const { actions, unchanged, calls } = prepared.task.expect ?? {};
  const start = await stateAfter(suite, prepared, []);
  if (actions) return { prepared, start, end: await stateAfter(suite, prepared, actions) };
  const isStill = unchanged || (calls?.length === 0 && prepared.userTools.size === 0);
  return { prepared, start, end: isStill ? start : undefined };
}

function disagreement({ comparison }: PreparedSuite, a: Demands, b: Demands): Contradiction["about"] | undefined {
  const differ = (one?: Json, other?: Json): boolean =>
    one !== undefined && other !== undefined && diffStates(one, other, comparison).length > 0;
  // An environment may give each task a world of its own, by its id.
  if (differ(a.start, b.start)) return undefined;
  const [taskA, taskB] = [a.prepared.task, b.prepared.task];
  const misses = ({ end }: Demands, { expect }: Task): boolean =>
    end !== undefined && expect?.state !== undefined && !gradeStatePattern(expect.state, end, comparison).pass;
  const isSameReference = fingerprint(taskA.expect?.actions) === fingerprint(taskB.expect?.actions);
  if (!isSameReference && differ(a.end, b.end)) return "end states";
  if (misses(a, taskB) || misses(b, taskA) || clash(taskA.expect?.state, taskB.expect?.state)) return "end states";
  return forbidsCallOf(taskA, taskB) || forbidsCallOf(taskB, taskA) ? "calls" : undefined;
}

/** Whether two patterns name different plain values for one field. Lists and choices are left alone. */
function clash(a: unknown, b: unknown): boolean {
  if (isObject(a) && isObject(b)) return Object.keys(a).some((key) => !key.startsWith("$") && clash(a[key], b[key]));
  return a !== undefined && b !== undefined && Object(a) !== a && Object(b) !== b && a !== b;
}

function forbidsCallOf({ expect: limiting }: Task, { expect: asking }: Task): boolean {
  if (!limiting?.calls || !asking?.calls || asking.match === "subset") return false;
  const allowed: ExpectedCall[] = limiting.calls.flat();
  if (allowed.length > 0 && !["strict", "unordered", "subset"].includes(limiting.match ?? "")) return false;
  const areExact = [limiting.args, asking.args].every((rule) => rule === undefined || rule === "exact");
  const isAllowed = ({ name, args }: ExpectedCall): boolean =>
    allowed.some((call) => call.name === name && !(areExact && clash(call.args, args)));
  return asking.calls.flat().some((call) => !call.refused && !isAllowed(call));
}
