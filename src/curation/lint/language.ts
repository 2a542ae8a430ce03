import type { Task } from "../../core/task.js";
import { userTextOf } from "./words.js";

/** How far the best language must be ahead of the next. */
const MIN_LEAD = 0.08;
const MIN_WORDS = 3;
const ENGLISH_NAMES = new Intl.DisplayNames("en", { type: "language", fallback: "none" });

/** Each task's own language, or else a guess; undefined where the text is too short or too mixed to tell. */
export async function languagesOf(tasks: Task[]): Promise<(string | undefined)[]> {
  const detector = tasks.every(({ language }) => language) ? undefined : (await import("eld/extrasmall")).eld;
  return tasks.map((task) => {
    if (task.language || !detector) return languageCode(task.language ?? "");
    const words = userTextOf(task)
      .slice(0, 1000)
      .split(/\s+/)
      .filter((word) => !/[@_]|[\w-]\d/.test(word));
    const text = words.join(" ");
    if (words.length < MIN_WORDS && !/\P{ASCII}{4}/u.test(text)) return undefined;
    const guess = detector.detect(text);
    const [best = 0, next = 0] = Object.values(guess.getScores()).sort((a, b) => b - a);
    return guess.isReliable() && best - next >= MIN_LEAD ? guess.language : undefined;
  });
}

let codesByName: Map<string, string> | undefined;

/** `DE`, `de-AT`, `German` and `Deutsch` are all `de`. */
export function languageCode(written: string): string {
  const name = written.trim().toLowerCase();
  const code = /^([a-z]{2})(?:[-_]|$)/.exec(name)?.[1];
  if (code) return code;
  if (!codesByName) {
    const letters = [..."abcdefghijklmnopqrstuvwxyz"];
    const codes = letters.flatMap((a) => letters.map((b) => a + b));
    codesByName = new Map();
    for (const known of codes.filter((one) => Intl.DisplayNames.supportedLocalesOf(one)[0] === one)) {
      for (const names of [ENGLISH_NAMES, new Intl.DisplayNames(known, { type: "language" })]) {
        codesByName.set(names.of(known)?.toLowerCase() ?? known, known);
      }
    }
  }
  return codesByName.get(name) ?? name;
}
