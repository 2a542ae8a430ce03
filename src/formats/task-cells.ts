// What people and spreadsheets write in a cell, and what it means.
import { isSetupError, SetupError } from "../core/errors.js";
import { preview } from "../core/json.js";
import { parseJsonCell } from "./json-tasks.js";
import { PLACEHOLDER } from "./task-sheet.js";

/** A value whose spelling does not tell its type. The place where it is used does. */
export class Written {
  constructor(
    readonly text: string,
    /** The decimal sign, if it is known. */
    readonly decimal?: string,
    /** The column that it comes from, if it may be used in another. */
    readonly heading?: string,
  ) {}

  toString(): string {
    return this.text;
  }

  toJSON(): string {
    return this.text;
  }
}

/** The caller adds file, line and column. */
export function refuse(message: string, remedy: string): never {
  throw new SetupError({ message, remedy });
}

const FLAGS = new Map([
  ...["true", "wahr", "yes", "y", "ja", "j", "x", "1"].map((word) => [word, true] as const),
  ...["false", "falsch", "no", "n", "nein", "0"].map((word) => [word, false] as const),
]);

export function flagOf(value: unknown): boolean {
  const flag = FLAGS.get(String(value).toLowerCase());
  return flag ?? refuse(`${preview(value, 40)} is neither yes nor no.`, "Write true or false, yes or no, or 1 or 0.");
}

/** A number or truth value where a text belongs is its spelling. Lists are converted item by item. */
export function textOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(textOf);
  return value instanceof Written || typeof value === "number" || typeof value === "boolean" ? String(value) : value;
}

/** A spreadsheet shows a long id as 1.23457E+15, and saves it so. */
export function withAllDigits(text: string): string {
  if (!/^\d(?:[.,]\d+)?E\+\d\d$/i.test(text)) return text;
  return refuse(`A spreadsheet has rounded this to ${text}.`, "Format the column as text, and enter the value again.");
}

const GROUPED = (decimal: string, group: string): RegExp =>
  new RegExp(
    `^([+-]?)(\\d+|[1-9]\\d{0,2}(?:[${group} '’\u00a0\u202f]\\d{3})+)?(?:[${decimal}](\\d+))?(e[+-]?\\d{1,2})?$`,
    "i",
  );
const NUMBERS = Object.entries({ ".": GROUPED(".", ","), ",": GROUPED(",", ".") });

/** Each number that the text may mean, with a decimal point and no grouping: two for 1.200, and none for a word. */
export function readingsOf({ text, decimal }: Written): string[] {
  const readings = new Map<string, string>();
  for (const [sign, pattern] of NUMBERS) {
    const [, minus, whole, fraction, exponent = ""] = pattern.exec(text.replace("−", "-")) ?? [];
    if (!whole && !fraction) continue;
    const digits = whole?.replace(/\D/g, "") ?? "0";
    readings.set(sign, `${minus === "-" ? "-" : ""}${digits}${fraction ? `.${fraction}` : ""}${exponent}`);
  }
  const settled = decimal && readings.get(decimal);
  return settled ? [settled] : [...new Set(readings.values())];
}

export function numberOf(written: Written): number {
  const bare = written.text.replace(/^[€$£]\s*|\s*(?:[€$£]|EUR|USD|CHF)$/, "");
  const [reading, other] = readingsOf(new Written(bare, written.decimal)).map(Number);
  if (reading === undefined) refuse(`${preview(written, 40)} is not a number.`, "Write one such as 12.5 or 12,5.");
  if (other !== undefined) {
    const remedy = 'Write it so that it has one meaning, or set `decimal` in `tasks` to "." or ",".';
    refuse(`${written} could mean ${reading} or ${other}.`, remedy);
  }
  if (Math.abs(reading) <= Number.MAX_SAFE_INTEGER) return reading;
  return refuse(`The number ${written} is too large to keep its digits.`, "Let the tool take it as text.");
}

/** Only a spelling that a number gives back, so that 01067 and 1.10 lose nothing. */
export function exactNumber(text: string): number | undefined {
  const number = Number(text);
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER && String(number) === text ? number : undefined;
}

/** 31.01.2027 as 2027-01-31, with its time if it has one. Any other text stays as it is. */
export function isoDate(text: string): string {
  const [, day = "", month = "", year, hour, minute, second = ":00"] =
    /^(0?[1-9]|[12]\d|3[01])\.(0?[1-9]|1[0-2])\.([12]\d{3})(?: (\d\d?)(:\d\d)(:\d\d)?)?$/.exec(text) ?? [];
  if (!year) return text;
  const date = `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`;
  return hour ? `${date}T${hour.padStart(2, "0")}${minute}${second}` : date;
}

const MONTHS = "jan feb m[aä]r apr ma[iy] jun jul aug sep o[ck]t nov de[cz]"
  .split(" ")
  .map((name) => new RegExp(`^${name}`, "i"));

/** The one day that a date in any order stands for; undefined for 01/02/2027, which stands for two. */
export function dayOf(text: string): string | undefined {
  const parts = text.split(/[\s,./-]+/);
  const year = parts.find((part) => /^[12]\d{3}$/.test(part));
  const [first = "", second = "", ...more] = parts.filter((part) => part !== year);
  const monthIn = (part: string): number => MONTHS.findIndex((name) => name.test(part)) + 1 || Number(part);
  const orders =
    parts[0] === year
      ? [[first, second]]
      : [
          [first, second],
          [second, first],
        ];
  const days = orders.map(([month = "", day]) => isoDate(`${day}.${monthIn(month)}.${year}`));
  const [only, other] = new Set(days.filter((day) => /^\d{4}-/.test(day)));
  return other === undefined && more.length === 0 ? only : undefined;
}

/** A cell's value where nothing says which type it has: the same in whichever country the file was saved. */
export function plainValue(written: Written): string | number | boolean {
  const { text } = written;
  if (/^(?:true|false|wahr|falsch)$/i.test(text)) return flagOf(text);
  // A leading zero or plus, an exponent or a space marks an id or a phone number.
  if (!/^[-−]?(?!0\d)\d(?:[\d.,]*|[\d\s'’]+[.,]\d+)$/.test(text)) return isoDate(text);
  const [reading, other] = readingsOf(written);
  if (reading === undefined) return isoDate(text);
  const mayBeAddress = /^\d+(?:\.\d+){2,}$/.test(text) && !written.decimal;
  return other !== undefined || mayBeAddress ? text : (exactNumber(reading) ?? reading);
}

export const looksLikeJson = (value: unknown): value is string =>
  typeof value === "string" && /^(?:\[|\{(?!\{))/.test(value);

const STRING_OR_PLACEHOLDER = new RegExp(`("(?:[^"\\\\]|\\\\.)*")|${PLACEHOLDER.source}`, "gu");

/** The list or object in a cell. Word's quotes, single quotes and a placeholder without quotes are understood. */
export function jsonIn(text: string): unknown {
  let first: SetupError | undefined;
  for (const quotes of [undefined, /[“”„‟«»]/g, /['‘’‚]/g]) {
    let source = quotes ? text.replace(quotes, '"').replaceAll("\u00a0", " ") : text;
    if (source.includes("{{")) source = source.replace(STRING_OR_PLACEHOLDER, (all, string) => string ?? `"${all}"`);
    try {
      return parseJsonCell(source);
    } catch (error) {
      if (!isSetupError(error)) throw error;
      if (!error.message.includes("not valid JSON")) throw error;
      first ??= error;
    }
  }
  const message = first?.problems[0]?.message.replace("at column", "at character") ?? "";
  return refuse(message, 'Write JSON, such as {"orderId": "A-1", "amount": 12.5}.');
}

/** A list in JSON, or the parts between separators. */
export function listIn(value: unknown, separator: RegExp): unknown {
  const text = textOf(value);
  if (typeof text !== "string") return text;
  if (/^\[\s*(?:["'“„‘‚].*)?\]$/s.test(text)) return textOf(jsonIn(text));
  return text
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);
}
