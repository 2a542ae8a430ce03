import { type PathProblem, suggest } from "../core/errors.js";
import type { Grade, Scoring } from "../core/grade.js";
import { own, type Path, preview } from "../core/json.js";
import type { TrialStatus } from "../core/trial.js";
import { isScore, reaches } from "./result.js";

/** A grade of unknown or error leaves the trial unscored, unless the trial fails whatever that grade would have been. */
export function combineGrades(grades: Grade[], scoring?: Scoring): { status: TrialStatus; score?: number } {
  let failed = false;
  let complete = grades.length > 0;
  let totalWeight = 0;
  let openWeight = 0;
  let earned = 0;
  for (const { grader, status, score, invariant } of grades) {
    const weight = invariant ? undefined : weightOf(grader, scoring);
    if (status === "fail" && (!weight || scoring?.required?.includes(grader))) failed = true;
    if (score === null) complete = false;
    if (!weight) continue;
    totalWeight += weight;
    if (score === null) openWeight += weight;
    else earned += weight * score;
  }
  const weighed = scoring !== undefined && totalWeight > 0;
  if (weighed && !reaches((earned + openWeight) / totalWeight, scoring.threshold)) failed = true;
  const status = failed ? "failed" : complete ? "passed" : "errored";
  return weighed && openWeight === 0 ? { status, score: earned / totalWeight } : { status };
}

/** Undefined for a grader that must pass on its own. */
export function weightOf(grader: string, scoring: Scoring | undefined): number | undefined {
  return scoring && (scoring.weights ? own(scoring.weights, grader) : 1);
}

/** `graderNames` are the names of all graders but the invariants, over all tasks. */
export function checkScoring({ threshold, weights, required }: Scoring, graderNames: string[]): PathProblem[] {
  const problems = checkMark(threshold, ["threshold"]);
  const checkName = (name: string, path: Path): void => {
    if (graderNames.includes(name)) return;
    problems.push({ path, message: `No grader is named "${name}".`, remedy: suggest(name, graderNames) });
  };
  if (weights && Object.keys(weights).length === 0) {
    const remedy = "Give some grader a weight, or remove `weights` to weigh all the same.";
    problems.push({ path: ["weights"], message: "No grader has a weight, so the threshold is never used.", remedy });
  }
  for (const [name, weight] of Object.entries(weights ?? {})) {
    checkName(name, ["weights", name]);
    if (Number.isFinite(weight) && weight > 0) continue;
    problems.push({ path: ["weights", name], message: `${weight} is no weight.`, remedy: "Use a number above 0." });
  }
  for (const [at, name] of (required ?? []).entries()) checkName(name, ["required", at]);
  return problems;
}

/** A pass mark of 0 would pass anything. */
export function checkMark(mark: unknown, path: Path): PathProblem[] {
  if (isScore(mark) && mark > 0) return [];
  return [{ path, message: `${preview(mark)} is no pass mark.`, remedy: "Use a number above 0 and at most 1." }];
}
