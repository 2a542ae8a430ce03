import { Document } from "yaml";
import * as z from "zod";
import { isObject, type JsonObject } from "../core/json.js";
import type { Dimension } from "../core/judge.js";
import { readTextFile } from "../formats/text.js";
import { parseYamlAsText } from "../formats/yaml-text.js";
import { dimensionsSchema } from "./judge-schemas.js";
import { ProblemList } from "./places.js";
import { shapeProblems } from "./shape.js";

const FORMAT = "trialgate-rubric";
const YES = /^(?:true|yes)$/i;

const rubricSchema = z.strictObject({
  format: z.literal(FORMAT).optional(),
  version: z.literal("1").optional(),
  reviewed: z.string(),
  dimensions: dimensionsSchema,
});

const UNREVIEWED = {
  path: ["reviewed"],
  message: "The rubric is a draft, so it grades nothing.",
  remedy: "Read it, correct it, and set `reviewed: true`.",
};

/** The dimensions of a rubric that a person has reviewed. */
export async function readRubric(file: string): Promise<JsonObject> {
  const rubric = parseYamlAsText(await readTextFile(file), file) as JsonObject;
  for (const point of Object.values(Object(rubric?.dimensions))) if (isObject(point)) tidy(point);
  const list = new ProblemList();
  list.add({ file }, shapeProblems(rubricSchema, rubric));
  list.throwIfAny();
  list.add({ file }, YES.test(String(rubric.reviewed)) ? [] : [UNREVIEWED]);
  list.throwIfAny();
  return rubric.dimensions as JsonObject;
}

/** How a text is folded over lines, or its accents are encoded, is no change of the judge. */
function tidy(point: JsonObject): void {
  for (const [key, value] of Object.entries(point)) {
    if (typeof value !== "string") continue;
    const isWeight = key === "weight" && /^\d+(?:[.,]\d\d?)?$/.test(value);
    point[key] = isWeight ? Number(value.replace(",", ".")) : value.normalize().replace(/\s+/g, " ").trim();
  }
}

export function formatDraftRubric(dimensions: Dimension[], model: string): string {
  const points = Object.fromEntries(dimensions.map(({ name, ...point }) => [name, point]));
  const document = new Document({ format: FORMAT, version: 1, reviewed: false, dimensions: points });
  document.commentBefore = [
    ` Drafted by ${model} from the agent's instructions and tools. It grades nothing while \`reviewed\` is false.`,
    " Correct each point, and delete those that code can check or that a transcript cannot show.",
  ].join("\n");
  return document.toString({ lineWidth: 120 });
}
