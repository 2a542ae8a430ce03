import { splitTrial, type Trial, type TrialSummary } from "../core/trial.js";
import { redactedJson } from "../privacy/secrets.js";

/** A trial as it is stored. Workers encode their own trials, so the parent never has to parse a transcript. */
export interface EncodedTrial {
  summary: string;
  detail: string;
}

/** The only way into the store, and so the place where secrets are taken out. */
export function encodeTrial(trial: Trial): EncodedTrial {
  const { summary, detail } = splitTrial(trial);
  return { summary: redactedJson(summary, ["task", "grader"]), detail: redactedJson(detail) };
}

export function decodeSummary({ summary }: Pick<EncodedTrial, "summary">): TrialSummary {
  return JSON.parse(summary);
}

export function decodeTrial({ summary, detail }: EncodedTrial): Trial {
  return { ...JSON.parse(summary), ...JSON.parse(detail) };
}
