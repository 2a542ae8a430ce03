import { unzipSync, zipSync } from "fflate";
import { type HeadedSheet, sheetOfTable } from "../../formats/table-xlsx.js";
import { knownColumns } from "../../formats/task-table.js";
import { decodeText } from "../../formats/text.js";
import { rowFor } from "./columns.js";
import { type Source, slotFor, spelledLike, type TaskEditor, UnsafeEdit } from "./editor.js";
import { encodedLike, formatDiff } from "./text.js";
import { type CellText, nameOfCell, withCells } from "./worksheet.js";

export const workbookEditor: TaskEditor = {
  async change(source, changes) {
    const sheet = await sheetOf(source);
    const found = changes.flatMap((change) => {
      const { line = 0 } = change;
      const headings = textsOf(sheet, sheet.headerLine);
      const slots = textsOf(sheet, line).map((text, at) => ({ name: headings[at] ?? "", text, column: at + 1 }));
      const slot = slotFor(slots, change);
      return slot ? { change, old: slot.text, line, column: slot.column, text: spelledLike(slot.text, change.to) } : [];
    });
    const hunks = found.map((cell) => ({ ...cell, place: `${sheet.name}!${nameOfCell(cell)}` }));
    return {
      bytes: withSheetEdited(source, sheet, found),
      diff: formatDiff(source.file, hunks),
      made: found.map(({ change }) => change),
    };
  },
  async append(source, task) {
    const sheet = await sheetOf(source);
    const [headings, lines] = [textsOf(sheet, sheet.headerLine), [...sheet.rows.keys()]];
    // Notes beside the table have no heading, and a new column must not take them in.
    const width = lines.reduce((widest, line) => Math.max(widest, textsOf(sheet, line).length), 0);
    while (headings.length < width) headings.push("");
    const { cells, added } = rowFor(task, headings, source.mapping);
    const line = lines.reduce((last, each) => Math.max(last, each)) + 1;
    const texts = [
      ...added.map((text, at) => ({ line: sheet.headerLine, column: width + at + 1, text })),
      ...cells.flatMap((text, at) => (text === "" ? [] : { line, column: at + 1, text })),
    ];
    return { bytes: withSheetEdited(source, sheet, texts), added };
  },
};

async function sheetOf(source: Source): Promise<HeadedSheet> {
  return (await sheetOfTable(source.file, knownColumns(source.mapping))) as HeadedSheet;
}

/** From column A on. */
function textsOf({ rows }: HeadedSheet, line: number): string[] {
  const texts: string[] = [];
  for (const [column, cell] of rows.get(line) ?? []) texts[column - 1] = typeof cell === "string" ? cell : cell.text;
  return Array.from(texts, (text) => text ?? "");
}

/** Every other part of the archive keeps its content. */
function withSheetEdited({ bytes }: Source, { part }: HeadedSheet, cells: CellText[]): Uint8Array {
  const parts = unzipSync(bytes);
  if (Object.keys(parts).some((name) => name.startsWith("_xmlsignatures/"))) {
    throw new UnsafeEdit("The workbook is signed, and an edit would void the signature.");
  }
  const xml = parts[part];
  if (!xml) throw new UnsafeEdit("The workbook names its parts in an unusual way.");
  return zipSync({ ...parts, [part]: encodedLike(xml, withCells(decodeText(xml), cells)) });
}
