import type { Exclusion, History, HistoryRun } from "../core/history.js";
import type { RunResult } from "../core/result.js";
import type { Run } from "../core/run.js";
import type { Fingerprints } from "../core/suite-info.js";
import type { StoredRun } from "./compare.js";
import { tokensPerTrial, unitCosts } from "./cost-audit.js";
import { type RunSamples, samplesOf, trendsOf } from "./drift.js";
import { resultOf } from "./result.js";

/** What is kept of a run once its trials have been read. */
interface Entry {
  row: HistoryRun;
  samples: RunSamples;
  /** Equal for runs that measure the same thing. */
  setup: string;
  /** Equal for runs whose trials repeat each other. */
  draw: string | undefined;
  /** A baseline frozen with `--approve` accepts the level that the agent has reached. */
  acceptsLevel: boolean;
}

/** The figures, trends and drift of one suite. It takes runs in any order, and holds one run's trials at a time. */
export async function historyOf(runs: AsyncIterable<StoredRun> | Iterable<StoredRun>): Promise<History> {
  const entries: Entry[] = [];
  const taskNumbers = new Map<string, number>();
  let suite = "";
  for await (const stored of runs) {
    suite = stored.run.suite;
    entries.push(entryOf(stored, taskNumbers));
  }
  entries.sort((a, b) => byAge(a.row, b.row));

  const counted = (): Entry[] => entries.filter(({ row }) => row.leftOut === null);
  const latest = counted().at(-1);
  for (const { row, setup } of counted()) if (setup !== latest?.setup) row.leftOut = "not-comparable";
  const accepted = counted().findLastIndex(({ acceptsLevel }) => acceptsLevel);
  for (const { row } of counted().slice(0, Math.max(0, accepted))) row.leftOut = "before-approval";
  const draws = new Set<string>();
  for (const { row, draw } of counted()) {
    if (draw === undefined) continue;
    if (draws.has(draw)) row.leftOut = "repeated-seed";
    draws.add(draw);
  }
  const samples = counted().map((entry) => entry.samples);
  return { suite, runs: entries.map(({ row }) => row), ...trendsOf(suite, samples) };
}

/** Oldest first. */
export function byAge(a: Pick<Run, "id" | "createdAt">, b: Pick<Run, "id" | "createdAt">): number {
  return Date.parse(a.createdAt) - Date.parse(b.createdAt) || (a.id < b.id ? -1 : 1);
}

function entryOf({ run, trials }: StoredRun, taskNumbers: Map<string, number>): Entry {
  const { id, createdAt, kind, tier, variant, seed, fingerprints } = run;
  const result = resultOf(run, trials);
  const { verdict, tasks, passed, failed, errored, passRate } = result;
  return {
    row: {
      id,
      createdAt,
      kind,
      tier,
      variant,
      verdict,
      tasks,
      partial: (run.skippedTasks?.length ?? 0) > 0,
      trials: result.trials,
      passed,
      failed,
      errored,
      passRate,
      costPerTrialUsd: unitCosts(trials).costPerTrialUsd,
      tokensPerTrial: tokensPerTrial(trials),
      latencyMs: result.latencyMs?.p50 ?? null,
      leftOut: exclusionOf(run, result),
    },
    samples: samplesOf(run, trials, taskNumbers),
    setup: setupOf(fingerprints),
    draw: seed === null || fingerprints.agent === undefined ? undefined : `${seed}:${fingerprints.agent}`,
    acceptsLevel: kind === "baseline" && run.approved === true,
  };
}

function exclusionOf(run: Run, { verdict, passRate }: RunResult): Exclusion | null {
  if (run.kind === "grade") return "regraded";
  if (run.traffic === "replay") return "repeated-seed";
  if (run.onlyIndex !== undefined) return "rerun";
  if (run.challenger) return "challenger";
  if (run.tier === "commit") return "commit-tier";
  if (run.kind === "gate" && run.tier !== "nightly" && verdict !== "pass") return "not-shipped";
  return passRate === null ? "not-scored" : null;
}

/** Invariants count too, since a new one fails trials that used to pass. */
function setupOf({ fixture, graders, invariants }: Fingerprints): string {
  return JSON.stringify([fixture, Object.entries(graders).sort(), Object.entries(invariants).sort()]);
}
