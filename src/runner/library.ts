import * as z from "zod";
import type { Baseline } from "../core/baseline.js";
import { SetupError } from "../core/errors.js";
import type { Progress } from "../core/progress.js";
import type { RunResult } from "../core/result.js";
import type { RunKind } from "../core/run.js";
import type { Trial } from "../core/trial.js";
import { freezeBaseline, parseBaseline } from "../gate/baseline.js";
import { resultOf } from "../gate/result.js";
import { openStore, storeLocation } from "../store/open.js";
import { IN_MEMORY } from "../store/sqlite.js";
import type { Store } from "../store/store.js";
import { readBaseline } from "../suites/baseline-file.js";
import { ProblemList } from "../suites/places.js";
import { prepareSuite } from "../suites/prepare.js";
import { concurrencySchema, trialsSchema } from "../suites/schemas.js";
import { shapeProblems } from "../suites/shape.js";
import type { Suite } from "../suites/suite.js";
import { execute } from "./execute.js";
import { inProcessExecutor } from "./executor.js";
import { agentLane, type Lane } from "./lane.js";
import { checkSelection, newRun, type RunSettings } from "./new-run.js";
import { resumedLane } from "./resume.js";

export interface RunOptions extends Omit<RunSettings, "task" | "tag"> {
  task?: string | string[];
  tag?: string | string[];
  concurrency?: number;
  /** A folder, or `:memory:` to write no file. Default: `TRIALGATE_STORE`, or else `.trialgate`. */
  store?: string;
  /** Goes on with the suite's latest run, or with the run of this id. */
  resume?: boolean | string;
  /** Stops the run. What has ended is stored, and the result is that of an unfinished run. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export interface GateOptions extends RunOptions {
  /** What `baseline()` resolved to, or the path of a baseline file. */
  baseline: Baseline | string;
}

const names = z.union([z.string(), z.array(z.string()).min(1)]).optional();
const optionsSchema = z.strictObject({
  trials: trialsSchema.optional(),
  index: z.int().min(0).optional(),
  seed: z.int().min(0).optional(),
  approve: z.boolean().optional(),
  task: names,
  tag: names,
  concurrency: concurrencySchema.optional(),
  store: z.string().min(1).optional(),
  resume: z.union([z.boolean(), z.string()]).optional(),
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: z.custom((value) => typeof value === "function", "It must be a function.").optional(),
});

/** Where each result's trials are: a folder, or a store in memory that lives as long as the result. */
const homes = new WeakMap<object, Store | string>();

export async function run(suite: Suite, options: RunOptions): Promise<RunResult> {
  return resultFrom(await runInProcess(suite, "run", options));
}

export async function gate(suite: Suite, options: GateOptions): Promise<RunResult> {
  const { baseline: given, ...rest } = options ?? {};
  if (given === undefined) {
    throw new SetupError({ message: "gate() needs a baseline.", remedy: "Pass { baseline: await baseline(suite) }." });
  }
  const frozen = typeof given === "string" ? await readBaseline(given) : parseBaseline(given, "the baseline option");
  return resultFrom(await runInProcess(suite, "gate", rest, frozen));
}

export async function baseline(suite: Suite, options: RunOptions): Promise<Baseline> {
  const { lane } = await runInProcess(suite, "baseline", options);
  return freezeBaseline(lane.run, [...lane.trials.values()]);
}

export async function trialsOf(result: Pick<RunResult, "id">, options: Pick<RunOptions, "store">): Promise<Trial[]> {
  const home = homes.get(result) ?? storeLocation(options.store);
  const store = typeof home === "string" ? await openStore(home, { create: false }) : home;
  try {
    if (!(await store.findRun(result.id))) {
      throw new SetupError({ message: `The store has no run ${result.id}.`, remedy: "Pass the store that holds it." });
    }
    const trials: Trial[] = [];
    for await (const trial of store.trials(result.id)) trials.push(trial);
    return trials;
  } finally {
    if (store !== home) await store.close();
  }
}

interface Ended {
  lane: Lane;
  home: Store | string;
}

function resultFrom({ lane, home }: Ended): RunResult {
  const result = resultOf(lane.run, [...lane.trials.values()]);
  homes.set(result, home);
  return result;
}

async function runInProcess(suite: Suite, kind: RunKind, options: RunOptions, frozen?: Baseline): Promise<Ended> {
  const list = new ProblemList();
  list.add({ file: undefined, label: `the options of ${kind}()` }, shapeProblems(optionsSchema, options));
  list.throwIfAny();
  const { task, tag, resume, signal, onProgress } = options;
  const settings = {
    ...options,
    task: task === undefined ? task : [task].flat(),
    tag: tag === undefined ? tag : [tag].flat(),
  };
  const location = storeLocation(options.store);

  const executor = inProcessExecutor(await prepareSuite(suite), options.concurrency);
  let store: Store | undefined;
  try {
    checkSelection([executor.outline.info], settings);
    const fresh = newRun(executor.outline, kind, settings, frozen);
    await executor.checkAgent();
    store = await openStore(location);
    const resumed = resume
      ? await resumedLane(store, fresh, settings, resume === true ? undefined : resume)
      : undefined;
    const lane = resumed ?? agentLane(fresh);
    await store.saveRun(lane.run);
    await execute([lane], { executor, store, signal, onProgress });
    return { lane, home: location === IN_MEMORY ? store : location };
  } finally {
    await executor.close();
    if (location !== IN_MEMORY) await store?.close();
  }
}
