import { strToU8, zipSync } from "fflate";

const WINDOWS_1252 = { "€": "\x80", "„": "\x84", "“": "\x93", "”": "\x94" };
export const windows1252 = (text) =>
  Buffer.from(
    text.replace(/[€„“”]/g, (sign) => WINDOWS_1252[sign]),
    "latin1",
  );

const xml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const LINK = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const links = (...targets) =>
  `<Relationships>${targets.map(([type, target], at) => `<Relationship Id="r${at}" Type="${LINK}/${type}" Target="${target}"/>`).join("")}</Relationships>`;

/** A workbook laid out as Excel does it. A cell is a text, a number, a truth value or `{ error }`. */
export function workbook(rows) {
  const strings = new Map();
  const cell = (value, place) => {
    if (value === "") return "";
    if (value.error) return `<c r="${place}" t="e"><v>${value.error}</v></c>`;
    if (typeof value === "boolean") return `<c r="${place}" t="b"><v>${Number(value)}</v></c>`;
    if (typeof value === "number") return `<c r="${place}"><v>${value}</v></c>`;
    if (!strings.has(value)) strings.set(value, strings.size);
    return `<c r="${place}" t="s"><v>${strings.get(value)}</v></c>`;
  };
  const sheet = rows.map(
    (row, at) =>
      `<row r="${at + 1}">${row.map((value, nth) => cell(value, `${String.fromCharCode(65 + nth)}${at + 1}`)).join("")}</row>`,
  );
  const parts = {
    "_rels/.rels": links(["officeDocument", "xl/workbook.xml"]),
    "xl/_rels/workbook.xml.rels": links(["worksheet", "sheet1.xml"], ["sharedStrings", "strings.xml"]),
    "xl/workbook.xml": `<workbook xmlns:r="${LINK}"><sheets><sheet name="Tasks" r:id="r0"/></sheets></workbook>`,
    "xl/sheet1.xml": `<worksheet><sheetData>${sheet.join("")}</sheetData></worksheet>`,
    "xl/strings.xml": `<sst>${Array.from(strings.keys(), (text) => `<si><t>${xml(text)}</t></si>`).join("")}</sst>`,
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, strToU8(text)])), { level: 1 });
}
