import { isMap, isScalar, isSeq, type ParsedNode, parseDocument, stringify, type YAMLSeq } from "yaml";
import { UnsafeEdit } from "./editor.js";
import { afterLastItem, insertion, lineAfter, lineBefore, textEditor } from "./text.js";

export const yamlEditor = textEditor((text, { tasks }) => {
  // The parser takes no lone carriage return for a line end. The swap moves nothing.
  const root = parseDocument(text.replace(/\r(?!\n)/g, "\n"), { schema: "failsafe" }).contents;
  const list = (isMap(root) ? root.items.map(({ value }) => value) : [root]).find(
    (node) => isSeq(node) && node.items.length === tasks.length && node.items.some(isMap),
  ) as YAMLSeq.Parsed<ParsedNode> | undefined;
  if (!list) throw new UnsafeEdit("The file has no list with one mapping for each task.");
  return {
    slotsOf({ position }) {
      const item = list.items[position];
      if (!isMap(item)) return [];
      // Other tasks may refer to a value that has an anchor, and would change with it.
      return item.items.flatMap(({ key, value }) =>
        isScalar(value) && !value.anchor
          ? { name: String(key), text: String(value.value), start: value.range[0], end: value.range[1] }
          : [],
      );
    },
    append(task) {
      const [start, end] = (list.items.at(-1) as ParsedNode).range;
      if (list.flow) return [afterLastItem(text, { start, end }, () => JSON.stringify(task))];
      // Version 1.1 also quotes what some readers take for a date or a truth value.
      const item = stringify([task], { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false }).trimEnd();
      const last = text.slice(0, end).trimEnd().length;
      const indent = lineBefore(text, list.range[0]);
      return [insertion(last + lineAfter(text, last).length, `\n${item.replace(/^(?=.)/gm, indent)}`)];
    },
  };
});
