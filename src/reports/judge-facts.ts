import type { CorrectedRate, JudgeFigures, RunResult } from "../core/result.js";
import type { Fact } from "./facts.js";
import { count, percentWithin, plural } from "./numbers.js";
import { cut } from "./text.js";

const MAX_JUDGES = 8;
const MAX_NAME_LENGTH = 60;

/** A row for each judge, with its own pass rate. */
export function judgeFacts({ judges = [], correctedPassRate }: RunResult): Fact[] {
  const facts = judges.slice(0, MAX_JUDGES).map((judge) => ({
    label: "Judge",
    parts: [
      `${cut(judge.name, MAX_NAME_LENGTH)} (${judge.standing}${judge.modelLabelled ? ", model-labelled" : ""})`,
      ...rateParts(judge, !correctedPassRate),
    ],
  }));
  const more = judges.length - MAX_JUDGES;
  return more > 0 ? [...facts, { label: "Judge", parts: [`and ${count(more)} more; --json lists all`] }] : facts;
}

export function correctedParts({ correctedPassRate: rate }: RunResult): string[] {
  if (!rate) return [];
  return [
    `task success ${percentWithin(rate.passRate, rate.interval)}`,
    `for the error of the judge ${cut(rate.judge, MAX_NAME_LENGTH)}, ${basisOf(rate)}`,
  ];
}

function rateParts(judge: JudgeFigures, othersDecide: boolean): string[] {
  const { partial, passRate, passRateInterval, corrected, whyNotCorrected } = judge;
  if (partial) return ["no rate: a gate does not ask it about trials that have already failed"];
  if (passRate === null) return ["gave no verdict"];
  const raw = `passes ${percentWithin(passRate, passRateInterval)}`;
  if (!corrected) return whyNotCorrected ? [raw, `not corrected: ${whyNotCorrected}`] : [raw];
  return [
    raw,
    `corrected ${percentWithin(corrected.passRate, corrected.interval)}, ${basisOf(corrected)}`,
    ...(othersDecide ? ["this judge's rate alone, not task success"] : []),
  ];
}

function basisOf({ labels, labelledBy }: CorrectedRate): string {
  return `from ${plural(labels, "label")}${labelledBy === "model" ? " by a model" : ""}`;
}
