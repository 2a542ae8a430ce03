import type { Json } from "../core/json.js";
import type { RunResult } from "../core/result.js";
import type { Run } from "../core/run.js";
import type { TranscriptEntry } from "../core/transcript.js";
import type { Trial, TrialKey, TrialSummary } from "../core/trial.js";
import { compact, cut } from "./text.js";
import { isNews, troubledTasks } from "./troubled-tasks.js";

/** All that the terminal, Markdown and JUnit reports are made from. */
export interface Report {
  run: Run;
  result: RunResult;
  trials: TrialSummary[];
  /** One trial for each task worth showing, most urgent first, with long texts and tool results cut. */
  evidence: Trial[];
  /** Set when the commands that a report prints need `--store`. */
  store?: string;
}

/** Loads the trials worth showing, one at a time and at most `maxFailures` of them. */
export async function buildReport(
  run: Run,
  result: RunResult,
  trials: TrialSummary[],
  load: (key: TrialKey) => Promise<Trial>,
  maxFailures: number,
): Promise<Report> {
  const news = troubledTasks(run, result, trials).filter((task) => isNews(task, result));
  const evidence: Trial[] = [];
  for (const { trial } of news.slice(0, maxFailures)) {
    evidence.push(abridge(await load({ task: trial.task, index: trial.index })));
  }
  return { run, result, trials, evidence };
}

/** More than any report shows of one text or value. */
const KEPT_LENGTH = 4000;

function abridge(trial: Trial): Trial {
  // A cut string keeps the whole one alive until it is copied.
  return structuredClone({
    ...trial,
    reply: cut(trial.reply, KEPT_LENGTH),
    transcript: trial.transcript.map(abridgeEntry),
    changes: trial.changes.map(({ path, before, after }) => ({ path, before: small(before), after: small(after) })),
    context: undefined,
  });
}

function abridgeEntry(entry: TranscriptEntry): TranscriptEntry {
  if (entry.type !== "call") return { ...entry, content: cut(entry.content, KEPT_LENGTH) };
  const error = entry.error && cut(entry.error, KEPT_LENGTH);
  return { ...entry, args: small(entry.args), result: small(entry.result), error };
}

function small(value: Json | undefined): Json | undefined {
  if (typeof value === "string") return cut(value, KEPT_LENGTH);
  const text = compact(value, KEPT_LENGTH);
  return text.endsWith("…") ? text : value;
}
