import type { Baseline, BaselineTask } from "../core/baseline.js";
import { own } from "../core/json.js";
import type { Note } from "../core/result.js";
import type { Run } from "../core/run.js";
import type { TrialSummary } from "../core/trial.js";
import { atLastPass, evidenceOfCollapse, isReliable } from "../stats/collapse.js";
import { chanceOfFall, type TallyPair } from "../stats/exact-test.js";
import { pool } from "../stats/moments.js";
import { sumOf } from "../stats/sums.js";
import { baselineOf, toMeasured, whyUnfit } from "./baseline.js";
import { measureChanges } from "./changes.js";
import { ratesOf } from "./evidence.js";
import { judgeChanges, judgeWeakenings, versionChanges } from "./judge-changes.js";
import { pooledJudges } from "./judges.js";
import { fromMeasured } from "./measures.js";
import { isSequential } from "./task-trials.js";
import { count, named, percent } from "./words.js";

/** A difference with less than this chance means that the baseline was lucky or unlucky. */
const LUCKY = 0.025;
/** With less than this chance, it is not luck, and the runs are not pooled. */
const BEYOND_LUCK = 0.0001;
/** The same for any one task turning round; this is a bound, and the true chance is far smaller. */
const TASK_BEYOND_LUCK = 0.002;

/**
 * Pools a later fixed-size run of the same agent into the baseline, and adds its new and changed tasks.
 * A run that cannot be pooled gives the same baseline object back, with a note of the rule `not-pooled`.
 * Only a `baseline` run or an approved one brings its policy and labels along, and drops removed tasks.
 */
export function topUpBaseline(
  baseline: Baseline,
  run: Run,
  trials: TrialSummary[],
): { baseline: Baseline; notes: Note[] } {
  const refuse = (reason: string): { baseline: Baseline; notes: Note[] } => ({
    baseline,
    notes: [{ rule: "not-pooled", message: `The run was not added to the baseline. ${reason}` }],
  });
  const later = baselineOf(run, trials);
  const unfit = whyNotPoolable(baseline, run, trials) ?? whyUnfit(later);
  if (unfit) return refuse(unfit);

  const entries = Object.entries(later.tasks).map(([id, after]) => {
    const before = own(baseline.tasks, id);
    return { id, after, before: before?.fingerprint === after.fingerprint ? before : undefined };
  });
  const added = entries.filter(({ before }) => !before).map(({ id }) => id);
  const repeated = run.seed !== null && baseline.seeds?.includes(run.seed);
  if (repeated && added.length === 0) return refuse(`Its seed, ${run.seed}, is counted there already.`);
  const pairs = repeated ? [] : entries.flatMap(({ id, before, after }) => (before ? [{ id, before, after }] : []));
  const chances = { fell: chanceOfFall(pairs), rose: chanceOfFall(pairs.map(reversed)) };
  const difference = differenceBeyondLuck(pairs, Math.min(chances.fell, chances.rose));
  if (difference) {
    return refuse(
      `${difference}, which is far beyond luck. The agent or its model has changed: gate it, or freeze a new baseline.`,
    );
  }

  const adopts = run.kind === "baseline" || run.approved === true;
  const skipped = new Set(run.skippedTasks);
  const tasks = new Map(
    Object.entries(baseline.tasks).filter(([id]) => !adopts || skipped.has(id) || own(later.tasks, id)),
  );
  for (const { id, before, after } of entries) {
    const old = tasks.get(id);
    const { kind, mustPass, tags } = adopts || !old ? after : old;
    tasks.set(id, { ...(!before ? after : repeated ? before : pooled(before, after)), kind, mustPass, tags });
  }
  const { policy, fingerprints, mustPassTrials } = adopts ? later : baseline;
  const toppedUp: Baseline = {
    ...baseline,
    runs: [...baseline.runs, run.id],
    seeds: [...new Set([...(baseline.seeds ?? []), ...(later.seeds ?? [])])],
    ...(mustPassTrials !== undefined && { mustPassTrials }),
    policy,
    fingerprints,
    ...(later.judges && { judges: pooledJudges(baseline.judges ?? [], later.judges) }),
    tasks: Object.fromEntries(tasks),
  };
  return { baseline: toppedUp, notes: [...summary(pairs, added), ...luckNotes(pairs, chances)] };
}

function whyNotPoolable(baseline: Baseline, run: Run, trials: TrialSummary[]): string | undefined {
  if (baseline.runs.includes(run.id)) return "It is counted there already.";
  if (isSequential(run)) return "A gate stops according to its results, which would bias the baseline.";
  if (run.onlyIndex !== undefined) return "A trial that was picked to be run again would bias the baseline.";
  if (run.traffic === "replay") return "A replay is no new evidence.";
  if (run.kind === "grade") return "Its trials repeat those of another run.";
  const [change] = [
    ...measureChanges(baseline.fingerprints, run.fingerprints),
    ...judgeChanges(baseline, run),
    ...judgeWeakenings(baseline, run),
    ...versionChanges(baseline, trials),
  ];
  return change && `Since the baseline was frozen, ${change}. Freeze a new one.`;
}

function differenceBeyondLuck(pairs: (TallyPair & { id: string })[], chance: number): string | undefined {
  const evidence = (pair: TallyPair): number => Math.max(evidenceOfCollapse(pair), evidenceOfCollapse(reversed(pair)));
  const turned = pairs.filter((pair) => evidence(pair) * TASK_BEYOND_LUCK >= pairs.length);
  if (turned.length > 0) return `It gave the opposite result on ${named(turned.map(({ id }) => id))}`;
  const { before, after } = ratesOf(pairs);
  return chance < BEYOND_LUCK ? `It passed ${percent(after)} against the baseline's ${percent(before)}` : undefined;
}

function reversed({ before, after }: TallyPair): TallyPair {
  return { before: after, after: before };
}

function pooled(before: BaselineTask, after: BaselineTask): BaselineTask {
  const measures = merged(before.measures, after.measures, (a, b) =>
    toMeasured(pool(fromMeasured(a), fromMeasured(b))),
  );
  const broke = merged(before.broke, after.broke, (a, b) => a + b);
  const { failing = 0, ...rest } = before;
  const isFailing = after.passed === 0 && isReliable(atLastPass(before));
  return {
    ...rest,
    ...(isFailing && { failing: failing + after.trials }),
    passed: before.passed + after.passed,
    trials: before.trials + after.trials,
    ...(measures && { measures }),
    ...(broke && { broke }),
  };
}

function merged<T>(
  a: Record<string, T> | undefined,
  b: Record<string, T> | undefined,
  merge: (a: T, b: T) => T,
): Record<string, T> | undefined {
  if (!a || !b) return a ?? b;
  const both = Object.entries(b).map(([name, value]) => [
    name,
    Object.hasOwn(a, name) ? merge(a[name] as T, value) : value,
  ]);
  return { ...a, ...Object.fromEntries(both) };
}

function summary(pairs: TallyPair[], added: string[]): Note[] {
  const trials = sumOf(pairs, ({ after }) => after.trials);
  const parts = [
    ...(pairs.length > 0 ? [`${count(trials, "more trial")} of ${count(pairs.length, "task")}`] : []),
    ...(added.length > 0 ? [`${count(added.length, "new or changed task")} (${named(added)})`] : []),
  ];
  return [{ rule: "topped-up", message: `The baseline gained ${parts.join(", and ")}.` }];
}

function luckNotes(pairs: TallyPair[], { fell, rose }: { fell: number; rose: number }): Note[] {
  if (Math.min(fell, rose) >= LUCKY) return [];
  const { before, after } = ratesOf(pairs);
  const [luck, effect] = fell < rose ? ["lucky", "blocked good changes"] : ["unlucky", "let regressions through"];
  const message =
    `The baseline was ${luck}: it passed ${percent(before)}, and the same agent has now passed ${percent(after)}. ` +
    `It may have ${effect}; the pooled baseline is nearer the truth.`;
  return [{ rule: `${luck}-baseline`, message }];
}
