import { format, getFormatFromId, getFormatInfo } from "numfmt";
import type { Archive } from "./workbook-archive.js";

type Writer = (stored: string) => string;

const DAYS_FROM_1900_TO_1904 = 1462;
const ISO = new Map([
  ["date", 'yyyy-mm-dd"T"hh:mm:ss'],
  ["datetime", 'yyyy-mm-dd"T"hh:mm:ss'],
  ["time", "[hh]:mm:ss"],
]);

/** Excel stores 0.1 as 0.10000000000000001. Whole numbers keep their digits. */
export function plainNumber(stored: string): string {
  return /^-?\d+$/.test(stored) ? stored : String(Number(Number(stored).toPrecision(15)));
}

/** For each cell style, how its numbers become text. Only the style tells a date from a number. */
export function numberWriters(archive: Archive, part: string, countsFrom1904: boolean): Writer[] {
  const patterns = new Map<string, string>();
  const writers: Writer[] = [];
  archive.visit(part, {
    numFmt({ numFmtId = "", formatCode = "" }, _, parent) {
      if (parent?.name === "numFmts") patterns.set(numFmtId, formatCode);
    },
    xf({ numFmtId = "0" }, _, parent) {
      if (parent?.name !== "cellXfs") return;
      writers.push(writerFor(patterns.get(numFmtId) ?? getFormatFromId(Number(numFmtId)) ?? "", countsFrom1904));
    },
  });
  return writers;
}

function writerFor(pattern: string, countsFrom1904: boolean): Writer {
  // A postcode or an order number, whose leading zeros are only in the format.
  if (/^00+(\\?[- ]0+)*$/.test(pattern)) {
    return (stored) => (/^\d{1,15}$/.test(stored) ? format(pattern, Number(stored)) : plainNumber(stored));
  }
  const { type } = getFormatInfo(pattern);
  // 15% is stored as 0.15, which is not what a reply would say.
  if (type === "percent") return (stored) => `${plainNumber(String(Number(stored) * 100))}%`;
  const iso = ISO.get(type);
  if (!iso) return plainNumber;
  const offset = countsFrom1904 && type !== "time" ? DAYS_FROM_1900_TO_1904 : 0;
  return (stored) => format(iso, Number(stored) + offset).replace("T00:00:00", "");
}
