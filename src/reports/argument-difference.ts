import { groupBy } from "../core/groups.js";
import { isObject, type Json, own, type Path } from "../core/json.js";

export interface ArgumentDifference {
  path: Path;
  actual: Json | undefined;
  passing: Json | undefined;
}

/** Deeper arguments are taken as equal. */
const MAX_DEPTH = 20;

/** Where two calls' arguments differ in substance: not in wording, the order of a list, or extra nested fields. */
export function argumentDifferences(
  actual: Json | undefined,
  passing: Json | undefined,
  path: Path = [],
): ArgumentDifference[] {
  if (actual === passing || path.length > MAX_DEPTH || (isProse(actual) && isProse(passing))) return [];
  if (isObject(actual) && isObject(passing)) {
    const keys = [...new Set([...Object.keys(passing), ...Object.keys(actual)])];
    return keys
      .filter((key) => path.length === 0 || (Object.hasOwn(actual, key) && Object.hasOwn(passing, key)))
      .flatMap((key) => argumentDifferences(own(actual, key), own(passing, key), [...path, key]));
  }
  if (Array.isArray(actual) && Array.isArray(passing) && actual.length === passing.length) {
    return listDifferences(actual, passing, path);
  }
  return [{ path, actual, passing }];
}

/** Sets aside the items that both lists hold, and compares the others in order. */
function listDifferences(actual: Json[], passing: Json[], path: Path): ArgumentDifference[] {
  const unused = groupBy(passing.keys(), (at) => JSON.stringify(passing[at]));
  const odd = [...actual.keys()].filter((at) => unused.get(JSON.stringify(actual[at]))?.pop() === undefined);
  const left = [...unused.values()].flat().sort((a, b) => a - b);
  return odd.flatMap((at, turn) => argumentDifferences(actual[at], passing[left[turn] as number], [...path, at]));
}

/** Five words or more, as in a note or a summary, which no two trials word alike. An address begins with a number. */
function isProse(value: Json | undefined): boolean {
  return typeof value === "string" && /^\D\S*(\s+\S+){4}/.test(value);
}
