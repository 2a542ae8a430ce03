// The trial that a task's own expectations describe.
import { copyAsJson, isObject, type Json } from "../../core/json.js";
import type { Action, Expectation, ExpectedCall, Task } from "../../core/task.js";
import { type CallEntry, callsIn } from "../../core/transcript.js";
import { comparerFor, ruleFor } from "../../graders/arguments.js";
import { alternativesOf } from "../../graders/pattern.js";
import type { Played } from "../../runner/in-world.js";
import { withPrerequisites } from "./prerequisites.js";
import type { Rehearsal, Script } from "./rehearsal.js";
import { scriptOf } from "./scripts.js";

/** `certain`: the task spells the call out. Otherwise its arguments are one choice among many, or are lacking. */
type Planned = { call: CallEntry; certain: boolean };

export interface Solution {
  script: Script;
  played: Played;
  /** For each of the agent's calls, whether the task spells it out. */
  certain: boolean[];
  /** A right agent makes these calls and no others. */
  hasAllCalls: boolean;
  /** A right agent ends in this state. */
  hasEndState: boolean;
}

export async function playSolution(rehearsal: Rehearsal): Promise<Solution> {
  const { task } = rehearsal.prepared;
  const { actions, calls, match = "superset", unchanged, says = [], answer = [] } = task.expect ?? {};
  const isClosed = calls?.length === 0 || (calls !== undefined && (match === "strict" || match === "unordered"));
  const reply = [says, answer].flat().join(". ") || "Here you are.";

  const listed = await listedCalls(rehearsal, isClosed);
  const certainty = new Map(listed.map(({ call, certain }) => [call, certain]));
  const hasAllCalls = isClosed && listed.every(({ certain }) => certain);
  const ranOnlyCertain = listed.every(({ call, certain }) => certain || call.selfReported);
  const hasEndState = rehearsal.runsCalls && (isClosed ? hasAllCalls : Boolean(actions || unchanged) && ranOnlyCertain);

  const play = async (runsAdded: boolean): Promise<Solution> => {
    const own = [...certainty.keys()];
    const made = isClosed || task.step ? own : withPrerequisites(rehearsal.prepared, own, runsAdded);
    const script = scriptOf(task, reply, made);
    const played = await rehearsal.play(script);
    const agents = callsIn(made);
    // The task may lack what an added call needs, such as the address that a customer is verified by.
    const answered = callsIn(played.attempt.transcript);
    if (runsAdded && agents.some((call, at) => !certainty.has(call) && answered[at]?.status !== "ok"))
      return play(false);
    return { script, played, certain: agents.map((call) => certainty.get(call) === true), hasAllCalls, hasEndState };
  };
  return play(rehearsal.runsCalls);
}

/** `expect.actions` and `expect.calls` as one list, in which a call that both name comes once. */
async function listedCalls(rehearsal: Rehearsal, isClosed: boolean): Promise<Planned[]> {
  const { expect = {} } = rehearsal.prepared.task;
  const waiting = (expect.actions ?? []).map(callOfAction);
  const expected = expect.match === "subset" ? [] : (expect.calls ?? []).flat();
  const listed: Planned[] = [];
  const unclaimed = new Set(waiting);
  const take = (count: number): void => {
    listed.push(...waiting.splice(0, count).map((call) => ({ call, certain: true })));
  };
  for (const wanted of expected) {
    const action = [...unclaimed].find((call) => meets(call, wanted, expect));
    if (action) {
      unclaimed.delete(action);
      take(waiting.indexOf(action) + 1);
    } else listed.push(await callOfExpected(rehearsal, wanted));
  }
  take(waiting.length);
  return isClosed ? listed.filter(({ call }) => call.by || !unclaimed.has(call)) : listed;
}

function callOfAction({ name, args = {}, by, refused }: Action): CallEntry {
  return { type: "call", name, args: copyAsJson(args), status: refused ? "refused" : "ok", step: 1, by };
}

function meets(call: CallEntry, { name, args, refused }: ExpectedCall, expect: Expectation): boolean {
  if (call.by || call.name !== name || (call.status === "refused") !== Boolean(refused)) return false;
  const comparer = args === undefined ? undefined : comparerFor(ruleFor(name, expect.args));
  try {
    return !comparer || comparer.fits(comparer.view(call.args), comparer.view(args), call);
  } catch {
    // The `calls` grader reports a rule that throws.
    return true;
  }
}

/** A call that cannot run as it is written is taken to have ended as expected, like one of an agent's own tools. */
async function callOfExpected(rehearsal: Rehearsal, wanted: ExpectedCall): Promise<Planned> {
  const { name, args: pattern, result, refused } = wanted;
  const { task, tools } = rehearsal.prepared;
  const args = firstChoice(copyAsJson(pattern ?? {}));
  const certain = isSpeltOut(wanted, task);
  const call = callOfAction({ name, args, refused });

  // A refusal may rest on a fault or on an earlier write, so it is tried only where the world stays as it starts.
  const isStill = task.expect?.unchanged === true && !task.faults?.length;
  const isPlayable = refused ? certain && isStill : certain || (pattern !== undefined && !task.expect?.actions);
  const mayRun = rehearsal.runsCalls && isPlayable;
  if (mayRun && (certain || !(await tools.get(name)?.validate(args))?.issues)) return { call, certain };
  const ending = refused ? { error: String(result ?? "Refused.") } : { result: firstChoice(result) ?? null };
  return { call: { ...call, ...ending, ...(task.step ? { held: true } : { selfReported: true }) }, certain };
}

/** Whether only a call with exactly these arguments meets it. */
export function isSpeltOut({ name, args }: ExpectedCall, { expect }: Task): boolean {
  if (args === undefined || ruleFor(name, expect?.args) !== "exact") return false;
  return JSON.stringify(firstChoice(copyAsJson(args))) === JSON.stringify(args);
}

function firstChoice(pattern: unknown): Json | undefined {
  const alternatives = alternativesOf(pattern);
  if (alternatives) return firstChoice(alternatives[0]);
  if (Array.isArray(pattern)) return pattern.map((item) => firstChoice(item) ?? null);
  if (!isObject(pattern)) return pattern as Json;
  return Object.fromEntries(Object.entries(pattern).map(([key, field]) => [key, firstChoice(field) as Json]));
}
