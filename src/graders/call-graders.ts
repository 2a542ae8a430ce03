import type { PathProblem } from "../core/errors.js";
import type { GradeDetails, Grader, GraderInput, ToolDescriptions } from "../core/grade.js";
import type { Expectation, MatchMode, Task } from "../core/task.js";
import type { Untyped, UntypedTools } from "../core/transcript.js";
import { type CallExpectation, CallTable } from "./call-table.js";
import { checkCalls, checkNeedsCalls } from "./check-calls.js";
import { checkKeys } from "./check-names.js";
import { checkMark } from "./combine.js";
import { reaches } from "./result.js";
import { gradeCalls } from "./trajectory.js";
import { trajectoryScores } from "./trajectory-scores.js";

type CallOptions<Tools> = Pick<Expectation<Untyped, Tools>, "calls" | "match" | "args">;

export type MatchCallsOptions<Tools = UntypedTools> = CallOptions<Tools> & Required<Pick<CallOptions<Tools>, "calls">>;

/** Without `calls`, the score is that of each task's `expect.calls`. */
export interface CallScoreOptions<Tools = UntypedTools> extends CallOptions<Tools> {
  /** The score that passes. Default: 1. */
  threshold?: number;
}

type ScoreGrader = <Tools = UntypedTools>(options?: CallScoreOptions<NoInfer<Tools>>) => Grader<Untyped, Tools>;

const CALL_OPTIONS = ["calls", "match", "args"];

/** `expect.calls` as a grader: for a second list of calls, or for one that holds in every task. */
export function matchCalls<Tools = UntypedTools>(options: MatchCallsOptions<NoInfer<Tools>>): Grader<Untyped, Tools> {
  const expected = { ...options } as CallExpectation;
  return Object.assign(({ calls }: GraderInput) => gradeCalls(new CallTable(calls, expected)), {
    settings: { matchCalls: expected },
    validate: (tools: ToolDescriptions) => [...checkKeys(expected, CALL_OPTIONS), ...checkCalls(expected, tools)],
  });
}

/** The share of the expected calls that were made, with part credit for arguments. Extra calls are free. */
export const toolCorrectness = scoreGrader("toolCorrectness", "Tool correctness", ({ mode, ordered }) =>
  ordered ? mode : "superset",
);

/** The mean credit for the arguments of the calls made; 0 if an expected tool was not called. */
export const callAccuracy = scoreGrader("callAccuracy", "Call accuracy", ({ ordered }) =>
  ordered ? "strict" : "unordered",
);

/** The harmonic mean of the precision and recall of whole calls. */
export const callF1 = scoreGrader("f1", "F1", () => "unordered");

/** `fullMarks` gives the match mode that a score of 1 amounts to, whose mismatch explains a lower one. */
function scoreGrader(
  name: "toolCorrectness" | "callAccuracy" | "f1",
  label: string,
  fullMarks: (table: CallTable) => MatchMode,
): ScoreGrader {
  return (options) => {
    const { threshold = 1, ...given } = { ...options } as CallScoreOptions;
    const isOwn = given.calls !== undefined;

    const grade = ({ task, calls }: GraderInput): GradeDetails => {
      const expected = isOwn ? given : (task.expect as CallExpectation);
      const table = new CallTable(calls, expected);
      const score = trajectoryScores(table)[name];
      if (reaches(score, threshold)) return { pass: true, score };
      const mismatch = gradeCalls(new CallTable(calls, { ...expected, match: fullMarks(table) }));
      const reason = `${label} is ${Math.floor(score * 1000 + 1e-9) / 1000}, below ${threshold}. ${mismatch.reason}`;
      return { ...mismatch, pass: false, score, reason };
    };
    const validate = (tools: ToolDescriptions): PathProblem[] => [
      ...checkKeys(given, [...CALL_OPTIONS, "threshold"]),
      ...checkMark(threshold, ["threshold"]),
      ...(isOwn ? checkCalls(given, tools) : checkNeedsCalls(given)),
    ];
    const validateTask = ({ expect }: Task): PathProblem[] => {
      if (isOwn || expect?.calls) return [];
      const remedy = "Give the task `expect.calls`, give the grader `calls`, or move it to the tasks that have them.";
      return [{ path: ["expect"], message: `${label} is graded, but there are no expected calls.`, remedy }];
    };
    return Object.assign(grade, { settings: { [name]: { ...given, threshold } }, validate, validateTask });
  };
}
