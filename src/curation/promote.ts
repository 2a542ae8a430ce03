import type { Baseline } from "../core/baseline.js";
import { isSetupError, type Problem } from "../core/errors.js";
import { own } from "../core/json.js";
import type { Candidate, Promoted, Promotion } from "../core/promotion.js";
import { planGate } from "../gate/plan.js";
import { DEFAULT_GATE_TRIALS } from "../runner/new-run.js";
import type { Store } from "../store/store.js";
import type { LoadDigest, SuiteDigest } from "./edit/digest.js";
import { type Place, UnsafeEdit } from "./edit/editor.js";
import { changeTasks, fileOfTasks } from "./edit/tasks.js";
import { findingsOf, isReady } from "./health.js";
import { passesLacking } from "./health-bar.js";
import { evidenceOf, type TaskEvidence } from "./health-evidence.js";

export interface PromoteOptions {
  store: Store;
  load: LoadDigest;
  baseline?: Baseline;
  /** Only these. They must clear the bar like any other. */
  task?: string[];
  dryRun?: boolean;
}

const PROMOTION = { field: "kind", to: "regression" };
const NOT_ITS_OWN = "Its kind is not written out in the task itself, or other tasks may share it.";

/** Makes regression tasks of the capability tasks that the stored runs show to be reliable. */
export async function promoteTasks(suite: SuiteDigest, options: PromoteOptions): Promise<Promotion> {
  const { store, load, baseline, task: only, dryRun = false } = options;
  const { info } = suite;
  const { tasks, runs, leftOut } = await evidenceOf(store, info);
  const places = new Map(suite.tasks.map(({ id, position, line }) => [id, { id, position, line }]));
  const isChosen = (id: string | undefined): boolean => !only || (id !== undefined && only.includes(id));
  const candidates = tasks.filter(({ task }) => task.kind === "capability" && isChosen(task.id));
  const ready = candidates.filter(isReady);
  const moved = ready.map(({ task }) => places.get(task.id) as Place);
  const { made, diff, reason } = await attempt(suite, moved, dryRun ? undefined : load);

  const candidateOf = ({ task, passed, outcomes }: TaskEvidence): Candidate => ({
    task: task.id,
    line: places.get(task.id)?.line,
    passed,
    trials: outcomes.length,
  });
  return {
    suite: info.suite,
    file: fileOfTasks(suite),
    dryRun,
    promoted: ready
      .filter(({ task }) => made.has(task.id))
      .map((each) => ({ ...candidateOf(each), inBaseline: recordIn(baseline, each) })),
    diff,
    byHand: ready.filter(({ task }) => !made.has(task.id)).map((each) => ({ ...candidateOf(each), reason })),
    waiting: candidates
      .filter((each) => !isReady(each))
      .map((each) => ({ ...candidateOf(each), lacking: passesLacking(each.outcomes), unconfirmed: each.unconfirmed })),
    findings: findingsOf(tasks, info).filter(({ rule, task }) => rule !== "ready-to-promote" && isChosen(task)),
    runs,
    leftOut,
    hasBaseline: baseline !== undefined,
    gateProblem: baseline && made.size > 0 ? gateProblemAfter(made, suite, baseline) : null,
    agentKnown: info.fingerprints.agent !== undefined,
  };
}

/** `reason` is why the others were not made. */
async function attempt(
  suite: SuiteDigest,
  places: Place[],
  load: LoadDigest | undefined,
): Promise<{ made: Set<string>; diff: string; reason: string }> {
  try {
    const { made, diff } =
      places.length > 0 ? await changeTasks(suite, places, PROMOTION, load) : { made: [], diff: "" };
    return { made: new Set(made.map(({ id }) => id)), diff, reason: NOT_ITS_OWN };
  } catch (error) {
    if (!(error instanceof UnsafeEdit)) throw error;
    return { made: new Set(), diff: "", reason: error.message };
  }
}

/** A suite's first few regression tasks are too few to measure a drop on. */
function gateProblemAfter(promoted: Set<string>, { info, trials }: SuiteDigest, baseline: Baseline): Problem | null {
  const tasks = info.tasks.map((task) => (promoted.has(task.id) ? { ...task, kind: "regression" as const } : task));
  const budget = { trialsPerTask: DEFAULT_GATE_TRIALS, mustPassTrials: trials, concurrency: 1 };
  try {
    return planGate({ ...info, tasks }, baseline, budget).problem;
  } catch (error) {
    if (!isSetupError(error)) throw error;
    return error.problems[0] ?? null;
  }
}

function recordIn(baseline: Baseline | undefined, { task }: TaskEvidence): Promoted["inBaseline"] {
  const { fingerprint, passed = 0, trials = 0 } = own(baseline?.tasks, task.id) ?? {};
  return fingerprint === task.fingerprint && trials > 0 ? { passed, trials } : null;
}
