import { type Problem, SetupError, suggest } from "../../core/errors.js";
import { addTo } from "../../core/groups.js";
import { preview } from "../../core/json.js";
import { type Label, type LabelledBy, type LabelRow, labelKey } from "../../core/labels.js";
import { trialId } from "../../core/trial.js";
import { type Question, questionsOn } from "./study.js";
import type { Caseload } from "./subjects.js";

interface Candidate extends Question {
  judge: string;
  run: string;
}

type Fault = Pick<Problem, "message" | "remedy">;

/** The labels that the rows of a table give. One row that fits no question, or several, refuses them all. */
export function matchLabels(rows: LabelRow[], caseloads: Caseload[], file: string, labelledBy: LabelledBy): Label[] {
  const byId = new Map<string, Question>();
  const byTrial = new Map<string, Candidate[]>();
  for (const caseload of caseloads) {
    for (const question of [...caseload.subjects.values()].flatMap((subject) => questionsOn(subject, caseload))) {
      byId.set(labelKey(question.about), question);
      for (const trial of question.subject.trials) {
        addTo(byTrial, trialId(trial), { ...question, judge: caseload.judge.name, run: trial.run });
      }
    }
  }
  const problems: Problem[] = [];
  const labels = new Map<string, Label & { line: number }>();
  for (const row of rows) {
    const { line, score } = row;
    const found = row.id === undefined ? questionOfTrial(row, byTrial) : (byId.get(row.id.toLowerCase()) ?? noId(row));
    const fault = "about" in found ? faultOfScore(score, found, labels.get(labelKey(found.about))) : found;
    if (fault) problems.push({ file, line, ...fault });
    else if ("about" in found) {
      // Either mark of a model's work is believed.
      const by = row.labelledBy === "model" ? "model" : labelledBy;
      labels.set(labelKey(found.about), { ...found.about, score, labelledBy: by, line });
    }
  }
  if (problems.length > 0) throw new SetupError(problems);
  return [...labels.values()].map(({ line, ...label }) => label);
}

function noId({ id }: LabelRow): Fault {
  return {
    message: `No judged transcript in these runs has the id ${preview(id, 40)}, or its dimension has been reworded.`,
    remedy: "Name the runs that the sheet was written from, and leave its ids as they were.",
  };
}

function questionOfTrial(row: LabelRow, byTrial: Map<string, Candidate[]>): Question | Fault {
  const { task = "", index = 0 } = row;
  let candidates = byTrial.get(trialId({ task, index })) ?? [];
  if (candidates.length === 0) {
    const message = `These runs have no judged trial ${index} of the task ${preview(task, 60)}.`;
    return { message, remedy: "Correct the row, or name the run that has it." };
  }
  const names = {
    run: ({ run }: Candidate) => run,
    judge: ({ judge }: Candidate) => judge,
    dimension: ({ dimension }: Candidate) => dimension.name,
  };
  for (const column of ["run", "judge", "dimension"] as const) {
    const given = row[column];
    if (given === undefined) continue;
    const valid = [...new Set(candidates.map(names[column]))];
    const meant = valid.includes(given) ? given : valid.find((name) => name.toLowerCase() === given.toLowerCase());
    if (meant === undefined)
      return { message: `This trial has no ${column} "${given}".`, remedy: suggest(given, valid) };
    candidates = candidates.filter((candidate) => names[column](candidate) === meant);
  }
  if (new Set(candidates.map(({ about }) => labelKey(about))).size === 1) return candidates[0] as Question;
  const open = Object.entries(names).filter(([, nameOf]) => new Set(candidates.map(nameOf)).size > 1);
  const columns = open.map(([column]) => `"${column}"`).join(" and ");
  return { message: "This row could label more than one answer.", remedy: `Say which, under ${columns}.` };
}

function faultOfScore(score: number, { dimension }: Question, earlier?: Label & { line: number }): Fault | undefined {
  const hasPartial = dimension.partial !== undefined;
  if (score !== 0 && score !== 1 && !(hasPartial && score === 0.5)) {
    const remedy = hasPartial ? "Write pass, partial or fail; or 1, 0.5 or 0." : "Write pass or fail; or 1 or 0.";
    return { message: `The dimension "${dimension.name}" has no score ${score}.`, remedy };
  }
  if (earlier === undefined || earlier.score === score) return undefined;
  return { message: `Line ${earlier.line} gives the same transcript another label.`, remedy: "Keep one of them." };
}
