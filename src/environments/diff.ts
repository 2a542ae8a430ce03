import { type PathProblem, suggest } from "../core/errors.js";
import type { Difference } from "../core/grade.js";
import { isObject, type Json, own, preview } from "../core/json.js";
import { identifier, pairItems } from "./diff-lists.js";
import { deeper, outerJson, plainJson, type StatePlace } from "./diff-values.js";
import { isWildcard, misspelt, Place, parsePath } from "./path-pattern.js";

/** Paths such as `orders.*.updated_at`, where `*` is any one key or position and `**` any number of them. */
export interface StateComparison {
  /** Fields that are never compared. */
  ignore?: string[];
  /** Lists whose order does not count. */
  unordered?: string[];
}

const EVERYTHING: StateComparison = {};
const MANY_KEYS = 100;
const frozenKeys = new WeakMap<object, string[]>();
const roots = new WeakMap<StateComparison, StatePlace>();

/** The place from which to walk a state under this comparison. */
export function rootPlace(comparison: StateComparison = EVERYTHING): StatePlace {
  const root = roots.get(comparison) ?? Place.root({ ignore: comparison.ignore, unordered: comparison.unordered });
  roots.set(comparison, root);
  return root;
}

/** Every field in which two states differ. Parts that the states share are not walked. */
export function diffStates(before: unknown, after: unknown, comparison?: StateComparison): Difference[] {
  const differences: Difference[] = [];
  if (before !== after) collect(before, after, "", rootPlace(comparison), 0, differences);
  return differences;
}

/** For a part of a state with rules of its own, such as a directory's files. */
interface HolderRules {
  /** Compares two texts piece by piece. */
  diffTexts(path: string, before: string, after: string): Difference[];
  /** What a pattern asks of this key. Throws if the state cannot tell. */
  asked(key: string, pattern: unknown): unknown;
}
const holderRules = new WeakMap<object, HolderRules>();

export function compareWith(holder: object, rules: HolderRules): void {
  holderRules.set(holder, rules);
}

/** Undefined unless both values are texts, and their holder has a way to compare them. */
export function textDifferences(holder: object, path: string, was: unknown, is: unknown): Difference[] | undefined {
  if (typeof was !== "string" || typeof is !== "string") return undefined;
  return holderRules.get(holder)?.diffTexts(path, was, is);
}

export function askedOf(holder: object, key: string, pattern: unknown): unknown {
  const rules = holderRules.get(holder);
  return rules ? rules.asked(key, pattern) : pattern;
}

function collect(
  rawA: unknown,
  rawB: unknown,
  path: string,
  place: StatePlace,
  depth: number,
  into: Difference[],
): void {
  if (place.is.ignore) return;
  const a = outerJson(rawA);
  const b = outerJson(rawB);
  if (Array.isArray(a) && Array.isArray(b)) {
    for (const [from, to] of pairItems(a, b, place, deeper(depth))) {
      const was = from === undefined ? undefined : (a[from] ?? null);
      const is = to === undefined ? undefined : (b[to] ?? null);
      if (was === is) continue;
      const at = (to ?? from) as number;
      const inner = place.is.unordered ? place.anyChild() : place.child(at);
      const id = identifier(was, "id", inner);
      const label = id !== undefined && id === identifier(is, "id", inner) ? `id=${id}` : at;
      // An item that came or went changes the list, even if all that it holds is ignored.
      if (was === undefined || is === undefined) into.push(comparedPart(`${path}[${at}]`, was, is, inner));
      else collect(was, is, `${path}[${label}]`, inner, deeper(depth), into);
    }
  } else if (isObject(a) && isObject(b)) {
    const visit = (key: string, was: unknown, is: unknown): void => {
      if (was === is) return;
      const inner = path ? `${path}.${key}` : key;
      const parts = textDifferences(b, inner, was, is);
      if (parts) into.push(...parts);
      else collect(was, is, inner, place.child(key), deeper(depth), into);
    };
    const [keysA, keysB] = [keysOf(a), keysOf(b)];
    // A large table mostly keeps its keys and their order, which saves two look-ups for each.
    for (let at = 0; at < keysA.length; at++) {
      const key = keysA[at] as string;
      visit(key, a[key], key === keysB[at] ? b[key] : own(b, key));
    }
    for (let at = 0; at < keysB.length; at++) {
      const key = keysB[at] as string;
      if (key !== keysA[at] && !Object.hasOwn(a, key)) visit(key, undefined, b[key]);
    }
  } else if (a !== b) {
    into.push(comparedPart(path, a, b, place));
  }
}

/** Listing a large table's keys is slow, and those of a start state are asked for again and again. */
function keysOf(record: object): string[] {
  const known = frozenKeys.get(record);
  if (known) return known;
  const keys = Object.keys(record);
  if (keys.length > MANY_KEYS && Object.isFrozen(record)) frozenKeys.set(record, keys);
  return keys;
}

/** Ignored fields are left out of a whole record too, since they would read as expected values. */
function comparedPart(path: string, before: unknown, after: unknown, place: StatePlace): Difference {
  const found = difference(path, before, after);
  dropIgnored(found.before, place);
  dropIgnored(found.after, place);
  return found;
}

function dropIgnored(value: Json | undefined, place: StatePlace): void {
  if (!place.live) return;
  if (Array.isArray(value)) {
    for (const [at, item] of value.entries())
      dropIgnored(item, place.is.unordered ? place.anyChild() : place.child(at));
  } else if (isObject(value)) {
    for (const key of Object.keys(value)) {
      if (place.child(key).is.ignore) delete value[key];
      else dropIgnored(value[key], place.child(key));
    }
  }
}

/** A difference whose sides are plain JSON, and are left out where the field is absent. */
export function difference(path: string, before: unknown, after: unknown): Difference {
  const found: Difference = { path };
  if (before !== undefined) found.before = plainJson(before);
  if (after !== undefined) found.after = plainJson(after);
  return found;
}

/** Finds paths that cannot be meant. Below the top level a field may be absent, since a tool may add it. */
export function checkComparison(comparison: StateComparison, startState: Json | undefined): PathProblem[] {
  return (["ignore", "unordered"] as const).flatMap((option) =>
    (comparison[option] ?? []).flatMap((pattern, at) => {
      const problem = checkPattern(option, pattern, startState);
      return problem ? [{ path: [option, at], ...problem }] : [];
    }),
  );
}

function checkPattern(
  option: keyof StateComparison,
  pattern: string,
  startState: Json | undefined,
): Omit<PathProblem, "path"> | undefined {
  const keys = parsePath(pattern);
  if (!keys || keys.some((key) => key.includes("*") && !isWildcard(key))) {
    const remedy = 'Join keys with dots, as in "orders.*.updated_at". A * or ** stands for whole keys.';
    return { message: `${preview(pattern)} is not a path.`, remedy };
  }
  if (option === "ignore" && keys.every(isWildcard)) {
    return { message: `"${pattern}" ignores the whole state.`, remedy: "Name the fields to ignore." };
  }
  if (startState === undefined) return undefined;

  let values = [startState];
  for (const [depth, key] of keys.entries()) {
    if (key === "**") return undefined;
    const parents = values.filter((value) => typeof value === "object" && value !== null) as Record<string, Json>[];
    values = parents.flatMap((parent) => {
      if (key === "*") return Object.values(parent);
      return Object.hasOwn(parent, key) ? [parent[key] as Json] : [];
    });
    if (values.length > 0) continue;
    if (key === "*" || /^\d+$/.test(key)) return undefined;
    const message = `"${pattern}" matches nothing: the state has no "${key}" there.`;
    const records = parents.flatMap((parent) => Object.values(parent)).filter(isObject);
    if (parents.some(Array.isArray) || (depth > 0 && records.some((record) => Object.hasOwn(record, key)))) {
      return { message, remedy: `Did you mean "${keys.toSpliced(depth, 0, "*").join(".")}"?` };
    }
    const known = [...new Set(parents.flatMap(Object.keys))];
    const meant = misspelt(key, known);
    if (meant === undefined && depth > 0) return undefined;
    const remedy = `${suggest(key, meant ? [meant] : known)} If a tool adds it, give it a value in the start state.`;
    return { message, remedy };
  }
  if (option === "unordered" && !values.some((value) => value === null || Array.isArray(value))) {
    return { message: `"${pattern}" is not a list.`, remedy: "Name the list itself, not its items or its parent." };
  }
  return undefined;
}
