import type { Grade } from "../core/grade.js";
import type { JudgeInfo } from "../core/judge.js";
import type { Figures, JudgeFigures } from "../core/result.js";
import type { Run } from "../core/run.js";
import type { TrialSummary } from "../core/trial.js";
import { correctedRate } from "../stats/correction.js";
import { meanWithInterval } from "../stats/reliability.js";
import { meanOf, sumOf } from "../stats/sums.js";
import { gradesOf, isGradeOf, judgesIn, partialJudges, versionsIn } from "./judges.js";
import type { FairTrials, TaskTrials } from "./task-trials.js";

/** Adds each judge's own pass rate, raw and corrected, and marks the figures that a gate left partial. */
export function withJudgeFigures(figures: Figures, run: Run, tasks: TaskTrials[], fair: FairTrials): Figures {
  const trials = tasks.flatMap(({ results }) => results);
  const all = judgesIn(run, trials);
  if (all.length === 0) return figures;
  const rated = tasks.map(({ results }, at) => results.filter(({ index }) => index < fair.forRates(at)));
  const partial = partialJudges(run, trials);
  const judges: JudgeFigures[] = [];
  let correctedPassRate: Figures["correctedPassRate"];

  for (const judge of all) {
    const grades = gradesOf(judge, trials);
    if (grades.length === 0) continue;
    const { name } = judge;
    const versions = versionsIn(grades);
    const standing = grades.some(({ judged }) => judged?.standing === "uncalibrated") ? "uncalibrated" : judge.standing;
    const rates = partial.has(name) ? { partial: true as const, ...NO_RATES } : ratesOf(judge, versions, rated);
    const modelLabelled = (standing === "calibrated" && judge.calibration?.labelledBy === "model") || undefined;
    judges.push({ name, standing, modelLabelled, versions, ...rates });
    if (rates.corrected && standing !== "advisory" && trials.every((trial) => isDecidedBy(judge, trial)))
      correctedPassRate = { judge: name, ...rates.corrected };
  }
  const byGrader = Object.entries(figures.byGrader).map(([name, counts]) => [
    name,
    partial.has(name) ? { ...counts, meanScore: null, partial: true } : counts,
  ]);
  return {
    ...figures,
    byGrader: Object.fromEntries(byGrader),
    judges,
    ...(correctedPassRate && { correctedPassRate }),
  };
}

type Rates = Pick<JudgeFigures, "passRate" | "passRateInterval" | "corrected" | "whyNotCorrected">;
const NO_RATES: Rates = { passRate: null, passRateInterval: null, corrected: null };

function ratesOf(judge: JudgeInfo, versions: string[], byTask: TrialSummary[][]): Rates {
  const verdicts = byTask.map((trials) => gradesOf(judge, trials).filter(isVerdict)).filter(({ length }) => length > 0);
  if (verdicts.length === 0) return NO_RATES;
  const raw = meanWithInterval(
    verdicts.map((grades) => ({ tasks: 1, share: meanOf(grades, ({ status }) => Number(status === "pass")) })),
    sumOf(verdicts, ({ length }) => length),
  );
  const rates = { passRate: raw.mean, passRateInterval: raw.interval, corrected: null };
  if (!judge.calibration) return rates;

  const { sample, labelledBy, versions: measured } = judge.calibration;
  if (versions.some((version) => !measured.includes(version)))
    return { ...rates, whyNotCorrected: "another model version answered than was measured" };
  const labels =
    sample.labels ??
    Math.round(sumOf([sample.judgePassed, sample.judgeFailed], ({ passed, failed }) => passed + failed));
  if (labels === 0) return { ...rates, whyNotCorrected: "its labels are no fair sample of this grader's verdicts" };
  const corrected = correctedRate(raw, sample);
  if (!corrected) return { ...rates, whyNotCorrected: "its labels do not show that it tells passes from failures" };
  return { ...rates, corrected: { passRate: corrected.mean, interval: corrected.interval, labels, labelledBy } };
}

function isVerdict({ status }: Grade): boolean {
  return status === "pass" || status === "fail";
}

/** Whether the trial's result is this judge's verdict, and would turn if that did. */
function isDecidedBy(judge: JudgeInfo, { status, grades, interruption }: TrialSummary): boolean {
  const own = grades.find((grade) => isGradeOf(judge, grade));
  if (status === "errored") return !own || !isVerdict(own);
  const others = grades.filter((grade) => grade !== own && grade.judged?.standing !== "advisory");
  return (
    !interruption &&
    own?.status === (status === "passed" ? "pass" : "fail") &&
    others.every((grade) => grade.status === "pass" && !grade.judged)
  );
}
