import { visit } from "jsonc-parser/lib/esm/main.js";
import { SetupError } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { parseJson } from "./json-text.js";
import { columnNamer, MAX_ROWS, namedTwice, type Table, type TableRow, tooManyRows } from "./table-grid.js";

interface Item {
  value: unknown;
  line: number;
}

/** Reads one object a line, a list of objects, or an object that holds one such list. */
export function tableFromJson(text: string, file: string, known: readonly string[]): Table {
  const nameOf = columnNamer(known);
  const names = new Map<string, string>();
  const rows = itemsOf(text, file).map(({ value, line }) => {
    if (!isObject(value)) {
      throw new SetupError({ file, line, message: "This row is not an object.", remedy: 'Write { "column": …, … }.' });
    }
    const cells: TableRow["cells"] = Object.create(null);
    for (const [key, cell] of Object.entries(value)) {
      const name = names.get(key) ?? nameOf(key);
      names.set(key, name);
      if (name in cells) throw namedTwice(name, file, line);
      cells[name] = typeof cell === "string" ? cell : cell === null ? "" : JSON.stringify(cell);
    }
    return { line, cells };
  });
  return { columns: [...new Set(names.values())], rows };
}

function itemsOf(text: string, file: string): Item[] {
  const lines = text.split(/\r\n?|\n/);
  const [first = "", second] = lines.filter((line) => line.trim() !== "");
  if (second === undefined || !/^\s*\{.*\}\s*$/s.test(first)) return itemsOfDocument(text, file);
  const items: Item[] = [];
  for (const [at, source] of lines.entries()) {
    if (source.trim() !== "") items.push({ value: parseJson(source, file, at + 1), line: at + 1 });
    if (items.length > MAX_ROWS) throw tooManyRows(file);
  }
  return items;
}

function itemsOfDocument(text: string, file: string): Item[] {
  const document = parseJson(text, file);
  const lists = Object.entries(isObject(document) ? document : {}).filter(
    ([, value]) => Array.isArray(value) && isObject(value[0]),
  );
  const [key, list] = lists.length === 1 && lists[0] ? lists[0] : [undefined, document];
  if (!Array.isArray(list)) return [{ value: document, line: 1 }];
  if (list.length > MAX_ROWS) throw tooManyRows(file);

  const items = list.map((value) => ({ value, line: 1 }));
  const locate = (line: number, path: (string | number)[]): void => {
    const item = key === undefined ? items[path[0] as number] : path[0] === key && items[path[1] as number];
    if (item && path.length === (key === undefined ? 1 : 2)) item.line = line + 1;
  };
  visit(text, { onObjectBegin: (_offset, _length, line, _column, pathOf) => locate(line, pathOf()) });
  return items;
}
