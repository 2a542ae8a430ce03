import { sumOf } from "../stats/sums.js";
import { failuresToExplain } from "./causes.js";
import type { CauseKind } from "./divergence.js";
import { taskTitle } from "./facts.js";
import { count, plural } from "./numbers.js";
import type { Report } from "./report.js";
import { cut, firstOf } from "./text.js";
import { findingsAndAlerts } from "./troubled-tasks.js";

/** A report's causes in words. All but titles and labels may hold anyone's text. */
export interface Why {
  title: string;
  /** Which trials were grouped, and by what. */
  scope: string;
  groups: { label: string; trials: string; subjects: string[]; example: string }[];
}

const LABELS: Record<CauseKind, string> = {
  "wrong-tool": "Wrong tool",
  "missing-call": "Missing call",
  "wrong-argument": "Wrong argument",
  "misread-result": "Misread result",
  "tool-error": "Tool error",
  limit: "Limit",
  crash: "Crash",
  "failed-check": "Failed check",
};
const MAX_SUBJECTS = 3;

/** Undefined for a single failure, whose own evidence says it all. */
export function whyOf({ run, result, trials, causes }: Report): Why | undefined {
  const grouped = sumOf(causes, (cause) => cause.trials);
  if (grouped < 2) return undefined;
  const compared = sumOf(causes, (cause) => cause.compared);
  const all = failuresToExplain(run, result, trials).length;
  const which = `${grouped < all ? `a sample of ${count(grouped)} of ` : ""}${plural(all, "failure")}`;
  const method = compared === 0 ? "by their grades" : "by first difference from a passing trial";
  const exceptions = compared > 0 && compared < grouped ? ` (${count(grouped - compared)} by their grades)` : "";
  const blocks = findingsAndAlerts(result).some(({ verdict }) => verdict === "block");
  return {
    title: run.baseline && blocks ? "Why it regressed" : "Why trials failed",
    scope: `${which}${run.baseline ? " in tasks that got worse" : ""}, ${method}${exceptions}`,
    groups: causes.map(({ kind, trials, subjects, example }) => ({
      label: LABELS[kind],
      trials: count(trials),
      subjects: firstOf(
        subjects,
        MAX_SUBJECTS,
        (each) => `${cut(each.name, 80)}${subjects.length > 1 ? ` ×${each.trials}` : ""}`,
      ),
      example: `${cut(taskTitle(example.task), 60)}, trial ${example.index}: ${example.message}`,
    })),
  };
}
