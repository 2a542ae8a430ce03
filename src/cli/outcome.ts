import { type RunResult, worstVerdict } from "../core/result.js";
import type { Run } from "../core/run.js";
import type { Trial, TrialSummary } from "../core/trial.js";
import { resultOf } from "../gate/result.js";
import { buildReport, type Report } from "../reports/report.js";
import { terminalReport } from "../reports/terminal.js";
import type { Store } from "../store/store.js";
import type { OutputOptions } from "./options.js";
import { EXIT_CODES, print, printJson, terminalStyle, writeOutput } from "./print.js";

const DEFAULT_FAILURES = 5;

/** A run with its trials, and the store that has their transcripts. */
export interface StoredRun {
  run: Run;
  trials: TrialSummary[];
  store: Store;
}

/** `baselineStore` is where the baseline's own runs may be, to set a passing trial beside a failing one. */
export async function reportOn(
  { run, trials, store }: StoredRun,
  options: OutputOptions,
  { result = resultOf(run, trials), baselineStore = store }: { result?: RunResult; baselineStore?: Store } = {},
): Promise<Report> {
  const passing = (task: string): Promise<Trial | undefined> =>
    baselineStore.findPassingTrial(run.baseline?.runs ?? [], task);
  const failures = options.failures ?? DEFAULT_FAILURES;
  const report = await buildReport(run, result, trials, (key) => store.trial(run.id, key), failures, passing);
  return { ...report, store: options.store };
}

/** Shows one run as soon as it has ended, unless the output is to be one JSON document. */
export function showReport(report: Report, { json }: OutputOptions): void {
  if (!json) print(terminalReport(report, terminalStyle()));
}

export function jsonDocument(reports: Report[]): object {
  const runs = reports.map(({ result, causes }) => ({ ...result, causes }));
  return { verdict: worstVerdict(runs.map(({ verdict }) => verdict)), runs };
}

/** Writes what covers all runs together, and gives the exit code, which no choice of format can change. */
export async function conclude(reports: Report[], options: OutputOptions): Promise<number> {
  if (options.markdown) writeOutput(options.markdown, (await import("../reports/markdown.js")).markdownReport(reports));
  if (options.junit) writeOutput(options.junit, (await import("../reports/junit.js")).junitReport(reports));
  if (options.json) printJson(jsonDocument(reports));
  return EXIT_CODES[worstVerdict(reports.map(({ result }) => result.verdict))];
}
