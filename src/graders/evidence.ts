import type { Grader, GraderInput } from "../core/grade.js";
import { callsIn } from "../core/transcript.js";
import { HEARING, type HeardInput, type Hearing } from "./hearing.js";

/**
 * A grader that runs any of the user's code gets its own copy of the transcript, since `calls.pop()` or
 * `args.items.sort()` would change the evidence for the other graders and for the store.
 */
export function inputFor({ settings, judge }: Grader, input: GraderInput, hearing: Hearing): HeardInput {
  if (judge) return { ...input, [HEARING]: hearing };
  if (settings !== undefined && !holdsFunction(settings)) return input;
  const transcript = copyOf(input.transcript);
  return { ...input, transcript, calls: callsIn(transcript), [HEARING]: hearing };
}

function holdsFunction(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return typeof value === "function";
  return Object.values(value).some(holdsFunction);
}

/** For plain JSON. Unlike `structuredClone` it shares texts, which may be long. */
function copyOf<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(copyOf) as T;
  // Spreading first makes every key an own field, so that assigning to `__proto__` sets no prototype.
  const copy: T = { ...value };
  for (const key of Object.keys(value) as (keyof T)[]) copy[key] = copyOf(copy[key]);
  return copy;
}
