import { placedAt } from "../core/errors.js";
import type { GradeDetails, Grader, GraderInput } from "../core/grade.js";
import { isText, preview } from "../core/json.js";
import type { Untyped } from "../core/transcript.js";
import { checkMark } from "../graders/combine.js";
import { HEARING } from "../graders/hearing.js";
import { reaches } from "../graders/result.js";
import { type PerTask, replyWas, textGrader } from "../graders/text/per-task.js";
import type { Embedder } from "../models/embed.js";
import type { EmbeddingChoice } from "../models/options.js";

export interface SimilarToOptions {
  model: EmbeddingChoice;
  /** The cosine similarity that passes. It has no default, since each model has a scale of its own. */
  passMark: number;
}

/** The hearing of a grader that may spend nothing. `forgo` gives the grade that stands for a model's. */
export interface UnpaidHearing {
  forgo(): Promise<GradeDetails>;
}

/** The reply's embedding is close to the reference's. */
export function similarTo<State = Untyped, Tools = Untyped>(
  reference: PerTask<string>,
  options: SimilarToOptions,
): Grader<State, Tools> {
  let loading: Promise<Embedder> | undefined;
  const load = (): Promise<Embedder> => {
    loading ??= import("../models/embed.js").then(({ chooseEmbedder }) => chooseEmbedder(options.model));
    return loading;
  };
  const grader = textGrader({
    name: "similarTo",
    given: reference,
    wanted: ["a text that is not blank", isText],
    options: [options, ["model", "passMark"], () => checkMark(options.passMark, ["passMark"])],
    async grade(expected, input) {
      const { reply, [HEARING]: hearing } = input as GraderInput & { [HEARING]?: Partial<UnpaidHearing> };
      if (!isText(reply)) return { pass: false, reason: replyWas("") };
      if (hearing?.forgo) return hearing.forgo();
      const score = Math.min(1, Math.max(0, await (await load()).similarity(expected, reply)));
      const reason = `Its similarity to ${preview(expected)} is ${score.toFixed(3)}, and ${options.passMark} passes. ${replyWas(reply)}`;
      return { pass: reaches(score, options.passMark), score, reason };
    },
  });
  // The name alone, since the rest of a model may hold its key.
  const model: Untyped = options?.model;
  grader.settings = {
    similarTo: reference,
    model: model?.modelId ?? model?.name ?? model,
    passMark: options?.passMark,
  };
  grader.ready = () =>
    load().catch((error) => {
      throw placedAt(error, { place: "similarTo's model" });
    });
  return grader;
}
