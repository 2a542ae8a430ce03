import type { Dimension, Material } from "../core/judge.js";
import type { Model } from "../models/model.js";
import type { Sampling } from "../models/options.js";
import type { GroundednessOptions, JudgeSettings, PairwiseOptions, RubricPoint } from "./options.js";
import { comparisonQuestion, type Question, rubricQuestion } from "./prompts.js";
import { type BuiltInRubric, DEFAULT_CRITERION, pairwisePoint, RUBRICS, SOURCES } from "./rubrics.js";

/** The options of any kind of judge, once they have been checked. */
export type CheckedOptions = GroundednessOptions &
  Partial<RubricPoint> &
  Pick<PairwiseOptions, "criterion"> & { dimensions?: Record<string, RubricPoint & { weight?: number }> };

/** All that decides what a judge says of a trial. */
export interface Instrument {
  kind: string;
  question: Question;
  /** The only dimension of a judge that names none has the name "", which stands for the grader's. */
  dimensions: Dimension[];
  models: Model[];
  repeats: number;
  sampling: Sampling;
  passMark: number;
  needs: Material[];
  uses: Material[];
  needsReply: boolean;
  given: Pick<JudgeSettings, "policy" | "reference" | "tools">;
}

export function instrumentOf(kind: string, options: CheckedOptions, models: Model[]): Instrument {
  const { policy, reference, tools, sees = [], repeats = 1, passMark = 1, criterion = DEFAULT_CRITERION } = options;
  const { temperature, topP, maxOutputTokens, providerOptions } = options;
  const { needs = [], uses = [], needsReply = false, ...point } = rubricOf(kind, options, criterion);
  const dimensions = Object.entries(options.dimensions ?? { "": point }).map(([name, each]): Dimension => {
    const { pass, fail, partial, weight = 1 } = each as RubricPoint & { weight?: number };
    return { name, pass, fail, ...(partial !== undefined && { partial }), weight };
  });
  const given = { policy, reference, tools };
  const givenNames = (["policy", "reference", "tools"] as const).filter((name) => given[name] !== undefined);
  const needed = [...new Set([...needs, ...sees, ...givenNames])].sort();
  return {
    kind,
    question: kind === "pairwise" ? comparisonQuestion(criterion) : rubricQuestion(dimensions),
    dimensions,
    models,
    repeats,
    sampling: { temperature, topP, maxOutputTokens, providerOptions },
    passMark,
    needs: needed,
    uses: uses.filter((name) => !needed.includes(name)),
    needsReply,
    given,
  };
}

function rubricOf(kind: string, options: CheckedOptions, criterion: string): BuiltInRubric {
  if (kind === "pairwise") return { ...pairwisePoint(criterion), needsReply: true };
  const rubric = RUBRICS[kind] ?? { pass: options.pass ?? "", fail: options.fail ?? "", partial: options.partial };
  if (kind !== "groundedness") return rubric;
  const { against = "both" } = options;
  return {
    ...rubric,
    pass: `${SOURCES[against]} ${rubric.pass}`,
    needs: against === "context" ? ["context"] : [],
    uses: against === "both" ? ["context"] : [],
  };
}
