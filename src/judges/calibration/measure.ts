import type { Calibration, DimensionAgreement, LabelledSample, Stratum } from "../../core/calibration.js";
import type { Dimension, JudgeInfo } from "../../core/judge.js";
import { type Disagreement, type Label, type LabelSet, labelKey, type Measurement } from "../../core/labels.js";
import { reaches } from "../../graders/result.js";
import type { PairStratum } from "../../stats/agreement.js";
import { sumOf } from "../../stats/sums.js";
import { decidingFigureOf, POOR_AGREEMENT } from "./bar.js";
import { doubtsAbout, measureDimension, rounded } from "./dimension.js";
import { flawOf } from "./flaws.js";
import { notesOn } from "./notes.js";
import { labelsByKey, questionsOf, type Study } from "./study.js";
import { type Subject, wordingOf } from "./subjects.js";

type ScoreOf = (subject: Subject, dimension: Dimension) => number | undefined;

const judgesScore: ScoreOf = ({ answers }, { name }) => answers.find((each) => each.name === name)?.score ?? undefined;

/** Only the draw's transcripts count, each for as many as it was picked from. */
export function measure(study: Study, set: LabelSet): Measurement & { calibration: Calibration } {
  const { judge, versions } = study;
  const labels = labelsByKey(set.labels);
  const wordings = new Map(judge.dimensions.map((dimension) => [dimension, wordingOf(dimension)]));
  const labelsScore: ScoreOf = ({ id }, dimension) =>
    labels.get(labelKey({ transcript: id, wording: wordings.get(dimension) as string }))?.score;
  const counted: Label[] = questionsOf(study).flatMap(({ about }) => labels.get(labelKey(about)) ?? []);
  const dimensions = judge.dimensions.map((dimension) => agreementOn(dimension, study, labelsScore));
  return {
    name: judge.name,
    calibrated: dimensions.every(({ calibrated }) => calibrated),
    dimensions,
    disagreements: judge.dimensions.flatMap((dimension) => disagreementsOn(dimension, study, labelsScore)),
    notes: [...notesOn(study, set, counted), ...doubtsAbout(dimensions)],
    calibration: {
      judge: judge.name,
      fingerprint: judge.fingerprint,
      versions,
      labelledBy: counted.some(({ labelledBy }) => labelledBy === "model") ? "model" : "people",
      dimensions,
      sample: sampleOf(study, labelsScore),
    },
  };
}

/** The strata of the draw, each with its labelled subjects and what one of them stands for. */
function labelledStrata({ draw, subjects }: Study, isLabelled: (subject: Subject) => boolean) {
  return draw.strata.map((stratum) => {
    const labelled = stratum.transcripts.flatMap((id) => subjects.get(id) ?? []).filter(isLabelled);
    return { ...stratum, labelled, weight: stratum.population / Math.max(1, labelled.length) };
  });
}

function agreementOn(dimension: Dimension, study: Study, labelsScore: ScoreOf): DimensionAgreement {
  const { judge, draw } = study;
  const isLabelled = (subject: Subject): boolean => labelsScore(subject, dimension) !== undefined;
  const parts = labelledStrata(study, isLabelled);
  const strata = parts.map(({ verdict, labelled, weight }): PairStratum => {
    const pairs = labelled.flatMap((subject) => {
      const answer = judgesScore(subject, dimension);
      return answer === undefined ? [] : { human: labelsScore(subject, dimension) as number, judge: answer };
    });
    const followsVerdict =
      draw.fingerprint === judge.fingerprint && (verdict === "pass" || judge.dimensions.length < 2);
    const oneAnswer = followsVerdict && pairs.every((pair) => pair.judge === pairs[0]?.judge);
    return { pairs, population: weight * pairs.length, oneAnswer };
  });
  const about = {
    name: dimension.name,
    decidedBy: decidingFigureOf(dimension),
    unknown: sumOf(parts, ({ labelled }) => labelled.length) - sumOf(strata, ({ pairs }) => pairs.length),
    flaw: flawOf(study, isLabelled),
    ruleOut: POOR_AGREEMENT,
  };
  return measureDimension(about, strata);
}

/** Also among labels that do not count, since they are as worth reading. */
function disagreementsOn(dimension: Dimension, { subjects }: Study, labelsScore: ScoreOf): Disagreement[] {
  return [...subjects.values()].flatMap((subject) => {
    const [human, judge] = [labelsScore(subject, dimension), judgesScore(subject, dimension)];
    if (human === undefined || judge === undefined || human === judge) return [];
    const reason = subject.answers.find(({ name }) => name === dimension.name)?.reason;
    return { dimension: dimension.name, human, judge, reason, trial: subject.trials[0] };
  });
}

/**
 * A pass rate counts trials, so here a transcript weighs as often as it occurred. Labels that weigh differently, for
 * that reason or after a change of judge, are given as the smaller, equally weighted sample that is as precise (Kish's
 * effective size).
 */
function sampleOf(study: Study, labelsScore: ScoreOf): LabelledSample {
  const { judge } = study;
  // A wrapper such as `not` makes the grade by a rule that cannot be applied to labels, and leaves no sample.
  const isOwnVerdict = [...study.subjects.values()].every(
    (subject) => (verdictOn(subject, judge, judgesScore) ?? subject.verdict) === subject.verdict,
  );
  const isLabelled = (subject: Subject): boolean => verdictOn(subject, judge, labelsScore) !== undefined;
  const fair = isOwnVerdict && flawOf(study, isLabelled) === undefined ? labelledStrata(study, isLabelled) : [];
  const weighed = fair.flatMap(({ labelled, population, repeats }) => {
    const trialsOf = ({ id }: Subject): number => repeats?.picked[id] ?? 1;
    const perTrial = (repeats?.trials ?? population) / sumOf(labelled, trialsOf);
    return labelled.map((subject) => ({
      weight: perTrial * trialsOf(subject),
      verdict: subject.verdict,
      passed: verdictOn(subject, judge, labelsScore) === "pass",
    }));
  });
  const stratum = (verdict: string): Stratum => {
    const members = weighed.filter((each) => each.verdict === verdict);
    const population = sumOf(members, ({ weight }) => weight);
    const perWeight = population / sumOf(members, ({ weight }) => weight ** 2) || 0;
    const countOf = (passed: boolean): number =>
      rounded(perWeight * sumOf(members, (each) => (each.passed === passed ? each.weight : 0)), 2);
    return { population: rounded(population, 2), passed: countOf(true), failed: countOf(false) };
  };
  const labels = weighed.filter(({ verdict }) => verdict !== "unknown").length;
  return { judgePassed: stratum("pass"), judgeFailed: stratum("fail"), labels };
}

/** The verdict on the whole, by the judge's rule. Undefined if a dimension has no score. */
function verdictOn(subject: Subject, { dimensions, passMark = 1 }: JudgeInfo, scoreOf: ScoreOf): string | undefined {
  const earned = sumOf(dimensions, (each) => each.weight * (scoreOf(subject, each) ?? Number.NaN));
  if (Number.isNaN(earned)) return undefined;
  return reaches(earned / sumOf(dimensions, ({ weight }) => weight), passMark) ? "pass" : "fail";
}
