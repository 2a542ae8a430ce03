import * as z from "zod";
import type { Baseline } from "../core/baseline.js";
import { SetupError } from "../core/errors.js";
import { formatPath, isObject } from "../core/json.js";
import type { Run } from "../core/run.js";
import type { TrialSummary } from "../core/trial.js";
import { MAX_UNSCORED } from "./hard-rules.js";
import { policySchema } from "./policy-schema.js";
import { plannedPerTask, totalCounts, trialsByTask } from "./task-trials.js";
import { count, named, percent } from "./words.js";

/** Refuses a run with too many trials unscored or missing. */
export function freezeBaseline(run: Run, trials: TrialSummary[]): Baseline {
  const tasks = trialsByTask(run, trials);
  const counts = totalCounts(tasks);
  const scored = counts.passed + counts.failed;
  const planned = Math.max(counts.trials, tasks.length * plannedPerTask(run));
  const remedy = "Fix the cause, then run again with --resume, which repeats only those that are lacking.";
  if (scored === 0 || planned - scored > MAX_UNSCORED * planned) {
    const message = `Only ${scored} of ${count(planned, "trial")} were scored; a baseline needs ${percent(1 - MAX_UNSCORED)}.`;
    throw new SetupError({ file: run.file, message, remedy });
  }
  const unscored = tasks.filter(({ passed, failed }) => passed + failed === 0).map(({ task }) => task.id);
  if (unscored.length > 0) {
    const message = `A baseline needs a scored trial of every task, and there is none of ${named(unscored)}.`;
    throw new SetupError({ file: run.file, message, remedy });
  }
  return baselineOf(run, trials);
}

/** The run's scored trials in the form of a baseline, however few they are. */
export function baselineOf(run: Run, trials: TrialSummary[]): Baseline {
  const tasks = trialsByTask(run, trials).map(({ task: { id, ...task }, passed, failed }) => [
    id,
    { passed, trials: passed + failed, ...task },
  ]);
  const { suite, policy, fingerprints } = run;
  return {
    format: "trialgate-baseline",
    version: 1,
    suite,
    runs: [run.id],
    policy,
    fingerprints,
    tasks: Object.fromEntries(tasks),
  };
}

/** JSON with one line a task, so that a change to the file reads well in a review. */
export function formatBaseline({ tasks, ...header }: Baseline): string {
  const line = ([key, value]: [string, unknown]): string => `${JSON.stringify(key)}: ${JSON.stringify(value)}`;
  const head = Object.entries(header)
    .filter(([, value]) => value !== undefined)
    .map((entry) => `  ${line(entry)},\n`);
  const rows = Object.entries(tasks).map((entry) => `    ${line(entry)}`);
  return `{\n${head.join("")}  "tasks": {\n${rows.join(",\n")}\n  }\n}\n`;
}

const hashes = z.record(z.string(), z.string());
const baselineSchema = z.object({
  format: z.literal("trialgate-baseline"),
  version: z.literal(1),
  suite: z.string(),
  runs: z.array(z.string()),
  policy: policySchema,
  fingerprints: z.object({ fixture: z.string(), graders: hashes, invariants: hashes }),
  tasks: z.record(
    z.string(),
    z
      .object({
        passed: z.int().min(0),
        trials: z.int().min(0),
        fingerprint: z.string(),
        kind: z.enum(["regression", "capability"]),
        mustPass: z.boolean(),
        tags: z.array(z.string()),
      })
      .refine(({ passed, trials }) => passed <= trials, "More trials passed than were run"),
  ),
});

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
  const { error } = baselineSchema.safeParse(value);
  if (!error) return value as unknown as Baseline;
  throw new SetupError(
    error.issues.map(({ path, message }) => ({
      file,
      place: formatPath(path as (string | number)[]),
      message: `The baseline is damaged. ${message}.`,
      remedy: "Restore the file from version control, or make a new one with `trialgate baseline`.",
    })),
  );
}
