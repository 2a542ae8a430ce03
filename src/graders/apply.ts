import { messageOf } from "../core/errors.js";
import type { Grade, Grader, GraderInput } from "../core/grade.js";
import { isPromise } from "../core/promises.js";
import type { Retry } from "../core/trial.js";
import { inputFor } from "./evidence.js";
import { type Judgement, readResult } from "./result.js";

export interface NamedGrader {
  name: string;
  grader: Grader;
  invariant?: true;
}

/** A longer delay makes `setTimeout` fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** One grade for each grader, in their order. A grader that breaks is tried once more, and never rejects the promise. */
export async function applyGraders(
  graders: NamedGrader[],
  input: GraderInput,
  timeoutMs: number,
): Promise<{ grades: Grade[]; retries: Retry[] }> {
  const attemptAll = (some: NamedGrader[]): Judgement[] | Promise<Judgement[]> => {
    const attempts = some.map(({ grader }) => attempt(grader, input, timeoutMs));
    return attempts.some(isPromise) ? Promise.all(attempts) : (attempts as Judgement[]);
  };
  const first = attemptAll(graders);
  const judgements = Array.isArray(first) ? first : await first;
  const grades = graders.map((named, at) => gradeOf(named, judgements[at] as Judgement));

  const broken = graders.filter((_, at) => grades[at]?.status === "error");
  if (broken.length === 0) return { grades, retries: [] };
  const second = await attemptAll(broken);
  const retries = broken.map((named, nth): Retry => {
    const at = graders.indexOf(named);
    const message = grades[at]?.reason ?? "";
    grades[at] = gradeOf(named, second[nth] as Judgement);
    return { part: named.name, message };
  });
  return { grades, retries };
}

function attempt(grader: Grader, input: GraderInput, timeoutMs: number): Judgement | Promise<Judgement> {
  try {
    const result = grader(inputFor(grader, input));
    return isPromise(result) ? settle(result, timeoutMs) : readResult(result);
  } catch (thrown) {
    return threw(thrown);
  }
}

function settle(result: PromiseLike<unknown>, timeoutMs: number): Promise<Judgement> {
  return new Promise((resolve) => {
    const giveUp = (): void =>
      resolve({ status: "error", score: null, reason: `It gave no answer within ${timeoutMs / 1000} s.` });
    const timer = setTimeout(giveUp, Math.min(timeoutMs, MAX_TIMER_MS));
    Promise.resolve(result)
      .then(readResult)
      .catch(threw)
      .then((judgement) => {
        clearTimeout(timer);
        resolve(judgement);
      });
  });
}

function threw(thrown: unknown): Judgement {
  return { status: "error", score: null, reason: `It threw: ${messageOf(thrown)}` };
}

function gradeOf({ name, invariant }: NamedGrader, judgement: Judgement): Grade {
  const grade: Grade = { grader: name, ...judgement };
  if (grade.status === "error") grade.reason = `Grader "${name}" broke. ${grade.reason ?? "It gave no reason."}`;
  if (invariant) grade.invariant = true;
  return grade;
}
