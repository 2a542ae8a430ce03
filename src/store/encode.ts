import type { Grade } from "../core/grade.js";
import type { Judged } from "../core/judge.js";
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
  // What judges were shown can be as long as a transcript, and all of a run's summaries are held in memory.
  const shown = summary.grades.some(({ judged }) => judged?.shown)
    ? summary.grades.map(({ judged }) => judged?.shown)
    : undefined;
  if (shown) summary.grades = summary.grades.map((grade) => withShown(grade, undefined));
  return { summary: redactedJson(summary, ["task", "grader"]), detail: redactedJson({ ...detail, shown }) };
}

export function decodeSummary({ summary }: Pick<EncodedTrial, "summary">): TrialSummary {
  return JSON.parse(summary);
}

export function decodeTrial({ summary, detail }: EncodedTrial): Trial {
  const { shown, ...rest } = JSON.parse(detail);
  const trial: Trial = { ...JSON.parse(summary), ...rest };
  if (shown) trial.grades = trial.grades.map((grade, at) => (shown[at] ? withShown(grade, shown[at]) : grade));
  return trial;
}

function withShown(grade: Grade, shown: Judged["shown"]): Grade {
  return grade.judged ? { ...grade, judged: { ...grade.judged, shown } } : grade;
}
