// The trial that a task's own expectations describe.
import type { Grader } from "../../core/grade.js";
import { copyAsJson, isObject, type Json } from "../../core/json.js";
import type { Action, Expectation, ExpectedCall } from "../../core/task.js";
import type { CallEntry } from "../../core/transcript.js";
import { comparerFor, ruleFor } from "../../graders/arguments.js";
import type { OnlyAfterOptions } from "../../graders/invariants/only-after.js";
import { keyAt } from "../../graders/invariants/values.js";
import { alternativesOf } from "../../graders/pattern.js";
import { openingOf } from "../../runner/opening.js";
import { scriptOf } from "./scripts.js";
import type { Script, Stage } from "./stage.js";

/** `certain`: the task spells the call out. Otherwise its arguments are one choice among many, or are lacking. */
type Planned = { call: CallEntry; certain: boolean };

export interface Solution {
  script: Script;
  /** For each of the agent's calls, whether the task spells it out. */
  certain: boolean[];
  /** A right agent makes these calls and no others. */
  hasAllCalls: boolean;
  /** A right agent ends in this state. */
  hasEndState: boolean;
}

export async function solutionOf(stage: Stage): Promise<Solution> {
  const { task } = stage.prepared;
  const { expect = {} } = task;
  const { actions, calls, match = "superset", unchanged, says = [], answer = [] } = expect;
  const isClosed = calls?.length === 0 || (calls !== undefined && (match === "strict" || match === "unordered"));

  const listed = await listedCalls(stage, isClosed);
  const planned = isClosed || task.step ? listed : withPrerequisites(stage, listed);
  const reply = [says, answer].flat().join(". ") || "Here you are.";
  const hasAllCalls = isClosed && listed.every(({ certain }) => certain);
  const ranOnlyCertain = listed.every(({ call, certain }) => certain || call.selfReported);
  const made = planned.map(({ call }) => call);
  return {
    script: scriptOf(task, reply, made),
    certain: planned.filter(({ call }) => !call.by).map(({ certain }) => certain),
    hasAllCalls,
    hasEndState: stage.runsCalls && (isClosed ? hasAllCalls : Boolean(actions || unchanged) && ranOnlyCertain),
  };
}

export function onlyAfterRule({ settings }: Grader): OnlyAfterOptions | undefined {
  return Object(settings).onlyAfter;
}

/** `expect.actions` and `expect.calls` as one list, in which a call that both name comes once. */
async function listedCalls(stage: Stage, isClosed: boolean): Promise<Planned[]> {
  const { expect = {} } = stage.prepared.task;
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
    } else listed.push(await callOfExpected(stage, wanted));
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
async function callOfExpected(stage: Stage, { name, args: pattern, result, refused }: ExpectedCall): Promise<Planned> {
  const { task, tools } = stage.prepared;
  const args = firstChoice(copyAsJson(pattern ?? {}));
  const isExact = pattern !== undefined && ruleFor(name, task.expect?.args) === "exact";
  const certain = isExact && JSON.stringify(args) === JSON.stringify(pattern);
  const call = callOfAction({ name, args, refused });

  const mayRun = stage.runsCalls && !refused && (certain || (pattern !== undefined && !task.expect?.actions));
  if (mayRun && (certain || !(await tools.get(name)?.validate(args))?.issues)) return { call, certain };
  const ending = refused ? { error: String(result ?? "Refused.") } : { result: firstChoice(result) ?? null };
  return { call: { ...call, ...ending, ...(task.step ? { held: true } : { selfReported: true }) }, certain };
}

function firstChoice(pattern: unknown): Json | undefined {
  const alternatives = alternativesOf(pattern);
  if (alternatives) return firstChoice(alternatives[0]);
  if (Array.isArray(pattern)) return pattern.map((item) => firstChoice(item) ?? null);
  if (!isObject(pattern)) return pattern as Json;
  return Object.fromEntries(Object.entries(pattern).map(([key, field]) => [key, firstChoice(field) as Json]));
}

/** Reference actions describe an end state, so they need not list the look-ups that an `onlyAfter` demands. */
function withPrerequisites({ prepared }: Stage, listed: Planned[]): Planned[] {
  const rules = prepared.graders.flatMap(({ grader }) => onlyAfterRule(grader) ?? []);
  const earlier = openingOf(prepared.task).entries.filter((entry) => entry.type === "call");
  const planned: Planned[] = [];
  const add = (next: Planned, chain: string[]): void => {
    const { name, args, by } = next.call;
    for (const { tool, needs, same = [] } of by ? [] : rules) {
      const clears = (call: CallEntry): boolean =>
        call.name === needs && call.status === "ok" && keyAt(call.args, same) === keyAt(args, same);
      if (tool !== name || chain.includes(needs) || earlier.some(clears)) continue;
      const call: CallEntry = {
        type: "call",
        name: needs,
        args,
        status: "ok",
        result: null,
        step: 1,
        selfReported: true,
      };
      add({ call, certain: false }, [...chain, needs]);
    }
    planned.push(next);
    if (!by) earlier.push(next.call);
  };
  for (const next of listed) add(next, [next.call.name]);
  return planned;
}
