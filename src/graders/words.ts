const WORD = /[\p{L}\p{N}\p{M}]/u;
/** Scripts in which no space marks where a word ends, or in which particles attach to it. */
export const UNSPACED =
  /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Tibt}]/u;

/** Text without the differences that a reader passes over: letter case, kinds of space and apostrophe, Unicode forms. */
export function fold(text: string): string {
  // Through upper case, so that ß meets ss. Turkish İ comes out as an i with a second dot.
  const lower = text.normalize("NFKC").toUpperCase().toLowerCase().replaceAll("i\u0307", "i");
  return lower.replaceAll("’", "'").replace(/\s+/g, " ").trim();
}

/** Whether the phrase occurs as whole words and whole numbers. Both texts must be folded. */
export function hasPhrase(text: string, phrase: string): boolean {
  if (phrase === "") return false;
  for (let at = text.indexOf(phrase); at !== -1; at = text.indexOf(phrase, at + 1)) {
    const end = at + phrase.length;
    const zeros = /\d$/.test(phrase) ? trailingZeros(phrase, text.slice(end, end + 8)) : 0;
    if (isBoundary(text, at) && (isBoundary(text, end) || isBoundary(text, end + zeros))) return true;
  }
  return false;
}

/** 40 is also written 40.00, and 40.5 also 40.50. Three zeros would be thousands. */
function trailingZeros(phrase: string, rest: string): number {
  return (/[.,]\d+$/.test(phrase.slice(-8)) ? /^0/ : /^[.,]00?/).exec(rest)?.[0].length ?? 0;
}

function isBoundary(text: string, at: number): boolean {
  const before = text.slice(Math.max(0, at - 2), at);
  const after = text.slice(at, at + 3);
  const [left = "", right = ""] = [[...before].at(-1), [...after][0]];
  if (/\d$/.test(before) ? /^[.,]\d/.test(after) : /\d[.,]$/.test(before) && /^\d/.test(after)) return false;
  // An apostrophe ends a word, as in "Ada's", but "can't" does not say "can".
  if (left === "n" && /^'t\b/.test(after)) return false;
  return !WORD.test(left) || !WORD.test(right) || UNSPACED.test(left) || UNSPACED.test(right);
}
