import { diffLines } from "diff";
import type { Difference } from "../core/grade.js";
import { difference } from "./diff.js";

/** A text with more changed lines than this was rewritten, and is one difference. */
const MAX_CHANGED_LINES = 400;

/** One difference for each changed line, at `path:line`. A removed line has its old number, any other its new one. */
export function diffLinesOf(path: string, before: string, after: string): Difference[] {
  const parts = diffLines(before, after, { maxEditLength: MAX_CHANGED_LINES });
  if (!parts) return [difference(path, before, after)];

  const differences: Difference[] = [];
  let [oldLine, newLine] = [1, 1];
  let removed: string[] = [];
  const replaceWith = (added: string[]): void => {
    for (let at = 0; at < Math.max(removed.length, added.length); at++) {
      const sides = [removed[at], added[at]];
      const bare = sides.map((line) => line?.replace(/\n$/, ""));
      // The line's end is shown only where it is all that differs.
      const [was, is] = bare[0] === bare[1] ? sides : bare;
      differences.push(difference(`${path}:${(is === undefined ? oldLine : newLine) + at}`, was, is));
    }
    oldLine += removed.length;
    newLine += added.length;
    removed = [];
  };
  for (const part of parts) {
    if (part.removed) removed = linesOf(part.value);
    else replaceWith(part.added ? linesOf(part.value) : []);
    if (part.added || part.removed) continue;
    oldLine += part.count;
    newLine += part.count;
  }
  replaceWith([]);
  return differences;
}

function linesOf(text: string): string[] {
  return text.split(/(?<=\n)/);
}
