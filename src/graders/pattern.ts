import type { PathProblem } from "../core/errors.js";
import type { Difference } from "../core/grade.js";
import { isObject, type JsonObject, own, type Path, preview } from "../core/json.js";
import { difference } from "../environments/diff.js";
import { deeper, outerJson } from "../environments/diff-values.js";

/** Whose keys are compared at the top level: those of both sides, only the expected ones, or only the actual ones. */
export type KeyMode = "exact" | "superset" | "subset";

/** The alternatives of `{ $oneOf: […] }` or `{ $optional: … }`. Undefined among them stands for an absent field. */
export function alternativesOf(pattern: unknown): unknown[] | undefined {
  if (!isObject(pattern)) return undefined;
  if (pattern.$optional !== undefined)
    return [...(alternativesOf(pattern.$optional) ?? [pattern.$optional]), undefined];
  return Array.isArray(pattern.$oneOf) ? pattern.$oneOf : undefined;
}

export function isOptional(pattern: unknown): boolean {
  return alternativesOf(pattern)?.includes(undefined) ?? false;
}

/** Whether a value is the expected one. Key order never counts, and list order always does. */
export function fits(actual: unknown, pattern: unknown, mode: KeyMode = "exact"): boolean {
  if (actual === pattern) return true;
  if (typeof pattern !== "object" || pattern === null) return false;
  const alternatives = alternativesOf(pattern);
  if (alternatives) return alternatives.some((alternative) => fits(actual, alternative, mode));
  if (Array.isArray(pattern)) {
    return (
      Array.isArray(actual) && actual.length === pattern.length && pattern.every((item, at) => fits(actual[at], item))
    );
  }
  const expected = outerJson(pattern);
  if (!isObject(actual) || !isObject(expected)) return actual === expected;
  for (const key of Object.keys(mode === "subset" ? actual : expected)) {
    if (!fits(own(actual, key), own(expected, key))) return false;
  }
  return (
    mode !== "exact" || Object.keys(actual).every((key) => Object.hasOwn(expected, key) || actual[key] === undefined)
  );
}

function comparedKeys(actual: JsonObject, pattern: JsonObject, mode: KeyMode): string[] {
  // An optional field that was left out earns no credit.
  const counts = (key: string): boolean => own(actual, key) !== undefined || !isOptional(pattern[key]);
  const present = (record: JsonObject): string[] =>
    Object.keys(record).filter((key) => record[key] !== undefined && counts(key));
  if (mode === "subset") return present(actual);
  if (mode === "superset") return Object.keys(pattern).filter(counts);
  return [...present(pattern), ...present(actual).filter((key) => own(pattern, key) === undefined)];
}

/** The share of compared keys that fit. With `nested`, an object that fits in part earns that part. */
export function shareThatFits(actual: unknown, pattern: unknown, mode: KeyMode, nested: boolean): number {
  const alternatives = alternativesOf(pattern);
  if (alternatives)
    return alternatives.reduce<number>((best, one) => Math.max(best, shareThatFits(actual, one, mode, nested)), 0);
  if (!isObject(actual) || !isObject(pattern)) return Number(fits(actual, pattern));
  const keys = comparedKeys(actual, pattern, mode);
  let sum = 0;
  for (const key of keys) {
    const field = own(actual, key);
    if (fits(field, own(pattern, key))) sum += 1;
    else if (nested && isObject(field)) sum += shareThatFits(field, own(pattern, key), "exact", true);
  }
  return keys.length === 0 ? Number(fits(actual, pattern, mode)) : sum / keys.length;
}

/** The fields that keep a value from fitting, with the expected value as `before`. */
export function misfits(actual: unknown, pattern: unknown, mode: KeyMode = "exact", path = ""): Difference[] {
  if (fits(actual, pattern, mode)) return [];
  if (Array.isArray(actual) && Array.isArray(pattern) && actual.length === pattern.length) {
    return pattern.flatMap((item, at) => misfits(actual[at], item, "exact", `${path}[${at}]`));
  }
  if (!isObject(actual) || !isObject(pattern) || alternativesOf(pattern)) return [difference(path, pattern, actual)];
  return comparedKeys(actual, pattern, mode).flatMap((key) =>
    misfits(own(actual, key), own(pattern, key), "exact", path ? `${path}.${key}` : key),
  );
}

/** `amount is 500, expected 50`. `whole` names the value itself, for a difference without a path. */
export function describeDifference({ path, before, after }: Difference, whole: string): string {
  return `${path || whole} is ${after === undefined ? "absent" : preview(after)}, expected ${describePattern(before)}`;
}

function describePattern(pattern: unknown): string {
  const values = alternativesOf(pattern)?.filter((value) => value !== undefined);
  if (!values) return preview(pattern);
  const choice = values.length === 1 ? preview(values[0]) : `one of ${preview(values)}`;
  return isOptional(pattern) ? `${choice} or nothing` : choice;
}

const MAX_NAMED = 3;

/** The first few items in words, and how many more there are. */
export function firstFew<T>(items: T[], describe: (item: T) => string): string {
  const named = items.slice(0, MAX_NAMED).map(describe).join("; ");
  return items.length > MAX_NAMED ? `${named}; and ${items.length - MAX_NAMED} more` : named;
}

/** Finds each `$oneOf` or `$optional` that offers no choice, is misspelt or is out of place. */
export function checkAlternatives(pattern: unknown, path: Path, depth = 0): PathProblem[] {
  if (typeof pattern !== "object" || pattern === null) return [];
  const keys = Object.keys(pattern);
  const isChoice = keys.some((key) => key[0] === "$" && /^\$one_?of$/i.test(key));
  if (isChoice && (keys.length > 1 || !alternativesOf(pattern)?.length)) {
    const remedy = "Write { $oneOf: [first, second] }, with no other key beside it.";
    return [{ path, message: `${preview(pattern)} is not a choice between values.`, remedy }];
  }
  if (keys.some((key) => key[0] === "$" && /^\$optional$/i.test(key))) {
    const isField = depth > 0 && typeof path.at(-1) === "string";
    if (!isField || keys.length > 1 || !isOptional(pattern)) {
      const remedy = "Write field: { $optional: value }, with no other key beside it.";
      return [{ path, message: `${preview(pattern)} is not an optional field.`, remedy }];
    }
  }
  const problems: PathProblem[] = [];
  for (const key of keys) {
    const inner = (pattern as JsonObject)[key];
    if (typeof inner !== "object") continue;
    const innerPath = [...path, Array.isArray(pattern) ? Number(key) : key];
    for (const problem of checkAlternatives(inner, innerPath, deeper(depth))) problems.push(problem);
  }
  return problems;
}
