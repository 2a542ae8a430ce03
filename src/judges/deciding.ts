import type { Grade } from "../core/grade.js";
import type { Standing } from "../core/judge.js";
import type { Retry, TrialSummary } from "../core/trial.js";
import type { NamedGrader } from "../graders/apply.js";

export interface Applied {
  grades: Grade[];
  retries: Retry[];
  /** Judges that were not asked. They get no grade, so no figure counts them. */
  skipped?: NamedGrader[];
}

export type Apply = (graders: NamedGrader[]) => Promise<Applied>;
export type Decide = (grades: Grade[]) => Pick<TrialSummary, "status" | "score">;

/** Code first, then judges. With `needed`, the other judges are asked one by one, and only while it can matter. */
export function applyCheapestFirst(
  graders: NamedGrader[],
  apply: Apply,
  decide: Decide,
  needed: string[] | undefined,
): Promise<Applied> {
  return graders.some(({ judge }) => judge) ? applyInStages(graders, apply, decide, needed) : apply(graders);
}

async function applyInStages(
  graders: NamedGrader[],
  apply: Apply,
  decide: Decide,
  needed: string[] | undefined,
): Promise<Applied> {
  const given = new Map<NamedGrader, Grade>();
  const retries: Retry[] = [];
  const grades = (): Grade[] => graders.flatMap((named) => given.get(named) ?? []);
  const unasked = (): NamedGrader[] => graders.filter((named) => !given.has(named));
  const stage = async (some: NamedGrader[]): Promise<void> => {
    const applied = await apply(some);
    for (const [at, named] of some.entries()) given.set(named, applied.grades[at] as Grade);
    retries.push(...applied.retries);
  };

  await stage(graders.filter(({ judge }) => !judge));
  await stage(unasked().filter(({ name, invariant }) => !needed || invariant || needed.includes(name)));
  for (const standings of [["calibrated", "trusted"], ["uncalibrated"]] as Standing[][]) {
    for (const named of unasked().filter(({ judge }) => judge && standings.includes(judge.standing))) {
      const { status, restsOnUncalibrated } = resultOfGrades(grades(), unasked(), decide);
      const canConfirm = restsOnUncalibrated && named.judge?.standing !== "uncalibrated";
      if (status !== "failed" || canConfirm) await stage([named]);
    }
  }
  return { grades: grades(), retries, skipped: unasked() };
}

/** Advisory judges have no part in it, and one that was skipped could have said anything. */
export function resultOfGrades(
  grades: Grade[],
  skipped: NamedGrader[] | undefined,
  decide: Decide,
): Pick<TrialSummary, "status" | "score" | "restsOnUncalibrated"> {
  if (!skipped && !grades.some(({ judged }) => judged)) return decide(grades);
  const counted = [
    ...grades.filter(({ judged }) => judged?.standing !== "advisory"),
    ...(skipped ?? []).filter(({ judge }) => judge?.standing !== "advisory").map(({ name }) => unknown(name)),
  ];
  const result = decide(counted);
  const firm = counted.map((grade) =>
    grade.judged?.standing === "uncalibrated" ? { ...grade, ...unknown(grade.grader) } : grade,
  );
  const rests = result.status !== "errored" && decide(firm).status === "errored";
  return rests ? { ...result, restsOnUncalibrated: true } : result;
}

function unknown(grader: string): Grade {
  return { grader, status: "unknown", score: null };
}
