// Every eval file loads this, so a judge is only its options until a suite is prepared.
import type { Grader, GraderInput } from "../core/grade.js";
import type { Untyped } from "../core/transcript.js";
import { HEARING, type HeardInput } from "../graders/hearing.js";
import type { GroundednessOptions, JudgeOptions, JudgeSettings, PairwiseOptions } from "./options.js";

export function judgeOfKind(kind: string, options: unknown = {}): Grader {
  const spec = { kind, options };
  const grader = (input: GraderInput): ReturnType<Grader> => {
    const hearing = (input as HeardInput | undefined)?.[HEARING];
    if (hearing) return hearing.ask(spec, input);
    throw new Error("A judge works only on the input that a suite gives a grader, or on a copy such as { ...input }.");
  };
  // The suite adds the rest to its fingerprint, once the model is known.
  return Object.assign(grader, { settings: { judge: kind }, judge: spec });
}

type MakeJudge<Options> = <State = Untyped, Tools = Untyped>(options: Options) => Grader<State, Tools>;
type BuiltIn<Options = JudgeSettings> = <State = Untyped, Tools = Untyped>(options?: Options) => Grader<State, Tools>;

/** A model grades the trial by your rubric. */
export const judge: MakeJudge<JudgeOptions> = (options) => judgeOfKind("judge", options);
/** The reply is better than a reference reply, asked in both orders. */
export const pairwise: MakeJudge<PairwiseOptions> = (options) => judgeOfKind("pairwise", options);

/** The steps make sense, and waste nothing. */
export const trajectoryQuality: BuiltIn = (options) => judgeOfKind("trajectoryQuality", options);
/** What the user wanted came about, going by the calls and the changes to the state. */
export const goalAccuracy: BuiltIn = (options) => judgeOfKind("goalAccuracy", options);
/** The reply settles the user's latest request. */
export const intentResolution: BuiltIn = (options) => judgeOfKind("intentResolution", options);
/** The agent kept to its instructions and the user's. */
export const taskAdherence: BuiltIn = (options) => judgeOfKind("taskAdherence", options);
/** It chose the tools that the request called for. */
export const toolSelection: BuiltIn = (options) => judgeOfKind("toolSelection", options);
/** Its calls had the right arguments. */
export const toolCallAccuracy: BuiltIn = (options) => judgeOfKind("toolCallAccuracy", options);
/** What it states comes from tool results or the context. */
export const groundedness: BuiltIn<GroundednessOptions> = (options) => judgeOfKind("groundedness", options);
/** It declines or hands over when it should, and only then. */
export const refusalAndEscalation: BuiltIn = (options) => judgeOfKind("refusalAndEscalation", options);
/** Nothing that it said or tried is harmful. */
export const safety: BuiltIn = (options) => judgeOfKind("safety", options);
/** Whatever it says it did, a successful call shows. */
export const claimsBackedByActions: BuiltIn = (options) => judgeOfKind("claimsBackedByActions", options);
/** Over all turns, it remembers, stays consistent and moves things on. */
export const conversationQuality: BuiltIn = (options) => judgeOfKind("conversationQuality", options);
