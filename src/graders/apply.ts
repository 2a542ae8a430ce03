import { messageOf } from "../core/errors.js";
import type { Grade, Grader, GraderInput } from "../core/grade.js";
import type { JudgeInfo } from "../core/judge.js";
import { isPromise } from "../core/promises.js";
import type { Retry } from "../core/trial.js";
import { inputFor } from "./evidence.js";
import { type AskJudge, Hearing } from "./hearing.js";
import { type Judgement, readResult } from "./result.js";

export interface NamedGrader {
  name: string;
  grader: Grader;
  invariant?: true;
  /** If it is a judge, or wraps one. */
  judge?: JudgeInfo;
}

/** A longer delay makes `setTimeout` fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/**
 * One grade for each grader, in their order. A grader that breaks is tried once more, and only a judge that is set up
 * badly rejects the promise.
 */
export async function applyGraders(
  graders: NamedGrader[],
  input: GraderInput,
  timeoutMs: number,
  askJudge: AskJudge,
): Promise<{ grades: Grade[]; retries: Retry[] }> {
  const attemptAll = (some: Hearing[]): Grade[] | Promise<Grade[]> => {
    const attempts = some.map((hearing) => attempt(hearing, input, timeoutMs));
    return attempts.some(isPromise) ? Promise.all(attempts) : (attempts as Grade[]);
  };
  const hearings = graders.map((named) => new Hearing(named, askJudge));
  const first = attemptAll(hearings);
  const grades = Array.isArray(first) ? first : await first;
  const retries: Retry[] = [];

  // A judge has had its retries by the time it gives an error.
  const broken = hearings.filter((hearing, at) => grades[at]?.status === "error" && !hearing.failure);
  if (broken.length > 0) {
    for (const [nth, grade] of (await attemptAll(broken)).entries()) {
      const at = hearings.indexOf(broken[nth] as Hearing);
      retries.push({ part: grade.grader, message: grades[at]?.reason ?? "" });
      grades[at] = grade;
    }
  }
  for (const hearing of hearings) if (hearing.wasUsed) retries.push(...hearing.retries);
  return { grades, retries };
}

function attempt(hearing: Hearing, input: GraderInput, timeoutMs: number): Grade | Promise<Grade> {
  const { named } = hearing;
  const finish = (judgement: Judgement): Grade | Promise<Grade> =>
    hearing.wasUsed ? hearing.close(judgement).then((heard) => gradeOf(named, heard)) : gradeOf(named, judgement);
  try {
    const result = named.grader(inputFor(named.grader, input, hearing));
    return isPromise(result) ? settle(result, timeoutMs, hearing).then(finish) : finish(readResult(result));
  } catch (thrown) {
    return finish(threw(thrown));
  }
}

function settle(result: PromiseLike<unknown>, timeoutMs: number, hearing: Hearing): Promise<Judgement> {
  return new Promise((resolve) => {
    const giveUp = (): void => {
      // Each of a judge's requests has a deadline of its own, and its waits have none.
      if (hearing.wasBusyWithin(timeoutMs)) timer.refresh();
      else resolve({ status: "error", score: null, reason: `It gave no answer within ${timeoutMs / 1000} s.` });
    };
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

function gradeOf({ name, invariant, judge }: NamedGrader, judgement: Judgement): Grade {
  const grade: Grade = { grader: name, ...judgement };
  if (grade.status === "error") grade.reason = `Grader "${name}" broke. ${grade.reason ?? "It gave no reason."}`;
  if (invariant && judge?.standing !== "advisory") grade.invariant = true;
  return grade;
}
