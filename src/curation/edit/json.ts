import { type Node, parseTree } from "jsonc-parser/lib/esm/main.js";
import { listKeyOf } from "../../formats/task-sheet.js";
import type { Slot } from "./editor.js";
import { afterLastItem, belowLine, lineAfter, type Parsed, type Span, textEditor } from "./text.js";

/** The reader takes a list and one task a line under either ending, so the content decides. */
export const jsonEditor = textEditor((text) => {
  const isLines = /^\s*[{"].*[}"]\s*[\r\n]\s*[{"]/.test(text);
  const list = isLines ? undefined : listIn(parseTree(text) as Node, text);
  return list?.children ? ofList(text, list.children) : ofLines(text);
});

function listIn(root: Node, text: string): Node | undefined {
  if (root.type === "array") return root;
  const key = root.type === "object" ? listKeyOf(JSON.parse(text)) : undefined;
  return root.children?.find(({ children }) => key && children?.[0]?.value === key)?.children?.[1];
}

function ofList(text: string, items: Node[]): Parsed {
  return {
    slotsOf: ({ position }) => slotsOfObject(items[position]),
    append: (task) => ({
      splices: afterLastItem(text, spanOf(items.at(-1) as Node), (step) => JSON.stringify(task, null, step)),
    }),
  };
}

function ofLines(text: string): Parsed {
  const starts = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  return {
    slotsOf({ line = 0 }) {
      const start = starts[line - 1];
      return start === undefined ? [] : slotsOfObject(parseTree(lineAfter(text, start)), start);
    },
    append: (task) => ({ splices: [belowLine(text, text.length, JSON.stringify(task))] }),
  };
}

/** `shift` is where the parsed text begins in the file. */
function slotsOfObject(object: Node | undefined, shift = 0): (Slot & Span)[] {
  return (object?.children ?? []).flatMap(({ children: [key, value] = [] }) =>
    value?.type === "string" ? { name: key?.value, text: value.value, ...spanOf(value, shift) } : [],
  );
}

function spanOf({ offset, length }: Node, shift = 0): Span {
  return { start: shift + offset, end: shift + offset + length };
}
