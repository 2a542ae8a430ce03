import * as z from "zod";
import type { Gap } from "../core/check.js";
import { isSetupError } from "../core/errors.js";
import { copyAsJson, type Json } from "../core/json.js";
import { addSpent } from "../core/side-spend.js";
import type { Task } from "../core/task.js";
import type { Spent } from "../core/usage.js";
import { NOTHING_SPENT } from "../judges/tally.js";
import type { Host } from "../runner/host.js";
import type { PreparedEnvironment } from "../suites/prepare-environment.js";
import type { PreparedSuite } from "../suites/prepared.js";
import { taskSchema } from "../suites/schemas.js";
import { askForDraft, type DraftOptions, describeAgent, draftingModel } from "./drafting.js";
import { addDrafts, type Draft, readDrafts, readRejectedDrafts } from "./drafts.js";
import { describeWanted, SYSTEM } from "./generate/prompt.js";
import { masked, offerOf } from "./generate/state-offer.js";
import { checksFor, closes, type Dropped, environmentOf, vet } from "./generate/vet.js";
import { wantedFor } from "./generate/wanted.js";
import { coverageOf } from "./lint/coverage.js";
import { findTwins } from "./lint/twins.js";
import { userTextOf, withoutPrivateData } from "./lint/words.js";

export interface TaskDraftOptions extends DraftOptions {
  /** Default: as many as the gaps need, and at most 20. */
  count?: number;
  /** Whether the model is shown the start state. Default: true. */
  state?: boolean;
}

export interface DraftedTasks extends Spent {
  /** How many tasks the model was asked for. */
  wanted: number;
  /** Those that were added to the file. */
  drafts: Draft[];
  dropped: Dropped[];
  model?: string;
  /** Why the model was not asked for the rest. */
  stopped?: string;
}

const PER_REQUEST = 10;
const ROUNDS = 2;
const EXAMPLES = 4;
const MAX_EXAMPLE = 3000;
const MAX_ASKED = 60;
const MAX_QUESTION = 160;

// Each task is checked apart, so that one bad draft costs no second request for the good ones.
const schema = z.object({ tasks: z.array(z.unknown()).min(1) });

/** Drafts tasks for the suite's gaps, and adds them to its file of drafts after each request. */
export async function draftTasks({ suite }: Host, options: TaskDraftOptions): Promise<DraftedTasks> {
  const place = [suite.baseDir, suite.outline.info.suite] as const;
  const waiting = tasksOf(await readDrafts(...place));
  const own = Array.from(suite.tasks.values(), ({ task }) => task);
  const known = [...own, ...tasksOf(await readRejectedDrafts(...place)), ...waiting];
  // A gap for which drafts are waiting is not paid for again.
  const coverage = await coverageOf(suite, waiting);
  let open = wantedFor(coverage, options.count);
  const result: DraftedTasks = { wanted: open.length, drafts: [], dropped: [], ...NOTHING_SPENT };
  if (open.length === 0) return result;

  const model = draftingModel(suite, options);
  const environment = await environmentOf(suite);
  const intents = Object.keys(coverage.intents).slice(0, MAX_ASKED);
  const brief = { ...briefOf(suite, environment, options), examples: examplesOf(own), intents };
  result.model = model.name;

  for (let round = 1; round <= ROUNDS; round++) {
    const unfilled: Gap[] = [];
    for (let from = 0; from < open.length; from += PER_REQUEST) {
      const gaps = open.slice(from, from + PER_REQUEST);
      const wanted = gaps.map((gap, at) => ({ number: at + 1, task: describeWanted(gap) }));
      const refused = result.dropped.length > 0 ? result.dropped.slice(-PER_REQUEST) : undefined;
      const material = { ...brief, asked: known.slice(-MAX_ASKED).map(shortQuestionOf), refused, wanted };
      const reply = await askForDraft(model, suite, { system: SYSTEM, material, schema }).catch((error) => {
        if (!isSetupError(error) || result.drafts.length === 0) throw error;
        return error;
      });
      if (reply instanceof Error) return { ...result, usage: null, costUsd: null, stopped: reply.message };
      Object.assign(result, addSpent(result, reply));

      const { kept, dropped, left } = await sift(suite, environment, reply.draft.tasks, gaps, known);
      const drafts = kept.map(
        ({ task, gap }): Draft => ({ task, origin: { kind: "generated", model: model.name, gap } }),
      );
      const added = await addDrafts(...place, drafts);
      const repeated = drafts.filter(({ origin }) => !added.some((draft) => draft.origin === origin));
      result.drafts.push(...added);
      result.dropped.push(...dropped, ...repeated.map(({ task }) => twin(task, "an earlier draft")));
      unfilled.push(...left);
    }
    open = unfilled;
  }
  return result;
}

/** Keeps at most one draft for each gap, and adds it to `known`. */
async function sift(
  suite: PreparedSuite,
  environment: PreparedEnvironment,
  written: unknown[],
  gaps: Gap[],
  known: Task[],
): Promise<{ kept: { task: Task; gap?: Gap }[]; dropped: Dropped[]; left: Gap[] }> {
  const left = new Map(gaps.map((gap, at) => [at + 1, gap]));
  const dropped: Dropped[] = [];
  const sound = new Map<Task, unknown>();
  for (const one of written.slice(0, 2 * PER_REQUEST)) {
    const vetted = await vet(suite, environment, one);
    if ("reason" in vetted) dropped.push(vetted);
    else sound.set(vetted.task, Object(one).for);
  }
  for (const _ of written.slice(2 * PER_REQUEST)) dropped.push(unasked());

  const { same, alike } = findTwins([...known, ...sound.keys()].map((task) => ({ task })));
  const ids = new Set(known.map(({ id }) => id));
  const kept: { task: Task; gap?: Gap }[] = [];
  for (const [task, claimed] of sound) {
    const [original] = [...same, ...alike].find((group) => group.findIndex((one) => one.task === task) > 0) ?? [];
    const fitting = [...left].filter(([, gap]) => closes(task, gap)).map(([number]) => number);
    const number = [...fitting, ...left.keys()].find((one) => one === claimed) ?? fitting[0] ?? [...left.keys()][0];
    if (original || number === undefined) {
      dropped.push(original ? twin(task, `"${withoutPrivateData(original.task.id)}"`) : unasked(task.id));
      continue;
    }
    const name = task.id;
    for (let nth = 2; ids.has(task.id); nth++) task.id = `${name}-${nth}`;
    ids.add(task.id);
    known.push(task);
    kept.push({ task, gap: fitting.includes(number) ? left.get(number) : undefined });
    left.delete(number);
  }
  return { kept, dropped, left: [...left.values()] };
}

function briefOf(suite: PreparedSuite, environment: PreparedEnvironment, options: TaskDraftOptions): object {
  const { startState, tools } = environment;
  const world = startState === undefined || options.state === false ? undefined : offerOf(startState);
  return { ...describeAgent(suite, options, tools), checks: checksFor(suite, environment), world };
}

/** A few from all over the suite. */
function examplesOf(tasks: Task[]): Json[] {
  const stride = Math.ceil(tasks.length / EXAMPLES);
  return tasks
    .filter((_, at) => at % stride === 0)
    .map(({ input, user, expect, faults }) => masked(copyAsJson({ input, user, expect, faults })))
    .filter((example) => JSON.stringify(example).length <= MAX_EXAMPLE);
}

function shortQuestionOf(task: Task): string {
  return withoutPrivateData(userTextOf(task)).slice(0, MAX_QUESTION);
}

/** A draft that a person has edited out of shape is for `review` to complain of. */
function tasksOf(drafts: Draft[]): Task[] {
  return drafts.map(({ task }) => task).filter((task) => taskSchema.safeParse(task).success);
}

function twin({ id }: Task, original: string): Dropped {
  return { id, reason: "twin", message: `It asks the same as ${original}.` };
}

function unasked(id?: string): Dropped {
  return { id, reason: "unasked", message: "The model wrote more tasks than it was asked for." };
}
