import { isObject, type Json, own } from "../core/json.js";
import type { Place } from "./path-pattern.js";

export type StatePlace = Place<"ignore" | "unordered">;

const MAX_DEPTH = 200;

/** The depth of a child. It stops a walk that a cycle would keep going. */
export function deeper(depth: number): number {
  if (depth < MAX_DEPTH) return depth + 1;
  throw new Error(`A value is nested over ${MAX_DEPTH} levels deep, or holds itself. Keep it to plain JSON.`);
}

/** The outermost level of a value in JSON's terms. What JSON would blank, such as NaN or a Map, stays visible. */
export function outerJson(value: unknown): Json | undefined {
  if (typeof value === "number") return Number.isFinite(value) ? value : String(value);
  if (typeof value === "bigint") return String(value);
  if (typeof value === "function" || typeof value === "symbol") return undefined;
  if (!isObject(value) || Object.getPrototypeOf(value) === Object.prototype) return value as Json | undefined;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  if (value instanceof ArrayBuffer) return [...new Uint8Array(value)];
  const { toJSON } = value as { toJSON?: unknown };
  return typeof toJSON === "function" ? toJSON.call(value) : value;
}

/** An independent copy that is plain JSON throughout. */
export function plainJson(raw: unknown, depth = 0): Json {
  const value = outerJson(raw) ?? null;
  if (Array.isArray(value)) return Array.from(value, (item) => plainJson(item, deeper(depth)));
  if (!isObject(value)) return value;
  const present = Object.entries(value).filter(([, field]) => outerJson(field) !== undefined);
  return Object.fromEntries(present.map(([key, field]) => [key, plainJson(field, deeper(depth))]));
}

/** Equality that leaves out ignored paths and the order of unordered lists. */
export function sameValue(rawA: unknown, rawB: unknown, place: StatePlace, depth = 0): boolean {
  if (rawA === rawB || place.is.ignore) return true;
  const a = outerJson(rawA);
  const b = outerJson(rawB);
  if (Array.isArray(a) && Array.isArray(b)) {
    if (a.length !== b.length) return false;
    if (place.is.unordered) return signature(a, place, depth) === signature(b, place, depth);
    for (let at = 0; at < a.length; at++) {
      if (!sameValue(a[at] ?? null, b[at] ?? null, place.child(at), deeper(depth))) return false;
    }
    return true;
  }
  if (!isObject(a) || !isObject(b)) return a === b;
  for (const key of Object.keys(a)) {
    if (!sameValue(a[key], own(b, key), place.child(key), deeper(depth))) return false;
  }
  return Object.keys(b).every((key) => Object.hasOwn(a, key) || sameValue(undefined, b[key], place.child(key)));
}

/** A text that two values share exactly when they are the same, so that equal ones can be found by look-up. */
export function signature(raw: unknown, place: StatePlace, depth = 0): string {
  if (place.is.ignore) return "";
  const value = outerJson(raw);
  if (Array.isArray(value)) {
    const { unordered } = place.is;
    const items = Array.from(value, (item, at) =>
      signature(item ?? null, unordered ? place.anyChild() : place.child(at), deeper(depth)),
    );
    return `[${items.length}:${unordered ? items.sort() : items}]`;
  }
  if (!isObject(value)) return JSON.stringify(value) ?? "";
  let fields = "";
  for (const key of Object.keys(value).sort()) {
    const field = signature(value[key], place.child(key), deeper(depth));
    if (field !== "") fields += `${key.length}:${key}${field},`;
  }
  return `{${fields}}`;
}
