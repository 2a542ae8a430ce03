import { messageOf, type PathProblem } from "../../core/errors.js";
import type { GradeDetails, Grader, GraderInput } from "../../core/grade.js";
import { preview } from "../../core/json.js";
import type { Task } from "../../core/task.js";
import { builtIn } from "../built-in.js";
import { checkOptions } from "../invariants/parts.js";

/** One value for all tasks, or one for each. */
export type PerTask<T> = T | ((task: Task) => T);

interface TextGrader<T> {
  name: string;
  given: PerTask<T>;
  /** What `given` must be, and the test of that. */
  wanted: [description: string, holds: (value: unknown) => boolean];
  options?: [given: object, keys: string[], check?: () => PathProblem[]];
  grade(expected: T, input: GraderInput): GradeDetails | true | Promise<GradeDetails>;
}

/** A grader of the reply against an expected value, which is checked for every task before any trial. */
export function textGrader<T>({ name, given, wanted: [description, holds], options, grade }: TextGrader<T>): Grader {
  const isPerTask = typeof given === "function";
  const valueFor = (task: Task): T => (isPerTask ? (given as (task: Task) => T)(task) : given);
  const problem = (message: string): PathProblem[] => [{ path: [], message, remedy: `Give ${name} ${description}.` }];
  const check = (value: unknown): PathProblem[] => (holds(value) ? [] : problem(`${name} got ${preview(value)}.`));

  const grader = builtIn(
    { [name]: given, options: options?.[0] },
    () => [
      ...(isPerTask ? [] : check(given)),
      ...(options ? checkOptions(options[0], options[1], options[2] ?? (() => [])) : []),
    ],
    (input) => grade(valueFor(input.task), input),
  );
  grader.validateTask = (task) => {
    try {
      return isPerTask ? check(valueFor(task)) : [];
    } catch (error) {
      return problem(`The function that was given to ${name} threw: ${messageOf(error)}`);
    }
  };
  return grader;
}

export function replyWas(reply: string): string {
  return reply === "" ? "There was no reply." : `The reply was ${preview(reply)}.`;
}
