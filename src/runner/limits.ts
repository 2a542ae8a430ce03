import { messageOf } from "../core/errors.js";
import type { Grade } from "../core/grade.js";
import type { Interruption, Limits } from "../core/trial.js";
import { causesOf } from "../models/outage.js";
import type { Spend } from "./watcher.js";

const UNITS = {
  toolCalls: "tool calls",
  steps: "steps",
  tokens: "tokens",
  costUsd: "US dollars",
  turns: "turns",
} as const;

export function timedOut(seconds: number): Interruption {
  return { kind: "limit", message: `Timed out: the agent passed its limit of ${seconds} s (limits.seconds).` };
}

/** The interruption for a trial that has used this much, if that is too much. */
export function overLimit(limits: Limits, name: keyof Limits, used: number): Interruption | undefined {
  const limit = limits[name];
  if (limit === undefined || used <= limit) return undefined;
  if (name === "seconds") return timedOut(limit);
  const shown = Number(used.toPrecision(6));
  return {
    kind: "limit",
    message: `The agent passed its limit of ${limit} ${UNITS[name]} with ${shown} (limits.${name}).`,
  };
}

/** Trialgate's own, LangGraph's, those of LangChain's middleware, and the Agents SDK's. */
const OWN_LIMITS = new Set<unknown>([
  "StepLimitError",
  "GraphRecursionError",
  "ModelCallLimitMiddlewareError",
  "ToolCallLimitExceededError",
  "MaxTurnsExceededError",
]);

/** The interruption for an agent that threw because it reached a limit of its own. */
export function ownLimit(error: unknown): Interruption | undefined {
  const reached = causesOf(error).find((link) => OWN_LIMITS.has((link as Error).name));
  return reached && { kind: "limit", message: `The agent reached its own limit: ${messageOf(reached).split("\n")[0]}` };
}

/** A limit on something that was not reported has not been kept; it is unknown. */
export function uncheckedLimit(limits: Limits, { usage, costUsd, model }: Spend): Grade | undefined {
  const unknown = (reason: string): Grade => ({ grader: "(limits)", status: "unknown", score: null, reason });
  if (limits.tokens !== undefined && usage === null) {
    return unknown("limits.tokens cannot be checked, because the agent reported no usage. Return { reply, usage }.");
  }
  if (limits.costUsd === undefined || costUsd !== null) return undefined;
  return unknown(
    usage && model
      ? `limits.costUsd cannot be checked, because the price of ${model} is unknown. Add it to the suite's prices.`
      : "limits.costUsd cannot be checked, because the cost is unknown. Return { reply, usage, model }.",
  );
}
