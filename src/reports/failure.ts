import type { GradeStatus } from "../core/grade.js";
import { own } from "../core/json.js";
import { type CallEntry, callsIn, type MessageEntry } from "../core/transcript.js";
import type { Trial } from "../core/trial.js";
import { isLookup } from "./call-mismatch.js";
import { tally } from "./facts.js";
import { createLayout, type Layout, type TerminalOptions } from "./layout.js";
import { count, plural } from "./numbers.js";
import type { Evidence, Report } from "./report.js";
import { canRerun, rerunCommand } from "./rerun.js";
import { compact, excerpt, oneLine, wrap } from "./text.js";
import {
  attemptOf,
  describeGradeBesideDiff,
  expectedAndActual,
  hanging,
  INTERRUPTION_LABELS,
  offendingCalls,
  stateChanges,
} from "./trial-parts.js";

const LABEL_WIDTH = 9;
const MAX_GRADES = 6;
const MAX_CALLS = 10;
const MAX_FIELDS = 5;
const MIN_RESULT_WIDTH = 30;
const GRADE_LABELS: Record<GradeStatus, string> = {
  pass: "Passed",
  fail: "Failed",
  unknown: "Unknown",
  error: "Error",
};

/** Which trial this is, and how its task fared here and in the baseline. */
export function failureContext({ run, result }: Report, trial: Trial): string {
  const counts = own(result.byTask, trial.task);
  const before = result.comparison?.changedTasks.includes(trial.task)
    ? undefined
    : own(run.baseline?.tasks, trial.task);
  const info = run.tasks.find(({ id }) => id === trial.task);
  return [
    `trial ${trial.index} ${trial.status}`,
    counts && counts.trials > 1 && tally(counts),
    before && `baseline ${before.passed} of ${before.trials}`,
    info?.mustPass && "must pass",
    info?.kind === "capability" && "capability",
  ]
    .filter(Boolean)
    .join(" · ");
}

/** The evidence of one trial that did not pass, as safe lines that every format shows alike. */
export function failureLines(report: Report, trial: Evidence, options: TerminalOptions): string[] {
  const layout = createLayout(options, LABEL_WIDTH);
  const { colors, room, row } = layout;
  const limits = { fields: MAX_FIELDS, valueLength: 2 * (room - 20) };
  const differences = trial.grades.flatMap((grade) => (grade.status === "fail" && grade.differences) || []);
  const changes = stateChanges(trial.changes, layout, limits);
  const asked = trial.transcript.find(
    (entry): entry is MessageEntry => entry.type === "message" && entry.role === "user",
  );
  return [
    ...reasonRows(trial, layout),
    ...row("Differs", trial.divergence?.compared ? excerpt(trial.divergence.message, room, 5) : [], colors.red),
    ...row("User", asked ? excerpt(asked.content, room, 2) : []),
    ...row("Calls", callLines(trial, layout)),
    ...row("State", differences.length > 0 ? expectedAndActual(differences, layout, limits) : changes),
    ...row("Said", trial.reply.trim() ? excerpt(trial.reply, room, 4) : [colors.dim("nothing")]),
    ...row(canRerun(report.run) ? "Rerun" : "Show", [colors.cyan(rerunCommand(report.run, trial, report))]),
  ];
}

function reasonRows({ interruption, grades, score, status }: Trial, { colors, room, row }: Layout): string[] {
  const unmet = grades.filter((grade) => grade.status !== "pass");
  const paint = status === "failed" ? colors.red : colors.yellow;
  return [
    ...(interruption ? row(INTERRUPTION_LABELS[interruption.kind], excerpt(interruption.message, room, 4), paint) : []),
    ...unmet.slice(0, MAX_GRADES).flatMap((grade) => {
      const lines = excerpt(describeGradeBesideDiff(grade), room, 5);
      return row(GRADE_LABELS[grade.status], lines, grade.status === "fail" ? colors.red : colors.yellow);
    }),
    ...row("", unmet.length > MAX_GRADES ? [colors.dim(`and ${count(unmet.length - MAX_GRADES)} more`)] : []),
    ...row("Score", score === undefined ? [] : [score.toFixed(2)]),
  ];
}

/** The calls in order. A long list keeps the offending calls, those just before them, and lookups last of all. */
function callLines(trial: Evidence, layout: Layout): string[] {
  const calls = callsIn(trial.transcript);
  if (calls.length === 0) return [layout.colors.dim("none")];
  const offending = offendingCalls(trial.grades);
  if (trial.divergence?.call !== undefined) offending.add(trial.divergence.call);
  const lastFirst = [...calls.entries()].reverse();
  const acts = lastFirst.filter(([, { name, status }]) => status !== "ok" || !isLookup(name));
  const wanted = [...offending, ...[...offending].map((at) => at - 1), ...[...acts, ...lastFirst].map(([at]) => at)];
  const shown = [...new Set(wanted)].filter((at) => calls[at]).slice(0, MAX_CALLS);
  const digits = String(calls.length).length;
  const gap = (size: number): string[] =>
    size > 0 ? [layout.colors.dim(`  ${"…".padStart(digits)} ${plural(size, "call")}`)] : [];
  const lines: string[] = [];
  let next = 0;
  for (const at of shown.sort((a, b) => a - b)) {
    const number = String(at + 1).padStart(digits);
    const prefix = offending.has(at) ? layout.colors.red(`▶ ${number} `) : layout.colors.dim(`  ${number} `);
    const call = describeCall(calls[at] as CallEntry, offending.has(at), layout, layout.room - digits - 3);
    lines.push(...gap(at - next), ...hanging(prefix, call, digits + 5));
    next = at + 1;
  }
  return [...lines, ...gap(calls.length - next)];
}

/** A result gets what is left of the call's line, but an offending call and a refusal get the room they need. */
function describeCall(call: CallEntry, offending: boolean, { colors }: Layout, room: number): string[] {
  const name = oneLine(call.name, room / 2);
  const text = `${name} ${compact(call.args, (offending ? 4 * (room - 12) : room) - name.length - 1)}`;
  const lines = text.length <= room ? [text] : wrap(text, room - 2);
  const left = room - 3 - (lines.at(-1) as string).length;
  const painted = offending ? lines.map(colors.red) : lines;
  const append = (tail: string): string[] => painted.with(-1, `${painted.at(-1)} ${tail}`);
  const attempt = attemptOf(call);
  if (attempt === undefined) {
    const result = compact(call.result, Math.max(0, left - 2));
    const telling = call.result !== undefined && (left >= MIN_RESULT_WIDTH || !result.endsWith("…"));
    return telling ? append(colors.dim(`→ ${result}`)) : painted;
  }
  const refusal = excerpt(`→ ${attempt}`, room - 2, 2);
  const fits = refusal.length === 1 && (refusal[0] as string).length <= left;
  return fits ? append(colors.yellow(refusal[0])) : [...painted, ...refusal.map(colors.yellow)];
}
