import { formatPath, type Path } from "../../core/json.js";
import { rootPlace } from "../../environments/diff.js";
import { deeper, signature } from "../../environments/diff-values.js";
import { Place } from "../../environments/path-pattern.js";

/** A value inside a call's arguments. */
export interface Found {
  path: string;
  value: unknown;
}

/** A text that two values share exactly when they are equal, whatever the order of their keys. */
export function keyOf(value: unknown): string {
  return signature(value, rootPlace());
}

/** The values that these paths lead to. A null counts as absent. */
export function valuesAt(args: unknown, paths: readonly string[]): Found[] {
  const found: Found[] = [];
  const walk = (value: unknown, place: Place<"wanted">, path: Path, depth: number): void => {
    if (value == null || !place.live) return;
    if (place.is.wanted) found.push({ path: formatPath(path), value });
    else for (const [key, field] of fieldsOf(value)) walk(field, place.child(key), [...path, key], deeper(depth));
  };
  walk(args, Place.root({ wanted: paths }), [], 0);
  return found;
}

export function fieldsOf(value: unknown): Iterable<[string | number, unknown]> {
  if (Array.isArray(value)) return value.entries();
  return typeof value === "object" && value !== null ? Object.entries(value) : [];
}
