import { clamp } from "./sums.js";

export interface Pair {
  human: number;
  judge: number;
}

/** Pairs drawn at random from one part of a population. */
export interface PairStratum {
  pairs: Pair[];
  /** How many of the population they stand for. */
  population: number;
  /** The part was defined by the judge's answer, so that no other answer can occur in it. */
  oneAnswer?: boolean;
}

export const FIGURES = ["kappa", "pearson", "agreement", "truePositiveRate", "trueNegativeRate", "leniency"] as const;
/** Null where a figure is not defined. */
export type AgreementFigures = Record<(typeof FIGURES)[number], number | null>;

/** With more different values than this, scores are not classes, and have no kappa. */
const MAX_CLASSES = 12;

export interface ScoreScale {
  /** The values that occur, if they are few. */
  classes: number[];
  /** Subtracted before squaring, so that no digits are lost. */
  centre: number;
  /** All are from 0 to 1, so that 1 is a pass. */
  isUnit: boolean;
}

export function scaleOf(strata: PairStratum[]): ScoreScale {
  const values = new Set<number>();
  for (const { pairs } of strata) for (const { human, judge } of pairs) values.add(human).add(judge);
  const all = [...values];
  // Two classes are possible even if only one was seen.
  const seen = all.every((value) => value === 0 || value === 1) ? [0, 1] : all;
  return {
    classes: seen.length > MAX_CLASSES ? [] : seen.sort((a, b) => a - b),
    centre: all[0] ?? 0,
    isUnit: all.every((value) => value >= 0 && value <= 1),
  };
}

/** Every figure is a function of weighted sums of these terms. */
export type Sums = Float64Array;
const TERMS = 10;

export function noSums({ classes }: ScoreScale): Sums {
  return new Float64Array(TERMS + 2 * classes.length);
}

export function termsOf({ human, judge }: Pair, { classes, centre }: ScoreScale): number[] {
  const [h, j, humanPassed, judgePassed] = [human - centre, judge - centre, +(human === 1), +(judge === 1)];
  const terms = [1, h, j, h * h, j * j, h * j, +(human === judge), humanPassed, judgePassed, humanPassed * judgePassed];
  for (const value of classes) terms.push(+(human === value), +(judge === value));
  return terms;
}

export function addScaled(sums: Sums, terms: ArrayLike<number>, weight: number): void {
  for (let at = 0; at < sums.length; at++) sums[at] = (sums[at] as number) + weight * (terms[at] as number);
}

const NEARLY_NOTHING = 1e-12;

export function figuresOf(sums: Sums, { classes, isUnit }: ScoreScale): AgreementFigures {
  const mean = (at: number): number => (sums[at] as number) / (sums[0] as number);
  const ratio = (part: number, whole: number, lowest = 0): number | null =>
    whole > NEARLY_NOTHING ? clamp(part / whole, lowest, 1) : null;
  const [h, j, same, humanPassed, bothPassed] = [mean(1), mean(2), mean(6), mean(7), mean(9)];
  const [humanVariance, judgeVariance] = [mean(3) - h * h, mean(4) - j * j];
  const bothVary = humanVariance > NEARLY_NOTHING * mean(3) && judgeVariance > NEARLY_NOTHING * mean(4);
  let chance = 0;
  for (let at = TERMS; at < sums.length; at += 2) chance += mean(at) * mean(at + 1);
  const hasPairs = sums[0] !== 0;
  return {
    kappa: classes.length > 0 ? ratio(same - chance, 1 - chance, -1) : null,
    pearson: bothVary ? clamp((mean(5) - h * j) / Math.sqrt(humanVariance * judgeVariance), -1, 1) : null,
    agreement: hasPairs ? clamp(same, 0, 1) : null,
    truePositiveRate: isUnit ? ratio(bothPassed, humanPassed) : null,
    trueNegativeRate: isUnit ? ratio(1 - humanPassed - mean(8) + bothPassed, 1 - humanPassed) : null,
    leniency: hasPairs ? j - h : null,
  };
}

/** The figures of the population: each pair weighs as much as it stands for. */
export function agreementOf(strata: PairStratum[]): AgreementFigures {
  const scale = scaleOf(strata);
  const sums = noSums(scale);
  for (const { pairs, population } of strata) {
    for (const pair of pairs) addScaled(sums, termsOf(pair, scale), population / pairs.length);
  }
  return figuresOf(sums, scale);
}
