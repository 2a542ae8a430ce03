import { formatPath, type Path } from "../../core/json.js";
import { rootPlace } from "../../environments/diff.js";
import { deeper, signature } from "../../environments/diff-values.js";
import { Place } from "../../environments/path-pattern.js";

/** A value inside a call's arguments. */
export interface Found {
  path: string;
  value: unknown;
}

export interface Leaf extends Found {
  value: string | number;
}

/** A text that two values share exactly when they are equal, whatever the order of their keys. */
export function keyOf(value: unknown): string {
  return signature(value, rootPlace());
}

/** The values that these paths lead to. A null counts as absent. */
export function valuesAt(args: unknown, paths: readonly string[]): Found[] {
  return find(args, paths, (_, isWanted) => isWanted);
}

/** The numbers and non-empty texts at or below these paths; without paths, all of them. */
export function leavesAt(args: unknown, paths: readonly string[] = ["*"]): Leaf[] {
  const isLeaf = (value: unknown): boolean => typeof value === "number" || (typeof value === "string" && value !== "");
  return find(args, paths, (value, isWanted) => isWanted && isLeaf(value)) as Leaf[];
}

function find(args: unknown, paths: readonly string[], takes: (value: unknown, isWanted: boolean) => boolean): Found[] {
  const found: Found[] = [];
  const walk = (value: unknown, place: Place<"wanted">, path: Path): void => {
    if (value == null || !place.live) return;
    const isWanted = place.is.wanted === true;
    if (takes(value, isWanted)) return void found.push({ path: formatPath(path), value });
    deeper(path.length);
    for (const [key, field] of fieldsOf(value)) walk(field, isWanted ? place : place.child(key), [...path, key]);
  };
  walk(args, Place.root({ wanted: paths }), []);
  return found;
}

export function fieldsOf(value: unknown): Iterable<[string | number, unknown]> {
  if (Array.isArray(value)) return value.entries();
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}

/** Equal for arguments that agree at these paths, or without paths in everything. */
export function keyAt(args: unknown, paths: readonly string[] | undefined): string {
  const sortedAt = (path: string): string[] =>
    valuesAt(args, [path])
      .map(({ value }) => keyOf(value))
      .sort();
  return keyOf(paths ? paths.map(sortedAt) : args);
}
