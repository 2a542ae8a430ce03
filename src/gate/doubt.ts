import type { Grade } from "../core/grade.js";
import type { Run } from "../core/run.js";
import type { TaskInfo } from "../core/suite-info.js";
import type { TrialSummary } from "../core/trial.js";
import { isByNewVersion } from "./judge-changes.js";
import { isJudged } from "./judges.js";
import { changeLimitsOf, covers, floorsOf } from "./measures.js";
import { type TaskTrials, taskTrials } from "./task-trials.js";

/**
 * A trial as the rules see it. What rests on a judge whose word does not count is taken as passed, so that it can
 * cause no block; and a run with any `doubt` is never a pass.
 */
export interface Weighed extends TrialSummary {
  doubt?: { uncalibrated: string[]; hasNewVersion: boolean };
}

export type Weigh = (trial: TrialSummary, task: TaskInfo) => Weighed;

export function weighAll(run: Run, tasks: TaskTrials[]): TaskTrials[] {
  const weigh = weigherOf(run);
  return tasks.map(({ task, results }) =>
    taskTrials(
      task,
      results.map((trial) => weigh(trial, task)),
    ),
  );
}

/** A trial that no judge graded counts as it is. */
export function weigherOf(run: Run): Weigh {
  const { judges = [], policy, baseline, kind, tier } = run;
  const measures = [...floorsOf(policy), ...(baseline ? changeLimitsOf(policy) : [])].map(({ measure }) => measure);
  const gatesAll = baseline !== undefined || tier !== undefined || kind === "gate";
  // A judge that broke may have left no `judged`.
  const standingOf = ({ grader, judged }: Grade): string | undefined =>
    judged?.standing ?? judges.find(({ name }) => name === grader)?.standing;

  return (trial, task) => {
    // A judge inside a function is in no header.
    if (judges.length === 0 && !isJudged(trial)) return trial;
    const grades = trial.grades.filter((grade) => standingOf(grade) !== "advisory");
    // A baseline counts what its judges say, so that calibrating them afterwards is enough.
    if (kind === "baseline") return { ...trial, grades };

    const rules = measures.filter((measure) => covers(measure, task));
    const isGated = gatesAll || task.mustPass || rules.some(({ scale }) => scale === "passes");
    const rests = isGated && trial.restsOnUncalibrated === true;
    const uncalibrated = grades.filter(
      (grade) =>
        standingOf(grade) === "uncalibrated" &&
        (rests || grade.invariant || rules.some(({ grader }) => grader === grade.grader)),
    );
    const renewed = baseline && !run.approved ? grades.filter((grade) => isByNewVersion(baseline, grade)) : [];
    if (!rests && uncalibrated.length + renewed.length === 0) return { ...trial, grades };

    // Must-pass tasks and invariants compare nothing with the baseline, so a trusted judge's new version decides them.
    const unlike = task.mustPass ? [] : renewed.filter(({ invariant }) => !invariant);
    const isExcused = rests || (!trial.interruption && unlike.some(({ score }) => score !== 1));
    const excuse = (grade: Grade): Grade =>
      grade.status === "fail" && (uncalibrated.includes(grade) || unlike.includes(grade))
        ? { ...grade, status: "pass", score: 1 }
        : grade;
    return {
      ...trial,
      status: isExcused && trial.status === "failed" ? "passed" : trial.status,
      grades: grades.map(excuse),
      doubt: { uncalibrated: uncalibrated.map(({ grader }) => grader), hasNewVersion: renewed.length > 0 },
    };
  };
}
