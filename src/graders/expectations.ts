import { nearestWord, type PathProblem } from "../core/errors.js";
import type { GradeDetails, Grader, GraderInput, ToolDescriptions, TrajectoryScores } from "../core/grade.js";
import { isObject, type Json, preview } from "../core/json.js";
import type { Expectation } from "../core/task.js";
import type { StateComparison } from "../environments/diff.js";
import { CallTable } from "./call-table.js";
import { checkCalls, checkNeedsCalls } from "./check-calls.js";
import { checkArgumentNames, checkTool } from "./check-names.js";
import { gradeEndState, gradeStatePattern } from "./outcome.js";
import { alternativesOf, checkAlternatives, firstFew } from "./pattern.js";
import { gradeCalls } from "./trajectory.js";
import { trajectoryScores } from "./trajectory-scores.js";
import { foldWithAmounts, hasPhrase } from "./words.js";

export interface ExpectationContext {
  comparison?: StateComparison;
  /** The end state of the reference actions. */
  referenceState: () => Promise<Json>;
}

export interface ExpectationGraders {
  /** One for each check in `expect`, under that check's name. */
  graders: Record<string, Grader>;
  /** Set once the `calls` grader has run, unless a user's argument rule threw. */
  trajectory?: TrajectoryScores;
}

/** The graders of one trial. */
export function expectationGraders(
  expect: Expectation,
  { comparison, referenceState }: ExpectationContext,
): ExpectationGraders {
  const { actions, state, unchanged, calls, says } = expect;
  const graders: Record<string, Grader> = {};
  const made: ExpectationGraders = { graders, trajectory: undefined };
  if (actions)
    graders.actions = async ({ before, after }) => gradeEndState(before, await referenceState(), after, comparison);
  if (state !== undefined) graders.state = ({ after }) => gradeStatePattern(state, after, comparison);
  if (unchanged) graders.unchanged = ({ before, after }) => gradeEndState(before, before, after, comparison);
  if (calls) {
    graders.calls = (input) => {
      const table = new CallTable(input.calls, expect);
      made.trajectory = trajectoryScores(table);
      return gradeCalls(table);
    };
  }
  if (says !== undefined) graders.says = (input) => gradeSays(typeof says === "string" ? [says] : says, input);
  // They are built in, and only a rule for arguments can hold a function of the user's.
  for (const grader of Object.values(graders)) grader.settings = { args: expect.args };
  return made;
}

function gradeSays(phrases: string[], { transcript, reply }: GraderInput): GradeDetails {
  const messages = [foldWithAmounts(reply)];
  for (const entry of transcript) {
    const byAgent = entry.type === "message" && entry.role === "assistant" && !entry.given;
    if (byAgent && entry.content !== reply) messages.push(foldWithAmounts(entry.content));
  }
  const unsaid = phrases.filter((phrase) => {
    const folded = foldWithAmounts(phrase);
    return !messages.some((message) => hasPhrase(message, folded));
  });
  if (unsaid.length === 0) return { pass: true };
  const last = reply === "" ? "There was no reply." : `The reply was ${preview(reply)}.`;
  const reason = `No message to the user says ${firstFew(unsaid, (phrase) => preview(phrase))}. ${last}`;
  return { pass: false, score: 1 - unsaid.length / phrases.length, reason };
}

/** Finds, before any trial, checks that could never pass or never fail. Paths start inside `expect`. */
export function checkExpectation(
  expect: Expectation,
  { tools, startState }: { tools: ToolDescriptions; startState: Json | undefined },
): { problems: PathProblem[]; warnings: string[] } {
  const { actions, state, unchanged, calls, match, says, answer } = expect;
  const problems = calls ? checkCalls(expect, tools) : checkNeedsCalls(expect);
  const warnings: string[] = [];
  for (const key of startState === undefined ? (["actions", "state", "unchanged"] as const) : []) {
    if (expect[key] === undefined) continue;
    const remedy = `Give the suite an environment with a state, or remove \`${key}\`.`;
    problems.push({ path: [key], message: "There is no state to check.", remedy });
  }
  for (const [at, { name, args, refused, by }] of (actions ?? []).entries()) {
    if (by) continue;
    problems.push(...checkTool(name, tools, ["actions", at, "name"]));
    if (!refused) problems.push(...checkArgumentNames(name, args, tools, ["actions", at, "args"]));
  }
  if (state !== undefined) problems.push(...checkState(state, startState, warnings));
  if (says !== undefined && (says.length === 0 || [says].flat().some((phrase) => foldWithAmounts(phrase) === ""))) {
    const remedy = "Give the words that the agent must say, or remove it.";
    problems.push({ path: ["says"], message: "An empty `says` checks nothing.", remedy });
  }
  if (answer?.trim() === "") {
    const remedy = "Give the answer or describe it, or remove it.";
    problems.push({ path: ["answer"], message: "An empty `answer` checks nothing.", remedy });
  }
  if (
    match === "subset" &&
    calls?.length &&
    !actions &&
    state === undefined &&
    !unchanged &&
    (says ?? answer) === undefined
  ) {
    warnings.push('`match: "subset"` is the only expectation, and an agent that does nothing meets it.');
  }
  return { problems, warnings };
}

function checkState(state: unknown, startState: Json | undefined, warnings: string[]): PathProblem[] {
  if (isObject(state) && Object.values(state).every((value) => value === undefined)) {
    const remedy = "Give the values that the end state must hold, or use `unchanged: true`.";
    return [{ path: ["state"], message: "An empty `state` checks nothing.", remedy }];
  }
  const problems = checkAlternatives(state, ["state"]);
  if (problems.length > 0 || !isObject(state) || !isObject(startState) || alternativesOf(state)) return problems;
  for (const key of Object.keys(state)) {
    if (Object.hasOwn(startState, key)) continue;
    const message = `The start state has no "${key}".`;
    const meant = nearestWord(key, Object.keys(startState));
    const remedy = `Did you mean "${meant}"? If a tool adds it, give it a value in the start state.`;
    if (meant === undefined) warnings.push(`${message} \`state\` can only be met if a tool adds it.`);
    else problems.push({ path: ["state", key], message, remedy });
  }
  return problems;
}
