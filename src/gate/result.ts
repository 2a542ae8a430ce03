import type { Baseline } from "../core/baseline.js";
import { DEFAULT_FALSE_BLOCK, DEFAULT_POWER } from "../core/policy.js";
import { type Comparison, type Finding, type Note, type RunResult, worstVerdict } from "../core/result.js";
import type { Run } from "../core/run.js";
import type { TrialSummary } from "../core/trial.js";
import { chanceOfFall, type TallyPair } from "../stats/exact-test.js";
import { upperQuantile, Z_95 } from "../stats/normal.js";
import { meanOf, sumOf } from "../stats/sums.js";
import { changesSince } from "./changes.js";
import { figuresOf } from "./figures.js";
import { hardFindings, missingFindings } from "./hard-rules.js";
import { plannedPerTask, type TaskTrials, trialsByTask } from "./task-trials.js";
import { count, percent, points } from "./words.js";

/** The figures and the verdict of a run, from its header and its trials in any order. */
export function resultOf(run: Run, trials: TrialSummary[]): RunResult {
  const tasks = trialsByTask(run, trials);
  const findings = [...hardFindings(tasks), ...missingFindings(tasks, plannedPerTask(run))];
  const notes: Note[] = [];
  if (run.skippedTasks?.length) {
    const message = `The verdict covers only ${run.tasks.length} of the suite's ${run.tasks.length + run.skippedTasks.length} tasks.`;
    notes.push({ rule: "partial", message });
  }
  if (!run.baseline) notes.push({ rule: "no-baseline", message: "No baseline was compared." });
  const comparison = run.baseline ? compare(run, run.baseline, tasks, findings, notes) : null;
  findings.sort((a, b) => Number(b.verdict === "block") - Number(a.verdict === "block"));
  const verdict = worstVerdict(findings.map((finding) => finding.verdict));
  const { id, suite, kind } = run;
  return { id, suite, kind, verdict, ...figuresOf(tasks, Infinity), findings, notes, comparison };
}

function compare(
  run: Run,
  baseline: Baseline,
  tasks: TaskTrials[],
  findings: Finding[],
  notes: Note[],
): Comparison | null {
  const changes = changesSince(baseline, run);
  findings.push(...changes.findings);
  notes.push(...changes.notes);
  const regression = tasks.filter(({ task, trials }) => task.kind === "regression" && trials > 0);
  for (const { task, passed, errored, trials } of regression) {
    if (changes.unchanged.has(task.id) || passed * 2 > trials) continue;
    const message = `The new or changed task "${task.id}" passed ${passed} of ${count(trials, "trial")}, and must pass most.`;
    const verdict = (passed + errored) * 2 > trials ? "inconclusive" : "block";
    findings.push({ verdict, rule: "new-task", message, task: task.id });
  }
  const paired = regression.flatMap((entry) => {
    const before = changes.unchanged.get(entry.task.id);
    return before ? [{ ...entry, before }] : [];
  });
  const scored = paired
    .filter(({ passed, failed }) => passed + failed > 0)
    .map(({ task, before, passed, failed }) => ({
      task: task.id,
      baseline: { passed: before.passed, trials: before.trials },
      candidate: { passed, trials: passed + failed },
    }));
  if (scored.length === 0) return null;
  const rate = ({ passed, trials }: TallyPair["before"]): number => passed / trials;
  const baselinePassRate = meanOf(scored, (pair) => rate(pair.baseline));
  const passRate = meanOf(scored, (pair) => rate(pair.candidate));
  const change = passRate - baselinePassRate;
  const falseBlock = run.policy.falseBlock ?? DEFAULT_FALSE_BLOCK;
  const falls = (errorsPass: boolean): boolean =>
    chanceOfFall(
      paired.map(({ before, passed, errored, trials }) => ({
        before,
        after: { passed: errorsPass ? passed + errored : passed, trials },
      })),
    ) <= falseBlock;
  if (changes.comparable && falls(false)) {
    const message = `The pass rate fell by ${points(-change)}, from ${percent(baselinePassRate)} to ${percent(passRate)}.`;
    findings.push({ verdict: falls(true) ? "block" : "inconclusive", rule: "pass-rate", message });
  }
  const variance = sumOf(scored, ({ baseline: a, candidate: b }) => {
    const [n, p] = [a.trials + b.trials, (a.passed + b.passed) / (a.trials + b.trials)];
    return ((p * (1 - p) * n) / (n - 1)) * (1 / a.trials + 1 / b.trials);
  });
  const error = Math.sqrt(variance + 1) / scored.length;
  const detectable = (upperQuantile(falseBlock) + upperQuantile(1 - (run.policy.power ?? DEFAULT_POWER))) * error;
  const { newTasks, changedTasks, removedTasks } = changes;
  return {
    pairedTasks: scored.length,
    baselinePassRate,
    passRate,
    change,
    changeInterval: [Math.max(-1, change - Z_95 * error), Math.min(1, change + Z_95 * error)],
    detectableDrop: detectable <= baselinePassRate ? detectable : null,
    broke: scored.filter((pair) => rate(pair.baseline) - rate(pair.candidate) > 0.5),
    improved: scored.filter((pair) => rate(pair.candidate) - rate(pair.baseline) > 0.5),
    newTasks,
    changedTasks,
    removedTasks,
  };
}
