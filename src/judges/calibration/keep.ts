import type { Calibration } from "../../core/calibration.js";
import type { JudgeInfo } from "../../core/judge.js";
import { MIN_LABELS } from "./bar.js";

/** A measurement on a few labels never replaces one on enough: the labelled runs may just be on another machine. */
export function isWorthKeeping(measured: Calibration, stored: Calibration[]): boolean {
  const labelsOf = ({ dimensions }: Calibration): number =>
    Math.max(0, ...dimensions.map(({ n, unknown = 0 }) => n + unknown));
  const hasFull = stored.some((each) => each.judge === measured.judge && labelsOf(each) >= MIN_LABELS);
  return labelsOf(measured) >= (hasFull ? MIN_LABELS : 1);
}

/** Puts in the new measurements, and takes out those of their judges' predecessors. */
export function withMeasured(stored: Calibration[], measured: Calibration[], judges: JudgeInfo[]): Calibration[] {
  const stays = ({ judge, fingerprint }: Calibration): boolean => {
    const namesakes = measured.filter((each) => each.judge === judge);
    const isCurrent = judges.some((each) => each.name === judge && each.fingerprint === fingerprint);
    return namesakes.length === 0 || (isCurrent && namesakes.every((each) => each.fingerprint !== fingerprint));
  };
  return [...stored.filter(stays), ...measured];
}
