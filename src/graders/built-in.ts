import type { PathProblem } from "../core/errors.js";
import type { Grader, GraderInput, ToolDescriptions } from "../core/grade.js";

/** A grader that is fingerprinted by its settings, and checked against the suite's tools before any trial. */
export function builtIn(
  settings: object,
  validate: (tools: ToolDescriptions) => PathProblem[],
  grade: (input: GraderInput) => ReturnType<Grader>,
): Grader {
  return Object.assign(grade, { settings, validate });
}
