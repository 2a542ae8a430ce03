import type { Difference } from "../core/grade.js";
import { isObject, own, preview } from "../core/json.js";
import type { ArgsRule, Expectation } from "../core/task.js";
import type { CallEntry } from "../core/transcript.js";
import { difference } from "../environments/diff.js";
import { Place } from "../environments/path-pattern.js";
import { alternativesOf, fits, isOptional, type KeyMode, misfits, shareThatFits } from "./pattern.js";
import { truthOf } from "./result.js";

/** One way to compare arguments. Its other methods take arguments as `view` gave them. */
export interface ArgsComparer {
  view(args: unknown): unknown;
  fits(actual: unknown, expected: unknown, call: CallEntry): boolean;
  /** How much of the arguments fits, from 0 to 1. Without it there is no part credit. */
  share?(actual: unknown, expected: unknown, nested: boolean): number;
  misfits(actual: unknown, expected: unknown): Difference[];
}

export function ruleFor(tool: string, rules: Expectation["args"]): ArgsRule {
  if (typeof rules !== "object" || rules === null) return rules ?? "exact";
  return own<ArgsRule | undefined>(rules, tool) ?? rules["*"] ?? "exact";
}

/** Undefined if the rule ignores arguments. */
export function comparerFor(rule: ArgsRule): ArgsComparer | undefined {
  if (rule === "ignore") return undefined;
  if (typeof rule === "function") return byFunction(rule);
  if (Array.isArray(rule)) return { ...BY_MODE.exact, view: pathsView(rule) };
  const comparer = own(BY_MODE, rule);
  if (!comparer) throw new Error(`${preview(rule)} is not a way to compare arguments.`);
  return comparer;
}

const byKeys = (mode: KeyMode): ArgsComparer => ({
  view: (args) => args ?? {},
  fits: (actual, expected) => fits(actual, expected, mode),
  share: (actual, expected, nested) => shareThatFits(actual, expected, mode, nested),
  misfits: (actual, expected) => misfits(actual, expected, mode),
});

const BY_MODE = { exact: byKeys("exact"), subset: byKeys("subset"), superset: byKeys("superset") };

function byFunction(accepts: (actual: unknown, expected: unknown) => boolean): ArgsComparer {
  return {
    view: (args) => args ?? {},
    fits: (actual, expected, call) =>
      hasCheckedArgs(call) && (alternativesOf(expected) ?? [expected]).some((one) => truthOf(accepts(actual, one))),
    misfits: (actual, expected) => [difference("", expected, actual)],
  };
}

/** Whether the arguments passed the tool's schema, and so have the type that a user's function counts on. */
export function hasCheckedArgs({ status }: CallEntry): boolean {
  return status !== "invalid" && status !== "unknown";
}

const places = new WeakMap<readonly string[], Place<"kept">>();

/** Cuts arguments down to these paths. A null counts as absent, and lists become objects keyed by position. */
export function pathsView(paths: readonly string[]): (args: unknown) => unknown {
  const root = places.get(paths) ?? Place.root({ kept: paths });
  places.set(paths, root);
  return (args) => {
    const kept = keep(args, root) ?? {};
    return isObject(kept) && kept.$optional !== undefined ? kept.$optional : kept;
  };
}

function keep(value: unknown, place: Place<"kept">): unknown {
  if (!place.live) return undefined;
  const alternatives = alternativesOf(value);
  if (alternatives) {
    const $oneOf = alternatives.map((alternative) => keep(alternative, place)).filter((one) => one !== undefined);
    if ($oneOf.length === 0) return undefined;
    return $oneOf.length < alternatives.length ? { $optional: { $oneOf } } : { $oneOf };
  }
  if (place.is.kept) return value ?? undefined;
  if (typeof value !== "object" || value === null) return undefined;
  const fields = Object.entries(value).map(([key, field]) => [key, keep(field, place.child(key))]);
  const kept = fields.filter(([, field]) => field !== undefined);
  if (kept.length === 0) return undefined;
  // A record with none of its fields left is cut away too.
  const record = Object.fromEntries(kept);
  return kept.every(([, field]) => isOptional(field)) ? { $optional: record } : record;
}
