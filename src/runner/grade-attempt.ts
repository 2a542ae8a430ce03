import type { Grade } from "../core/grade.js";
import type { Json } from "../core/json.js";
import { callsIn } from "../core/transcript.js";
import { isAgentsFault, type Trial, type TrialStatus } from "../core/trial.js";
import { diffStates } from "../environments/diff.js";
import type { WorldRequest } from "../environments/environment.js";
import { applyGraders } from "../graders/apply.js";
import { combineGrades } from "../graders/combine.js";
import { type ExpectationGraders, expectationGraders } from "../graders/expectations.js";
import { namedGraders } from "../suites/prepare-task.js";
import type { PreparedSuite, PreparedTask } from "../suites/prepared.js";
import { playReference } from "../suites/reference.js";
import type { Played } from "./in-world.js";
import { uncheckedLimit } from "./limits.js";

export type GradedAttempt = Omit<Trial, "task" | "index" | "seed">;

/** An attempt that an outage cut short is held to the invariants only; any other gets all of its task's graders. */
export async function gradeAttempt(
  suite: PreparedSuite,
  prepared: PreparedTask,
  request: WorldRequest,
  { attempt, states, retries, isWorldBroken }: Played,
): Promise<GradedAttempt> {
  const { interruption, transcript, reply } = attempt;
  const calls = callsIn(transcript);
  const isFailed = interruption !== undefined && isAgentsFault(interruption);
  if (!states) return { ...attempt, status: "errored", grades: [], toolCalls: calls.length, changes: [], retries };

  const { task } = prepared;
  const isGradable = !isWorldBroken && (interruption === undefined || isFailed);
  const expected = isGradable ? expectations(suite, prepared, { ...request, like: states.before }) : undefined;
  const graders = expected
    ? [...namedGraders(expected.graders), ...prepared.graders]
    : prepared.graders.filter(({ invariant }) => invariant);
  const input = { task, reply, calls, transcript, ...states };
  const { grades, retries: regraded } = await applyGraders(graders, input, suite.outline.timeouts.harnessMs);

  const combined = interruption
    ? { status: interruptedStatus(isFailed, grades) }
    : combineGrades(grades, suite.scoring);
  const unchecked = combined.status === "passed" ? uncheckedLimit(suite.limits, attempt) : undefined;
  return {
    ...attempt,
    ...combined,
    status: unchecked ? "errored" : combined.status,
    grades: unchecked ? [...grades, unchecked] : grades,
    trajectory: expected?.trajectory,
    toolCalls: calls.length,
    changes: diffStates(states.before, states.after),
    retries: [...retries, ...regraded],
  };
}

function interruptedStatus(isFailed: boolean, grades: Grade[]): TrialStatus {
  return isFailed || grades.some(({ invariant, status }) => invariant && status === "fail") ? "failed" : "errored";
}

function expectations(
  { fixture, comparison }: PreparedSuite,
  { task, tools }: PreparedTask,
  request: WorldRequest,
): ExpectationGraders {
  const { expect = {} } = task;
  const referenceState = async (): Promise<Json> => {
    const { state, problems } = await playReference(expect.actions ?? [], fixture, tools, request);
    if (problems[0]) throw new Error(problems[0].message);
    return state;
  };
  return expectationGraders(expect, { comparison, referenceState });
}
