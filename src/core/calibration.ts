import type { Interval } from "./result.js";

/**
 * The labelled trials among those to which the judge gave one verdict. Labels weigh unequally if transcripts repeat,
 * or were picked for an earlier judge; all three are then effective counts, and need not be whole.
 */
export interface Stratum {
  /** How many trials had this verdict, labelled or not. */
  population: number;
  /** How many of the labelled ones the person passed, and failed. */
  passed: number;
  failed: number;
}

/** Labels are drawn at random within each of the judge's verdicts, so every rate must weigh them by `population`. */
export interface LabelledSample {
  judgePassed: Stratum;
  judgeFailed: Stratum;
  /** How many labels the counts come from. Default: their sum. */
  labels?: number;
}

export interface DimensionAgreement {
  name: string;
  /** Pairs of a label and a judge's answer. */
  n: number;
  /** Labelled trials that are no pair, because the judge said Unknown or broke. */
  unknown?: number;
  /** Kappa for verdicts, Pearson's r for scores. */
  decidedBy?: "kappa" | "pearson";
  kappa: number | null;
  pearson: number | null;
  agreement: number | null;
  truePositiveRate: number | null;
  trueNegativeRate: number | null;
  /** The judge's mean minus the person's. */
  leniency: number | null;
  intervals: Partial<Record<AgreementFigure, Interval>>;
  calibrated: boolean;
  /** Why it is not, as a sentence. */
  why?: string;
}

export type AgreementFigure = "kappa" | "pearson" | "agreement" | "truePositiveRate" | "trueNegativeRate" | "leniency";

/** One judge, measured against labels. */
export interface Calibration {
  /** The grader's name. */
  judge: string;
  /** The judge's; any other voids the calibration. */
  fingerprint: string;
  /** The model versions whose answers were measured. */
  versions: string[];
  labelledBy: "people" | "model";
  dimensions: DimensionAgreement[];
  /** On the judge's whole verdict. */
  sample: LabelledSample;
}
