import { inspect } from "node:util";
import type { Grade, GradeDetails, GradeStatus } from "../core/grade.js";
import { copyAsJson, isObject, preview } from "../core/json.js";
import { isPromise } from "../core/promises.js";

/** A grade, before it is given its grader's name. */
export type Judgement = Omit<Grade, "grader" | "invariant">;

const STATUSES: readonly unknown[] = ["pass", "fail", "unknown", "error"] satisfies GradeStatus[];

/** Reads what a grader returned. Whatever is not clearly a verdict is an error. */
export function readResult(result: unknown): Judgement {
  if (typeof result === "boolean") return result ? { status: "pass", score: 1 } : { status: "fail", score: 0 };
  if (isScore(result)) return { status: result === 1 ? "pass" : "fail", score: result };
  const details: GradeDetails = isObject(result) ? result : {};
  const status = statusOf(details);
  if (status === undefined) {
    const shown = inspect(result, { depth: 1, breakLength: Infinity, maxArrayLength: 5, maxStringLength: 80 });
    const remedy = "Return true, false, a score from 0 to 1, or an object such as { pass, reason }.";
    return { status: "error", score: null, reason: `It returned ${shown.slice(0, 200)}, which is no grade. ${remedy}` };
  }
  const scored = status === "pass" || status === "fail";
  const judgement: Judgement = { status, score: scored ? (details.score ?? Number(status === "pass")) : null };
  const { reason, call, differences } = details;
  if (reason != null) judgement.reason = typeof reason === "string" ? reason : inspect(reason);
  if (call !== undefined && Number.isInteger(call) && call >= 0) judgement.call = call;
  if (Array.isArray(differences)) {
    const copies = copyAsJson(differences) as unknown as typeof differences;
    judgement.differences = copies.filter((found) => typeof found?.path === "string");
  }
  return judgement;
}

function statusOf({ status, pass, score }: GradeDetails): GradeStatus | undefined {
  if (score != null && !isScore(score)) return undefined;
  if (pass !== undefined && typeof pass !== "boolean") return undefined;
  if (status !== undefined) {
    const agrees = pass === undefined || pass === (status === "pass");
    return STATUSES.includes(status) && agrees ? status : undefined;
  }
  if (pass === undefined && score == null) return undefined;
  return (pass ?? score === 1) ? "pass" : "fail";
}

export function isScore(value: unknown): value is number {
  return typeof value === "number" && value >= 0 && value <= 1;
}

/** Whether a score reaches a mark, with room for the rounding of sums such as 0.1 + 0.7. */
export function reaches(score: number, mark: number): boolean {
  return score >= mark - 1e-12;
}

/** The answer of a user's predicate. A promise would count as true whatever it came to hold. */
export function truthOf(answer: unknown): boolean {
  const isGrade = isObject(answer) && (typeof answer.pass === "boolean" || typeof answer.score === "number");
  if (isGrade) throw new Error(`A predicate returned ${preview(answer)}. Return true or false.`);
  if (!isPromise(answer)) return Boolean(answer);
  answer.then(undefined, () => {});
  throw new Error("A predicate returned a promise. Make it synchronous, or write an async grader of your own.");
}
