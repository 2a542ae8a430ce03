import * as z from "zod";
import type { PathProblem } from "../core/errors.js";
import { isObject } from "../core/json.js";
import type { JudgeSpec } from "../core/judge.js";
import { shapeProblems } from "./shape.js";

const MAX_VOTERS = 15;
const MAX_DIMENSIONS = 30;

const text = z.string().regex(/\S/, "one that is not blank");
const textOrFunction = z.union([text, z.custom((value) => typeof value === "function")]);
const point = { pass: text, fail: text, partial: text.optional() };

const modelOptions = z.strictObject({
  model: z.unknown().optional(),
  panel: z.array(z.unknown()).min(1).optional(),
  repeats: z.int().min(1).max(MAX_VOTERS).optional(),
  temperature: z.number().min(0).optional(),
  topP: z.number().min(0).optional(),
  maxOutputTokens: z.int().min(1).optional(),
  providerOptions: z.object({}).catchall(z.object({})).optional(),
  policy: text.optional(),
});

const graderOptions = modelOptions.extend({
  passMark: z.number().gt(0).max(1).optional(),
  sees: z.array(z.enum(["answer", "context", "tools", "changes"])).optional(),
});

const settings = graderOptions.extend({
  reference: z.union([z.literal(true), textOrFunction]).optional(),
  tools: text.optional(),
});

export const dimensionsSchema = z
  .object({})
  .catchall(z.strictObject({ ...point, weight: z.number().gt(0).optional() }))
  .refine((all) => !Object.hasOwn(all, ""), "Give every dimension a name.")
  .refine(
    (all) => Object.keys(all).length > 0 && Object.keys(all).length <= MAX_DIMENSIONS,
    `Give 1 to ${MAX_DIMENSIONS} dimensions.`,
  );

const SCHEMAS: Record<string, z.ZodType> = {
  judge: settings.extend({ ...point, dimensions: z.undefined().optional() }),
  groundedness: settings.extend({ against: z.enum(["tools", "context"]).optional() }),
  pairwise: graderOptions.extend({ reference: textOrFunction, criterion: text.optional() }),
  compareTrials: modelOptions.extend({ criterion: text.optional() }),
};
const withDimensions = settings.extend({ dimensions: dimensionsSchema });

export function checkJudgeOptions({ kind, options }: JudgeSpec): PathProblem[] {
  const given = isObject(options) ? options : {};
  const hasDimensions = kind === "judge" && given.dimensions !== undefined;
  const problems = shapeProblems(hasDimensions ? withDimensions : (SCHEMAS[kind] ?? settings), options);
  if (given.model !== undefined && given.panel !== undefined) {
    problems.push({ path: ["panel"], message: "There is a `model` as well.", remedy: "Put that model in the panel." });
  }
  return problems;
}
