import { isValidPhoneNumber } from "libphonenumber-js/min";
import { isNamedOtherwise, type PersonalDatum, possibleEnds, standalone, wordsBefore } from "./personal-text.js";

const COUNTRIES = ["DE", "PL", "GB", "US"] as const;
const CANDIDATE = standalone("(?:\\(?\\+|\\()?\\d(?:[ \\u00a0./()–-]{0,3}\\d){6,16}");
const CUE =
  /\b(?:tele)?phone|\btel\b|telefon|\bmobil|\bcell|\bcall|\bfax|whatsapp|\bsms|\btext me|\breach|handy|\bruf|[ck]ruf|anruf|erreich|dzwo[nń]|kom[oó]rk/i;
const DATE = /^(?:\d{1,2}([./-]) ?\d{1,2}\1 ?(?:\d{4}|\d\d)|(?:19|20)\d\d([./-]?)[01]\d\2[0-3]\d)(?!\d)/;

/** Ways to write a number that show it to be a phone's. Almost any digits are a valid number in Germany. */
const TELLING_FORMS = [
  /^\(?\+/,
  /^00[1-9]\d{0,2} /,
  /^(?:1[ -])?(?:\(\d{3}\) ?\d{3}[ -]|\d{3}-\d{3}-|\d{3}\.\d{3}\.)\d{4}$/,
  /^01[5-7]\d{8,9}$/,
  /^\(?0[1-9]\d{1,3}(?:\) ?| ?\/ ?|\s)\d{3}(?:[\s-]?\d){3,6}$/,
  /^01[5-7]\d\d?-\d{7,8}$/,
  /^[5-7]\d\d([\s-])\d{3}\1(?!000)\d{3}$/,
];
/** The drama numbers of North America and Britain belong to nobody. */
const FICTIONAL = /^1?\d{3}55501\d\d$|^(?:44|0)(?:7700900|2079460)\d{3}$/;
const MIN_DIGITS = 7;

/** Numbers of any country with its prefix, and German, Polish, British and North American ones without. */
export function findPhones(text: string): PersonalDatum[] {
  const found: PersonalDatum[] = [];
  CANDIDATE.lastIndex = 0;
  for (let match = CANDIDATE.exec(text); match; match = CANDIDATE.exec(text)) {
    const { 0: written, index: start } = match;
    const before = wordsBefore(text, start);
    const isCued = CUE.test(before);
    const isInsideNumber = /(?<![\p{L}\d.:-])\d{1,4}\s$/u.test(before) && /^\d/.test(written);
    const ends = DATE.test(written) || (isInsideNumber && !isCued) ? [] : possibleEnds(written);
    // Digits alone after "+" or a cue may be cut anywhere; without either, the whole must look like a number.
    const tried = isCued || /^\(?[+0]/.test(written) ? ends : ends.slice(0, 1);
    const length = tried.find((end) => isPhone(written.slice(0, end), isCued));
    const isFound = length !== undefined && (written[0] === "+" || !isNamedOtherwise(text, start, start + length));
    if (isFound && !FICTIONAL.test(written.slice(0, length).replace(/\D/g, "")) && !isAmount(text, start + length))
      found.push({ kind: "phone", start, end: start + length });
    CANDIDATE.lastIndex = start + (length ?? 1);
  }
  return found;
}

function isAmount(text: string, end: number): boolean {
  return isNamedOtherwise(text.slice(end, end + 10), 0, 0);
}

function isPhone(written: string, isCued: boolean): boolean {
  if (written.replace(/\D/g, "").length < MIN_DIGITS || !/\d$/.test(written)) return false;
  if (!isCued && !TELLING_FORMS.some((form) => form.test(written))) return false;
  // At home a German number begins with 0.
  const countries = /^\(?[+0]/.test(written) ? COUNTRIES : COUNTRIES.slice(1);
  return countries.some((country) => isValidPhoneNumber(written.replace(/^\(\+/, "+("), country));
}
