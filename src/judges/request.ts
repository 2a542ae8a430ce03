import { isInfraError, messageOf } from "../core/errors.js";
import type { Price } from "../core/usage.js";
import { type Generation, generate, Rejection } from "../models/generate.js";
import type { Model } from "../models/model.js";
import type { Sampling } from "../models/options.js";
import { isTaped } from "../models/traffic/scope.js";
import type { Question } from "./prompts.js";

export interface Conditions {
  signal: AbortSignal;
  /** For each request. */
  timeoutMs: number;
  prices: Record<string, Price> | undefined;
}

export const TOO_LONG = /context.?(?:length|window|size)|too (?:long|large)|maximum context|HTTP 413/i;

interface Abilities {
  temperature: boolean;
  schema: boolean;
}

/** What each model has turned out to accept. */
const abilities = new WeakMap<Model, Abilities>();

/** Temperature 0 and a schema, less whichever the server refuses. */
export async function generateAsAble(
  model: Model,
  { question, sampling }: { question: Pick<Question, "system" | "schema">; sampling: Sampling },
  prompt: string,
  { signal, timeoutMs }: Conditions,
  retries: string[],
): Promise<Generation> {
  // A recorded trial must make the same requests whichever trials ran before it.
  const able = { temperature: true, schema: true, ...(!isTaped() && abilities.get(model)) };
  for (;;) {
    try {
      const generation = await generate(model, {
        system: question.system,
        messages: [{ role: "user", content: prompt }],
        tools: {},
        sampling: { ...sampling, temperature: sampling.temperature ?? (able.temperature ? 0 : undefined) },
        schema: able.schema ? question.schema : undefined,
        signal,
        timeoutMs,
        onRetry: ({ message }) => retries.push(message),
      });
      abilities.set(model, able);
      return generation;
    } catch (error) {
      const refused = suspectsOf(error).find((part) => able[part]);
      if (!refused || (refused === "temperature" && sampling.temperature !== undefined)) throw error;
      able[refused] = false;
    }
  }
}

/** What to try leaving out after this error, the likeliest first. */
function suspectsOf(error: unknown): (keyof Abilities)[] {
  const said = messageOf(error);
  // Some local servers answer 500 to a field that they do not know.
  if (isInfraError(error)) return /response_format|json_schema/.test(said) ? ["schema"] : [];
  if (!(error instanceof Rejection) || TOO_LONG.test(said)) return [];
  return /temperature/i.test(said) ? ["temperature"] : ["schema", "temperature"];
}
