import { type Node, parseTree } from "jsonc-parser/lib/esm/main.js";
import { type Slot, type Source, UnsafeEdit } from "./editor.js";
import { afterLastItem, type Parsed, type Span, textEditor } from "./text.js";

export const jsonEditor = textEditor(parseJsonList);

export function parseJsonList(text: string, { tasks }: Source): Parsed {
  const root = parseTree(text);
  const lists = root?.type === "object" ? (root.children ?? []).map(({ children }) => children?.[1]) : [root];
  const items = lists.find(
    (list) => list?.type === "array" && list.children?.length === tasks.length && list.children[0]?.type === "object",
  )?.children;
  if (!items) throw new UnsafeEdit("The file has no list with one object for each task.");
  return {
    slotsOf: ({ position }) => slotsOfObject(items[position]),
    append: (task) => [afterLastItem(text, spanOf(items.at(-1) as Node), (step) => JSON.stringify(task, null, step))],
  };
}

/** `shift` is where the parsed text begins in the file. */
export function slotsOfObject(object: Node | undefined, shift = 0): (Slot & Span)[] {
  return (object?.children ?? []).flatMap(({ children: [key, value] = [] }) =>
    value?.type === "string" ? { name: key?.value, text: value.value, ...spanOf(value, shift) } : [],
  );
}

function spanOf({ offset, length }: Node, shift = 0): Span {
  return { start: shift + offset, end: shift + offset + length };
}
