import { formatPath, type Json } from "../core/json.js";
import { type CallEntry, callsIn, endedBefore } from "../core/transcript.js";
import type { Trial } from "../core/trial.js";
import { type ArgumentDifference, argumentDifferences } from "./argument-difference.js";
import { mismatchOf, nearest } from "./call-mismatch.js";
import { compact, cut } from "./text.js";
import { attemptOf, describeGrade, isAdvisory } from "./trial-parts.js";

export type CauseKind =
  | "wrong-tool"
  | "missing-call"
  | "wrong-argument"
  | "misread-result"
  | "tool-error"
  | "limit"
  | "crash"
  | "failed-check";

/** Where a failed trial first went wrong. */
export interface Divergence {
  kind: CauseKind;
  /** The tool, argument or grader concerned. */
  subject?: string;
  message: string;
  /** The position, among the trial's calls and from 0, of the call that the message is about. */
  call?: number;
  /** True if found beside a passing trial of the same task, false if taken from the grades. */
  compared: boolean;
}

type Explanation = Omit<Divergence, "compared">;

const VALUE_LENGTH = 120;
const MESSAGE_LENGTH = 400;
const MAX_SEARCHED_LENGTH = 100_000;
/** Calls are matched pair by pair, so longer trials are explained by their grades. */
const MAX_COMPARED_CALLS = 300;

/** The first difference that matters between a failed trial and passing ones; without any, what the grades say. */
export function divergenceOf(failed: Trial, passing: Trial[]): Divergence {
  const { interruption } = failed;
  if (interruption) {
    const kind = interruption.kind === "limit" ? "limit" : "crash";
    return { kind, message: cut(interruption.message, MESSAGE_LENGTH), compared: false };
  }
  const comparable = (trial: Trial): boolean => callsIn(trial.transcript).length <= MAX_COMPARED_CALLS;
  const references = comparable(failed) ? passing.filter(comparable) : [];
  const found = references.length > 0 ? (inCalls(failed, references) ?? inReply(failed, references)) : undefined;
  return found ? { ...found, compared: true } : { ...fromGrades(failed), compared: false };
}

function inCalls(failed: Trial, references: Trial[]): Explanation | undefined {
  const calls = callsIn(failed.transcript);
  const { extra, missing } = mismatchOf(failed, references);
  const stuck = calls.find((call) => call.status !== "ok" && missing.some(({ name }) => name === call.name));
  const odd = extra[0];
  if (odd) {
    const call = calls.indexOf(odd);
    const twin = nearest(odd, missing);
    if (twin) return wrongArgument(odd, twin, calls);
    // What an agent does after a refusal, such as handing over to a person, follows from the refusal.
    if (!stuck || calls.indexOf(stuck) > call) {
      const other = missing.find(({ name }) => !extra.some((each) => each.name === name));
      const rest = other ? `where a passing trial called ${other.name}` : unusual(odd.name, failed, references);
      return { kind: "wrong-tool", subject: odd.name, call, message: `Called ${odd.name}, ${rest}.` };
    }
  }
  if (stuck) return failedAttempt(stuck, calls);
  const [absent] = missing;
  return (
    absent && {
      kind: "missing-call",
      subject: absent.name,
      message: `Left out ${signature(absent)}, which a passing trial called.`,
    }
  );
}

function unusual(tool: string, failed: Trial, references: Trial[]): string {
  const uses = ({ transcript }: Trial): number =>
    callsIn(transcript).filter(({ name, status }) => name === tool && status === "ok").length;
  const most = Math.max(...references.map(uses));
  if (most === 0) return "which no passing trial did";
  return uses(failed) > most ? "more often than any passing trial" : "with arguments that no passing trial used";
}

/** A misreading, if the right value and the wrong one both stood in a single result that the agent had in hand. */
function wrongArgument(call: CallEntry, twin: CallEntry, calls: CallEntry[]): Explanation {
  const { path, actual, passing } = argumentDifferences(call.args, twin.args)[0] as ArgumentDifference;
  const sent = `Called ${call.name} with ${formatPath(path) || "arguments"} ${contrast(actual, passing)}.`;
  const about = { subject: [call.name, ...path.slice(0, 1)].join("."), call: calls.indexOf(call) };
  const source = calls.findLastIndex((each) => endedBefore(each, call) && holds(each, [passing, actual]));
  if (source < 0) return { kind: "wrong-argument", ...about, message: sent };
  return { kind: "misread-result", ...about, message: `${sent} Both are in the result of call ${source + 1}.` };
}

/** Of lists, only the items that set them apart. */
function contrast(actual: Json | undefined, passing: Json | undefined): string {
  const show = (value: unknown): string => compact(value, VALUE_LENGTH);
  if (actual === undefined) return `left out, where a passing trial had ${show(passing)}`;
  if (Array.isArray(actual) && Array.isArray(passing)) {
    const [added, lacking] = [without(actual, passing), without(passing, actual)];
    if (added.length > 0 && lacking.length === 0) return `also holding ${show(added)}, unlike a passing trial`;
    if (lacking.length > 0 && added.length === 0) return `lacking ${show(lacking)}, which a passing trial had`;
  }
  return `${show(actual)}, where a passing trial had ${show(passing)}`;
}

function without(items: Json[], others: Json[]): Json[] {
  const known = new Set(others.map((item) => JSON.stringify(item)));
  return items.filter((item) => !known.has(JSON.stringify(item)));
}

function failedAttempt(call: CallEntry, calls: CallEntry[]): Explanation {
  const kind = call.status === "invalid" ? "wrong-argument" : call.status === "unknown" ? "wrong-tool" : "tool-error";
  const message = cut(`${call.name} did not succeed (${attemptOf(call)}).`, MESSAGE_LENGTH);
  return { kind, subject: cut(call.name, VALUE_LENGTH), call: calls.indexOf(call), message };
}

/** Ids and amounts. Words and single digits turn up anywhere by chance. */
function figuresIn(text: string): string[] {
  const words = text.match(/\w+(?:[.,]\d+)*/g) ?? [];
  return words.filter((word) => word.length > 1 && /\d/.test(word)).map((figure) => figure.replaceAll(",", ""));
}

function holds({ result }: CallEntry, values: (Json | undefined)[]): boolean {
  const wanted = values.map((value) => (typeof value === "object" ? [] : figuresIn(String(value))));
  if (wanted.some((figures) => figures.length === 0)) return false;
  const present = new Set(figuresIn(compact(result, MAX_SEARCHED_LENGTH)));
  return wanted.flat().every((figure) => present.has(figure));
}

/** With the same calls: a figure that a grade misses and passing trials said, though a result held it. */
function inReply(failed: Trial, references: Trial[]): Explanation | undefined {
  const calls = callsIn(failed.transcript);
  const said = ({ transcript }: Trial): Set<string> =>
    new Set(
      transcript.flatMap((entry) =>
        entry.type === "message" && entry.role === "assistant"
          ? figuresIn(cut(entry.content, MAX_SEARCHED_LENGTH))
          : [],
      ),
    );
  const [own, theirs] = [said(failed), references.map(said)];
  const unsaid = failed.grades
    .flatMap(({ status, reason }) => (status === "fail" ? figuresIn(cut(reason ?? "", MESSAGE_LENGTH)) : []))
    .filter((figure) => !own.has(figure) && theirs.every((figures) => figures.has(figure)));
  for (const figure of unsaid) {
    const call = calls.findLastIndex((each) => holds(each, [figure]));
    if (call < 0) continue;
    const message = `Never said ${figure}, which is in the result of call ${call + 1} and which a passing trial said.`;
    return { kind: "misread-result", subject: calls[call]?.name, call, message };
  }
  return undefined;
}

function fromGrades({ grades, transcript, trajectory }: Trial): Explanation {
  const calls = callsIn(transcript);
  const failures = grades.filter((grade) => grade.status === "fail" && !isAdvisory(grade));
  const grade = failures.find(({ call }) => call !== undefined) ?? failures[0];
  if (!grade) return { kind: "failed-check", message: "The score is below the threshold." };
  const message = cut(describeGrade(grade), MESSAGE_LENGTH);
  const call = calls[grade.call ?? -1];
  if (call && call.status !== "ok" && !grade.invariant) return failedAttempt(call, calls);
  if (call && !grade.invariant && trajectory) {
    const about = { subject: call.name, call: grade.call, message };
    if (trajectory.toolSelection < 1) return { kind: "wrong-tool", ...about };
    if ((trajectory.argumentAccuracy ?? 1) < 1) return { kind: "wrong-argument", ...about };
  }
  const all = cut(failures.map(describeGrade).join(" "), MESSAGE_LENGTH);
  return {
    kind: "failed-check",
    subject: failures.map(({ grader }) => grader).join(" + "),
    call: grade.call,
    message: all,
  };
}

function signature({ name, args }: CallEntry): string {
  return `${cut(name, VALUE_LENGTH)} ${compact(args, VALUE_LENGTH)}`;
}
