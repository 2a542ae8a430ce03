import type { PathProblem } from "../../core/errors.js";
import type { GradeDetails } from "../../core/grade.js";
import { isObject, preview } from "../../core/json.js";
import type { CallEntry } from "../../core/transcript.js";
import { checkKeys } from "../check-names.js";
import { truthOf } from "../result.js";

export type ToolName<Tools> = keyof Tools & string;

/** An argument's name, or a path that starts with one, such as `items.*.sku`. */
export type ArgumentPath<Args> = Args extends unknown
  ? (keyof Args & string) | `${(keyof Args & string) | "*" | "**"}${"." | "["}${string}`
  : never;

/** Checks that the options are an object with only these keys, and then what `checkValues` checks. */
export function checkOptions(options: unknown, keys: string[], checkValues: () => PathProblem[]): PathProblem[] {
  if (isObject(options)) return [...checkKeys(options, keys), ...checkValues()];
  const message = `Expected an object of options, not ${preview(options)}.`;
  return [{ path: [], message, remedy: `Pass { ${keys.join(", ")} }.` }];
}

/** `at` is the position of the offending call among the trial's calls. */
export function brokenBy(at: number, reason: string): GradeDetails {
  return { pass: false, call: at, reason };
}

/**
 * What a user's predicate says of a call; undefined if its arguments are not of the type that the predicate counts on.
 * No schema has vouched for those of a pending call or an unknown tool, so there a throw is put down to the arguments.
 */
export function ask({ status, args }: CallEntry, predicate: () => unknown): boolean | undefined {
  if (status === "invalid") return undefined;
  const isVouchedFor = status !== "pending" && status !== "unknown";
  if (!isVouchedFor && !isObject(args)) return undefined;
  let answer: unknown;
  try {
    answer = predicate();
  } catch (thrown) {
    if (isVouchedFor) throw thrown;
    return undefined;
  }
  return truthOf(answer);
}
