import type { PathProblem } from "../core/errors.js";
import type { GradeDetails, Grader, ToolDescriptions } from "../core/grade.js";
import { isPromise } from "../core/promises.js";
import type { Untyped } from "../core/transcript.js";
import { builtIn } from "./built-in.js";
import { checkFunction } from "./check-names.js";
import { checkMark } from "./combine.js";
import { type Judgement, reaches, readResult } from "./result.js";

/** Passes when the grader fails, and fails when it passes. Unknown and error stay so. */
export function not<State = Untyped, Tools = Untyped>(grader: Grader<State, Tools>): Grader<State, Tools> {
  return wrap({ not: grader }, grader, [], ({ status, reason, call }, score) => {
    const outcome = `The negated grader ${status === "pass" ? "passed" : "failed"}`;
    return {
      pass: status === "fail",
      score: 1 - score,
      call,
      reason: reason ? `${outcome}: ${reason}` : `${outcome}.`,
    };
  });
}

/** Passes when the grader's score reaches the mark. The score is kept, and unknown and error stay so. */
export function atLeast<State = Untyped, Tools = Untyped>(
  mark: number,
  grader: Grader<State, Tools>,
): Grader<State, Tools> {
  return wrap({ atLeast: mark, grader }, grader, checkMark(mark, []), (judgement, score) => {
    if (reaches(score, mark)) return { ...judgement, status: "pass" };
    const reason = `It scored ${Number(score.toPrecision(12))}, and needs ${mark}. ${judgement.reason ?? ""}`.trim();
    return { ...judgement, status: "fail", reason };
  });
}

/** `regrade` sees only a pass or a fail. A synchronous grader stays synchronous. */
function wrap(
  settings: object,
  grader: Grader,
  problems: PathProblem[],
  regrade: (judgement: Judgement, score: number) => GradeDetails,
): Grader {
  const validate = (tools: ToolDescriptions): PathProblem[] => [
    ...problems,
    ...checkFunction(grader, []),
    ...(grader?.validate?.(tools) ?? []),
  ];
  const finish = (result: unknown): GradeDetails => {
    const judgement = readResult(result);
    return judgement.score === null ? judgement : regrade(judgement, judgement.score);
  };
  const wrapper = builtIn(settings, validate, (input) => {
    const result = grader(input);
    return isPromise(result) ? Promise.resolve(result).then(finish) : finish(result);
  });
  return Object.assign(wrapper, { validateTask: grader?.validateTask, ready: grader?.ready, judge: grader?.judge });
}
