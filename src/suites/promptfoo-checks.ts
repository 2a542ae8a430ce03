// The checks that promptfoo's CSV files hold in `__expected`, as graders. Nothing in a cell is ever run.
import escapeStringRegexp from "escape-string-regexp";
import { messageOf } from "../core/errors.js";
import type { Grader } from "../core/grade.js";
import { jsonIn, refuse } from "../formats/task-cells.js";
import { builtIn } from "../graders/built-in.js";
import { matchesSchema } from "../graders/text/matches-schema.js";
import { replyWas } from "../graders/text/per-task.js";
import { contains, matches } from "../graders/text/phrases.js";
import { not } from "../graders/wrappers.js";
import { judge } from "../judges/judge.js";

const listOf = (value: string): string[] =>
  Array.from(value.matchAll(/\s*(?:"([^"]*)"\s*(?=,|$)|([^,]+))/g), ([, quoted, bare = ""]) => quoted ?? bare.trim());

// The judges' words are part of the tasks' fingerprints.
const rubric = (value: string): Grader =>
  judge({ pass: `The reply meets this requirement: ${value}`, fail: "The reply does not meet the requirement." });
const factuality = (value: string): Grader =>
  judge({
    pass: `The reply answers, and its facts agree with this: ${value}`,
    fail: "It gives no answer, or its facts disagree.",
  });

const CHECKS = new Map<string, (value: string) => Grader>(
  Object.entries({
    equals: (value) => matches(new RegExp(`^\\s*${escapeStringRegexp(value)}\\s*$`)),
    "starts-with": (value) => matches(new RegExp(`^${escapeStringRegexp(value)}`)),
    regex: (value) => matches(patternOf(value)),
    contains: (value) => contains(value, { exact: true }),
    "contains-all": (value) => contains(listOf(value), { exact: true }),
    "contains-any": (value) => contains(listOf(value), { exact: true, any: true }),
    icontains: (value) => contains(value),
    "icontains-all": (value) => contains(listOf(value)),
    "icontains-any": (value) => contains(listOf(value), { any: true }),
    "is-json": isJson,
    "llm-rubric": rubric,
    grade: rubric,
    "model-graded-closedqa": rubric,
    factuality,
    "model-graded-factuality": factuality,
  } satisfies Record<string, (value: string) => Grader>),
);

export const SUPPORTED_CHECKS = [...CHECKS.keys()];
export const CODE_CHECKS = ["javascript", "fn", "eval", "python", "ruby", "file", "webhook"];

/** Checks that stand without a value, and so look like a text to equal. */
const BARE =
  /^(?:(?:is|i?contains|context|model-graded|trace|tool-call|conversation)-[a-z-]+|answer-relevance|moderation|guardrails|perplexity(?:-score)?|latency|cost|llm-rubric|factuality|similar|levenshtein|rouge-n|bleu|gleu|meteor|g-eval|finish-reason)$/;

export interface Check {
  /** Such as `not-contains`. It names the grader. */
  name: string;
  /** Missing if the check is not supported. */
  make?: () => Grader;
}

/** `type:value`, `type(threshold):value`, or a text that the reply must equal. */
export function checkIn(cell: string): Check {
  const [, negation = "", word = "", threshold, rest] =
    /^(not-)?([a-z][a-z\d-]*)(\([\d.,]+\))?(?::(.*))?$/is.exec(cell) ?? [];
  const type = word.toLowerCase();
  const isKnown = CHECKS.has(type) || CODE_CHECKS.includes(type);
  const isCheck =
    rest === undefined ? threshold || BARE.test(type) : isKnown || (word === type && !/^(?:https?|mailto)$/.test(type));
  if (!isCheck) return checkIn(`equals:${cell}`);

  const [name, value, grader] = [`${negation.toLowerCase()}${type}`, rest?.trim() ?? "", CHECKS.get(type)];
  if (grader && threshold) return { name: `${name}${threshold}` };
  if (!grader || value.startsWith("file://")) return { name: grader ? "file" : name };
  const make = (): Grader => {
    if (value === "" && type !== "is-json") refuse(`The check "${name}" has no value.`, `Write ${name}:VALUE.`);
    return negation ? not(grader(value)) : grader(value);
  };
  return { name, make };
}

function patternOf(value: string): RegExp {
  try {
    return new RegExp(value);
  } catch (error) {
    return refuse(`${messageOf(error)}.`, "Correct the pattern.");
  }
}

/** Unlike `matchesSchema`, it takes no code fence. */
function isJson(schema: string): Grader {
  const fits = matchesSchema(schema === "" ? undefined : (jsonIn(schema) as Record<string, unknown>));
  const grader = builtIn(
    { isJson: fits },
    () => [],
    (input) =>
      input.reply.trim().startsWith("`")
        ? { pass: false, reason: `The reply is not JSON. ${replyWas(input.reply)}` }
        : fits(input),
  );
  return Object.assign(grader, { ready: fits.ready });
}
