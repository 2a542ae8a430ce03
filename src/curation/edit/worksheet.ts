import { SaxesParser } from "saxes";
import { groupBy } from "../../core/groups.js";
import { placeOf } from "../../formats/workbook.js";
import { UnsafeEdit } from "./editor.js";
import { insertion, type Span, type Splice, spliced } from "./text.js";

/** Line and column count from 1. */
export interface CellText {
  line: number;
  column: number;
  text: string;
}

interface Element extends Span {
  /** As written, with any prefix. */
  name: string;
  attributes: Record<string, string | undefined>;
  /** Where its opening tag ends. */
  inside: number;
  children: Element[];
}

const MAX_CELL_LENGTH = 32_767;

export function nameOfCell({ line, column }: Omit<CellText, "text">): string {
  let letters = "";
  for (let rest = column; rest > 0; rest = Math.floor((rest - 1) / 26)) {
    letters = String.fromCharCode(65 + ((rest - 1) % 26)) + letters;
  }
  return `${letters}${line}`;
}

/** A sheet's XML with these cells set. They keep their style, and hold text that is never taken for a formula. */
export function withCells(xml: string, cells: CellText[]): string {
  const root = treeOf(xml);
  const data = childOf(root, "sheetData") as Element;
  const prefix = data.name.slice(0, -"sheetData".length);
  const rows = numbered(data.children, Number);
  const splices = [...groupBy(cells, ({ line }) => String(line))].flatMap(([key, ofRow]): Splice[] => {
    const row = rows.get(Number(key));
    const present = numbered(row?.children ?? [], (name) => placeOf(name).column);
    const written = (cell: CellText): string => cellXml(cell, present.get(cell.column), prefix);
    if (!row) {
      const text = `<${prefix}row r="${key}">${ofRow.map(written).join("")}</${prefix}row>`;
      return [insertion(placeFor(Number(key), rows, data), text)];
    }
    if (row.inside === row.end) {
      return [{ start: row.end - 2, end: row.end, text: `>${ofRow.map(written).join("")}</${row.name}>` }];
    }
    return ofRow.map((cell) => ({
      ...(present.get(cell.column) ?? insertion(placeFor(cell.column, present, row), "")),
      text: written(cell),
    }));
  });
  return spliced(xml, [...splices, ...widened(xml, childOf(root, "dimension"), cells)]);
}

function cellXml(cell: CellText, old: Element | undefined, prefix: string): string {
  if (old && childOf(old, "f")) throw new UnsafeEdit(`The cell ${nameOfCell(cell)} holds a formula.`);
  if (cell.text.length > MAX_CELL_LENGTH) throw new UnsafeEdit("A cell holds 32,767 characters at most.");
  const style = old?.attributes.s === undefined ? "" : ` s="${Number(old.attributes.s)}"`;
  const text = cell.text
    .replace(/_(?=x[\dA-Fa-f]{4}_)|(?![\t\n])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, (sign) => `_x${hexOf(sign)}_`)
    .replace(/[<>&\n]/g, (sign) => `&#x${hexOf(sign)};`);
  const value = `<${prefix}is><${prefix}t xml:space="preserve">${text}</${prefix}t></${prefix}is>`;
  return `<${prefix}c r="${nameOfCell(cell)}"${style} t="inlineStr">${value}</${prefix}c>`;
}

function hexOf(sign: string): string {
  return sign.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
}

/** Some programs read no further than the range that the sheet states. */
function widened(xml: string, dimension: Element | undefined, cells: CellText[]): Splice[] {
  const ref = dimension?.attributes.ref;
  if (!dimension || !ref) return [];
  const [first = "", last = first] = ref.split(":");
  const corner = cells.reduce(
    (far, { line, column }) => ({ line: Math.max(far.line, line), column: Math.max(far.column, column) }),
    placeOf(last),
  );
  const start = xml.indexOf(ref, dimension.start);
  return [{ start, end: start + ref.length, text: `${first}:${nameOfCell(corner)}` }];
}

/** Rows, or the cells of a row. One that states no place follows the one before. */
function numbered(elements: Element[], read: (place: string) => number): Map<number, Element> {
  let number = 0;
  const placed = elements.filter(({ name }) => /(?:^|:)(?:row|c)$/.test(name));
  return new Map(
    placed.map((element) => {
      number = element.attributes.r ? read(element.attributes.r) : number + 1;
      return [number, element];
    }),
  );
}

function placeFor(number: number, siblings: Map<number, Element>, parent: Element): number {
  return [...siblings].findLast(([other]) => other < number)?.[1].end ?? parent.inside;
}

function childOf({ children }: Element, wanted: string): Element | undefined {
  return children.find(({ name }) => name === wanted || name.endsWith(`:${wanted}`));
}

function treeOf(xml: string): Element {
  const parser = new SaxesParser();
  const open: Element[] = [];
  let closed: Element | undefined;
  parser.on("opentag", ({ name, attributes }) => {
    const inside = parser.position;
    const element = { name, attributes, start: xml.lastIndexOf("<", inside - 1), inside, end: inside, children: [] };
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on("closetag", () => {
    closed = open.pop() as Element;
    closed.end = parser.position;
  });
  parser.write(xml).close();
  return closed as Element;
}
