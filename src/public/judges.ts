import type { Trial } from "../core/trial.js";
import type { CompareTrialsOptions, TrialComparison } from "../judges/options.js";

export type { DimensionGrade, Judged, JudgeInfo } from "../core/judge.js";
export {
  claimsBackedByActions,
  conversationQuality,
  goalAccuracy,
  groundedness,
  intentResolution,
  judge,
  pairwise,
  refusalAndEscalation,
  safety,
  taskAdherence,
  toolCallAccuracy,
  toolSelection,
  trajectoryQuality,
} from "../judges/judge.js";
export type {
  CompareTrialsOptions,
  GroundednessOptions,
  JudgeOptions,
  JudgeSettings,
  PairwiseOptions,
  RubricPoint,
  TrialComparison,
} from "../judges/options.js";

/** Asks a model, in both orders, which of two trials is better. Rejects with an InfraError if it gets no answer. */
export async function compareTrials(
  first: Pick<Trial, "transcript" | "reply">,
  second: Pick<Trial, "transcript" | "reply">,
  options: CompareTrialsOptions,
): Promise<TrialComparison> {
  return (await import("../suites/compare-trials.js")).compareTrials(first, second, options);
}
