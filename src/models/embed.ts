import { cosineSimilarity, type EmbeddingModel, embedMany } from "ai";
import { SetupError } from "../core/errors.js";
import { redactText } from "../privacy/secrets.js";
import { chooseModel } from "./model.js";
import type { EmbeddingChoice, ModelChoice } from "./options.js";

export interface Embedder {
  /** The cosine of the two texts' embeddings. */
  similarity(first: string, second: string): Promise<number>;
}

/** Throws a SetupError if the model cannot embed, or has no key. */
export async function chooseEmbedder(choice: EmbeddingChoice): Promise<Embedder> {
  const model =
    typeof Object(choice).doEmbed === "function" ? (choice as EmbeddingModel) : await named(choice as ModelChoice);
  return {
    async similarity(...texts) {
      const values = texts.map((text) => redactText(text));
      const { embeddings } = await embedMany({ model, values, telemetry: { isEnabled: false } });
      const [first = [], second = []] = embeddings;
      // The library's cosine of an empty or zero vector is 0, which would count against the agent.
      if (!first.some(Boolean) || !second.some(Boolean)) throw new Error("The model gave an empty embedding.");
      return cosineSimilarity(first, second);
    },
  };
}

async function named(choice: ModelChoice): Promise<EmbeddingModel> {
  const model = chooseModel(choice);
  model.validate();
  if (model.loadEmbedder) return model.loadEmbedder();
  const remedy = 'Use "openai/NAME", { name, baseUrl } or an embedding model of the AI SDK.';
  throw new SetupError({ message: `${model.name} gives no embeddings.`, remedy });
}
