import type { Difference, GradeDetails } from "../core/grade.js";
import { isObject, type JsonObject, own } from "../core/json.js";
import {
  askedOf,
  difference,
  diffStates,
  rootPlace,
  type StateComparison,
  textDifferences,
} from "../environments/diff.js";
import { identifier } from "../environments/diff-lists.js";
import { outerJson, type StatePlace } from "../environments/diff-values.js";
import { ItemIndex } from "./item-index.js";
import { Matching, NONE } from "./matching.js";
import { alternativesOf, describeDifference, firstFew } from "./pattern.js";

/** A grade is part of a trial's summary, which must stay small. */
const MAX_DIFFERENCES = 20;

/** Passes if the end state is the expected one. Part credit is the share of changes, expected or made, that are both. */
export function gradeEndState(
  before: unknown,
  expected: unknown,
  after: unknown,
  comparison?: StateComparison,
): GradeDetails {
  const differences = diffStates(expected, after, comparison);
  if (differences.length === 0) return { pass: true };
  const changesTo = (state: unknown): string[] =>
    diffStates(before, state, comparison).map((change) => JSON.stringify(change));
  const wanted = new Set(changesTo(expected));
  const right = wanted.size === 0 ? 0 : changesTo(after).filter((change) => wanted.has(change)).length;
  return failure(differences, right / (right + differences.length));
}

/** Passes if the state holds the pattern's values. Part credit is the share of them that it holds. */
export function gradeStatePattern(pattern: unknown, after: unknown, comparison?: StateComparison): GradeDetails {
  const { held, differences } = compare(after, pattern, "", rootPlace(comparison));
  return differences.length === 0 ? { pass: true } : failure(differences, held / (held + differences.length));
}

function failure(differences: Difference[], score: number): GradeDetails {
  const reason = `${firstFew(differences, (found) => describeDifference(found, "The state"))}.`;
  return { pass: false, score, reason, differences: differences.slice(0, MAX_DIFFERENCES) };
}

interface Tally {
  held: number;
  differences: Difference[];
}

/** A value that the pattern names is compared even on an ignored path: naming it is the more specific wish. */
function compare(rawActual: unknown, rawPattern: unknown, path: string, place: StatePlace): Tally {
  const actual = outerJson(rawActual);
  const pattern = outerJson(rawPattern);
  const whole = (holds: boolean): Tally =>
    holds ? { held: 1, differences: [] } : { held: 0, differences: [difference(path, pattern, actual)] };

  const alternatives = alternativesOf(pattern);
  if (alternatives) return whole(alternatives.some((one) => holds(actual, one, place)));
  if (Array.isArray(pattern) && Array.isArray(actual)) {
    if (pattern.length !== actual.length || pattern.length === 0) return whole(pattern.length === actual.length);
    const partners = place.is.unordered ? pairUnordered(actual, pattern, place.anyChild()) : pattern.map((_, at) => at);
    return sum(partners.map((at, nth) => compare(actual[at], pattern[nth], `${path}[${at}]`, place.child(at))));
  }
  if (!isObject(pattern) || typeof actual !== "object" || actual === null) return whole(actual === pattern);
  const keys = Object.keys(pattern);
  if (keys.length === 0) return whole(isObject(actual) && Object.keys(actual).length === 0);
  if (!Array.isArray(actual)) {
    const pathTo = (key: string): string => (path ? `${path}.${key}` : key);
    return sum(
      keys.map((key) => {
        const value = own(actual as JsonObject, key);
        const asked = askedOf(actual, key, pattern[key]);
        const lines = textDifferences(actual, pathTo(key), asked, value);
        return lines?.length ? { held: 0, differences: lines } : compare(value, asked, pathTo(key), place.child(key));
      }),
    );
  }
  const idOf = (record: unknown): string | undefined => identifier(record, "id", rootPlace())?.toString();
  const ids = new ItemIndex(actual.map(idOf), place);
  return sum(
    keys.flatMap((id) => {
      const records = ids.candidates(id).map((at) => actual[at]);
      const named = records.length > 0 ? records : [undefined];
      return named.map((record) => compare(record, pattern[id], `${path}[id=${id}]`, place.anyChild()));
    }),
  );
}

function holds(actual: unknown, pattern: unknown, place: StatePlace): boolean {
  return compare(actual, pattern, "", place).differences.length === 0;
}

/** For each pattern, the item that holds it, or else one that is left over. */
function pairUnordered(items: unknown[], patterns: unknown[], place: StatePlace): number[] {
  const index = new ItemIndex(items, place);
  // Equal patterns share a list, so that many equal rows do not take the square of their number in memory.
  const known = new Map<string, number[]>();
  const options = patterns.map((pattern) => {
    const key = JSON.stringify(pattern, (_, value) => (value === undefined ? { $absent: true } : value));
    const holders = known.get(key) ?? index.candidates(pattern).filter((at) => holds(items[at], pattern, place));
    known.set(key, holders);
    return holders;
  });
  const { columnOf, rowOf } = Matching.largest(options, items.length);
  const spare = rowOf.flatMap((row, at) => (row === NONE ? [at] : [])).reverse();
  return columnOf.map((at) => (at === NONE ? (spare.pop() as number) : at));
}

function sum(tallies: Tally[]): Tally {
  return {
    held: tallies.reduce((total, { held }) => total + held, 0),
    differences: tallies.flatMap(({ differences }) => differences),
  };
}
