import * as z from "zod";
import type { Baseline } from "../core/baseline.js";
import { SetupError } from "../core/errors.js";
import { formatPath, isObject } from "../core/json.js";
import { baselineHeadSchema, fingerprintsSchema, taskLabelsSchema } from "../core/stored-shapes.js";
import { policySchema } from "./policy-schema.js";

const amount = z.number().min(0);
const trialCount = z.int().min(0).max(1e6);

const headerSchema = baselineHeadSchema.extend({
  unscored: z.int().min(0).optional(),
  mustPassTrials: trialCount.optional(),
  latencyMs: amount.optional(),
  sinceReference: z.record(z.string(), amount).optional(),
  policy: policySchema,
  fingerprints: fingerprintsSchema,
  tasks: z.record(z.string(), z.unknown()),
});

const taskSchema = taskLabelsSchema
  .extend({
    passed: trialCount,
    trials: trialCount.min(1),
    measures: z.record(z.string(), z.tuple([trialCount.min(1), amount, amount])).optional(),
    broke: z.record(z.string(), trialCount).optional(),
    failing: trialCount.optional(),
    reference: z.tuple([trialCount, trialCount.min(1)]).optional(),
  })
  .refine(
    ({ passed, trials, failing = 0, reference = [0, 1] }) => passed + failing <= trials && reference[0] <= reference[1],
    "More trials passed than were run",
  );

/** Checks the parsed JSON of a baseline file. */
export function parseBaseline(value: unknown, file: string): Baseline {
  if (!isObject(value) || value.format !== "trialgate-baseline") {
    throw new SetupError({
      file,
      message: "This is not a Trialgate baseline.",
      remedy: "Make one with `trialgate baseline`.",
    });
  }
  if (typeof value.version === "number" && value.version > 1) {
    const message = `This baseline has version ${value.version}, and this release of Trialgate reads up to version 1.`;
    throw new SetupError({ file, message, remedy: "Update Trialgate." });
  }
  // Task by task, and the value itself is returned, because zod drops a key named `__proto__`.
  const issues = [
    ...(headerSchema.safeParse(value).error?.issues ?? []),
    ...Object.entries(isObject(value.tasks) ? value.tasks : {}).flatMap(([id, task]) =>
      (taskSchema.safeParse(task).error?.issues ?? []).map(({ path, message }) => ({
        path: ["tasks", id, ...path],
        message,
      })),
    ),
  ];
  if (issues.length === 0) return value as unknown as Baseline;
  throw new SetupError(
    issues.map(({ path, message }) => ({
      file,
      place: formatPath(path as (string | number)[]),
      message: `The baseline is damaged. ${message}.`,
      remedy: "Restore the file from version control, or make a new one with `trialgate baseline`.",
    })),
  );
}
