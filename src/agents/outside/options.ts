import { SetupError } from "../../core/errors.js";
import { isObject, preview } from "../../core/json.js";
import type { Rule } from "../../core/option-rules.js";

/** What `command` and `http` share. */
export interface OutsideOptions {
  /** With false, the agent's model calls do not go through Trialgate, and are neither counted nor recorded. */
  proxy?: boolean;
  /** A call that no model was seen to ask for waits this long for others, which then share its step. Default: 200. */
  parallelWithinMs?: number;
}

/** Parallel calls come over connections of their own, from a process that may be short of CPU. */
export const PARALLEL_WITHIN_MS = 200;
const STEP_SPREAD_MS = 250;

export const callSpreadOf = ({ parallelWithinMs = PARALLEL_WITHIN_MS }: OutsideOptions): number =>
  Math.max(STEP_SPREAD_MS, 1.25 * parallelWithinMs);

export const OUTSIDE_RULES: Record<keyof OutsideOptions, Rule> = {
  proxy: ["true or false", (value) => typeof value === "boolean"],
  parallelWithinMs: ["a number from 0 to 1000", (value) => typeof value === "number" && value >= 0 && value <= 1000],
};

export const TEXTS_BY_NAME: Rule = [
  "an object whose values are text",
  (value) => isObject(value) && Object.values(value).every((text) => text === undefined || typeof text === "string"),
];

export function checkedUrl(url: unknown, place: string): URL {
  const parsed = URL.canParse(String(url)) ? new URL(String(url)) : undefined;
  if (parsed && /^https?:$/.test(parsed.protocol) && !parsed.username && !parsed.password) return parsed;
  throw new SetupError({
    place,
    message: parsed?.host
      ? "The address is not http or https, or holds a password."
      : `The address is ${preview(url)}.`,
    remedy: "Write it like http://localhost:8000/agent, and put credentials in headers.",
  });
}
