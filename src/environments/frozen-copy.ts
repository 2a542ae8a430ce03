import { SetupError } from "../core/errors.js";
import { formatPath, type Json, type JsonObject } from "../core/json.js";

const MAX_DEPTH = 200;

/** A deep, frozen copy. Anything but JSON is refused, because a Date or Map could carry changes between trials. */
export function frozenCopy(state: unknown): Json {
  const path: (string | number)[] = [];

  const refuse = (what: string, remedy: string): never => {
    const place = formatPath(["state", ...path.slice(0, 10)]);
    throw new SetupError({ place, message: `The state holds ${what}.`, remedy });
  };

  const copyAt = (key: string | number, value: unknown): Json => {
    if (typeof value === "string") return value;
    if (path.push(key) > MAX_DEPTH) refuse(`a cycle, or over ${MAX_DEPTH} levels`, "Refer to other records by id.");
    const copied = copy(value);
    path.pop();
    return copied;
  };

  const copy = (value: unknown): Json => {
    if (value === null || typeof value === "string" || typeof value === "boolean") return value;
    if (typeof value === "number" && Number.isFinite(value)) return value;
    if (Array.isArray(value)) return Object.freeze(Array.from(value, (item, at) => copyAt(at, item))) as Json[];
    if (!isPlainObject(value)) {
      return refuse(
        `${describe(value)}, which is not JSON`,
        "Use text, numbers, lists and plain objects (dates as ISO text), or a customEnvironment().",
      );
    }
    // Spreading first makes every key an own field, so that assigning to `__proto__` sets no prototype.
    const fields: Record<string, unknown> = { ...value };
    for (const key of Object.keys(fields)) {
      if (fields[key] === undefined) delete fields[key];
      else fields[key] = copyAt(key, fields[key]);
    }
    return Object.freeze(fields) as JsonObject;
  };

  return copy(state);
}

function isPlainObject(value: unknown): value is object {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function describe(value: unknown): string {
  return typeof value === "number" || value === undefined ? String(value) : `a ${Object(value).constructor.name}`;
}
