// What drafts of rubrics and of tasks share: a description of the agent, and one question to a model.
import * as z from "zod";
import { isSetupError, messageOf, SetupError } from "../core/errors.js";
import { type JsonObject, preview } from "../core/json.js";
import { addSpent } from "../core/side-spend.js";
import type { Spent } from "../core/usage.js";
import type { Toolbox } from "../environments/tool.js";
import { objectsIn } from "../judges/read-reply.js";
import { generateAsAble } from "../judges/request.js";
import { NOTHING_SPENT } from "../judges/tally.js";
import { spentOn } from "../judges/vote.js";
import { chooseModel, type Model } from "../models/model.js";
import { redacted } from "../privacy/secrets.js";
import type { PreparedSuite } from "../suites/prepared.js";

export interface DraftOptions {
  /** Default: the suite's `judgeModel`. */
  model?: string;
  /** Default: the agent's own, where its adapter can see them. */
  instructions?: string;
}

export interface Drafted<T> extends Spent {
  draft: T;
  model: string;
}

const MAX_READINGS = 3;
const TIMEOUT_MS = 300_000;

export function draftingModel({ options, outline }: PreparedSuite, { model }: DraftOptions): Model {
  const choice = model ?? options.judgeModel;
  if (choice === undefined) {
    const remedy = "Add --model openai/NAME, or give the suite a `judgeModel`.";
    throw new SetupError({ file: outline.info.file, message: "No model is named to write the draft.", remedy });
  }
  const chosen = chooseModel(choice);
  chosen.validate();
  return chosen;
}

/** The agent's instructions and tools, without secrets. */
export function describeAgent(
  suite: PreparedSuite,
  options: DraftOptions,
  tools: Toolbox = new Map([...suite.tasks.values()].flatMap((task) => [...task.tools])),
): { instructions: string; tools: object[] } {
  const settings = Object(suite.agentNamed(undefined).settings);
  const instructions: unknown = options.instructions ?? settings.system ?? settings.agent?.prompt;
  if (typeof instructions !== "string" || instructions.trim() === "") {
    const message = "The agent's instructions are not known.";
    throw new SetupError({ file: suite.outline.info.file, message, remedy: "Name their file with --instructions." });
  }
  const described = Array.from(tools, ([name, { description, inputSchema }]) => ({ name, description, inputSchema }));
  return redacted({ instructions, tools: described });
}

/** Asks until the reply fits the schema, a few times at most. */
export async function askForDraft<T>(
  model: Model,
  { prices }: PreparedSuite,
  { system, material, schema }: { system: string; material: object; schema: z.ZodType<T> },
): Promise<Drafted<T>> {
  const request = { question: { system, schema: z.toJSONSchema(schema) as JsonObject }, sampling: {} };
  const conditions = { signal: new AbortController().signal, timeoutMs: TIMEOUT_MS, prices };
  let spent: Spent = NOTHING_SPENT;
  let correction = "";
  for (let readings = 1; ; readings++) {
    const reply = await generateAsAble(model, request, JSON.stringify(material) + correction, conditions, []).catch(
      (error) => {
        throw isSetupError(error) ? error : noDraft(model, messageOf(error));
      },
    );
    spent = addSpent(spent, await spentOn(reply, model, conditions));
    const read = schema.safeParse(objectsIn(reply.text).at(-1)?.value);
    if (read.success)
      return redacted({ draft: read.data, model: model.name, usage: spent.usage, costUsd: spent.costUsd });
    if (readings === MAX_READINGS) {
      throw noDraft(model, `its last of ${readings} replies was ${preview(reply.text, 300)}`);
    }
    correction = `\n\nAn earlier reply could not be used:\n${z.prettifyError(read.error)}`;
  }
}

function noDraft({ name }: Model, why: string): SetupError {
  return new SetupError({
    message: `${name} gave no usable draft: ${why}`,
    remedy: "Try again, or name another model with --model.",
  });
}
