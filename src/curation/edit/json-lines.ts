import { parseTree } from "jsonc-parser/lib/esm/main.js";
import { parseJsonList, slotsOfObject } from "./json.js";
import { insertion, lineAfter, textEditor } from "./text.js";

export const jsonLinesEditor = textEditor((text, source) => {
  // As for the reader, a file that opens with a list is plain JSON.
  if (/^\s*\[/.test(text)) return parseJsonList(text, source);
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  return {
    slotsOf({ line = 0 }) {
      const start = starts[line - 1];
      return start === undefined ? [] : slotsOfObject(parseTree(lineAfter(text, start)), start);
    },
    append(task) {
      const last = text.trimEnd().length;
      return [insertion(last + lineAfter(text, last).length, `\n${JSON.stringify(task)}`)];
    },
  };
});
