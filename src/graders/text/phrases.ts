import type { Grader } from "../../core/grade.js";
import { isText, preview } from "../../core/json.js";
import type { Untyped } from "../../core/transcript.js";
import { firstFew } from "../pattern.js";
import { fold } from "../words.js";
import { type PerTask, replyWas, textGrader } from "./per-task.js";

export interface ContainsOptions {
  /** One of the texts is enough. */
  any?: boolean;
  /** Compares character by character. Default: letter case and kinds of space do not count. */
  exact?: boolean;
}

/** The reply holds each text, also as part of a word. */
export function contains<State = Untyped, Tools = Untyped>(
  texts: PerTask<string | readonly string[]>,
  options: ContainsOptions = {},
): Grader<State, Tools> {
  return textGrader({
    name: "contains",
    given: texts,
    wanted: [
      "a text or a list of texts, none of them blank",
      (value) => [value].flat().length > 0 && [value].flat().every(isText),
    ],
    options: [options, ["any", "exact"]],
    grade(expected, { reply }) {
      const spell = options.exact ? String : fold;
      const [all, said] = [[expected].flat(), spell(reply)];
      const missing = all.filter((text) => !said.includes(spell(text)));
      if (missing.length === 0 || (options.any && missing.length < all.length)) return true;
      const reason = `The reply does not contain ${firstFew(missing, (text) => preview(text))}. ${replyWas(reply)}`;
      return { pass: false, score: 1 - missing.length / all.length, reason };
    },
  });
}

/** The regular expression finds a match in the reply. */
export function matches<State = Untyped, Tools = Untyped>(pattern: PerTask<RegExp>): Grader<State, Tools> {
  return textGrader({
    name: "matches",
    given: pattern,
    wanted: ["a regular expression, such as /refund(ed)?/i", (value) => value instanceof RegExp],
    // `search`, since `test` keeps its place between trials under the g flag.
    grade: (expected, { reply }) =>
      reply.search(expected) !== -1 || { pass: false, reason: `Nothing matches ${expected}. ${replyWas(reply)}` },
  });
}
