// Which unknown columns must not quietly become data.
import { distance } from "fastest-levenshtein";
import { looseName } from "./table-grid.js";

/** Words in their own right, though one letter from a known name. */
const ORDINARY = new Set(
  "date content contest stage season tage users steps states king mind tax land long grade".split(" "),
);

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"));
const LIKE_A_CHECK = anyOf(
  /expect|erwart|groundtruth|assert|rubric|criteri|kriteri|forbidden|prohibited|verboten|unerlaubt/,
  /^(?:soll|must|muss|should|darf|evaluator)|[^a-z]soll|(?:contains?|enthält|enthalten|keywords?|schlüsselwörter)$/,
  /^(?:(?:required|allowed|correct|right|gold|golden|reference|target)(?:tool|call|action|function|arg|param))/,
  /^(?:calls|toolcall|function|functioncalls?|funktion|actions?|aktion(?:en)?|match|checks?|prüfung)$/,
);
/** Beside a ground truth these are notes or recordings. Without one, they may be it. */
const LIKE_AN_ANSWER = anyOf(
  /answers?(?![a-z])|antwort(?:en)?(?![a-z])|solution(?<!resolution)$|lösung(?<!auflösung)$|^(?:desired|gewünscht)/,
  /^(?:gold|golden|ideal|correct|richtige?s?|korrekte?s?|reference|referenz|target)(?:response|reply|output|result|ergebnis)?$/,
  /^(?:outputs?|label|completion)$/,
);

/** What a column stands among. */
export interface Neighbours {
  /** The names that it may be a slip for. */
  known: string[];
  hasAnswer: boolean;
  /** By loose name, the tools' arguments, if a column names a tool and none gives its arguments. */
  openArguments?: Map<string, string>;
}

export function doubtAbout(heading: string, { known, hasAnswer, openArguments }: Neighbours): string | undefined {
  const [loose, quoted] = [looseName(heading), JSON.stringify(heading)];
  const argument = openArguments?.get(loose);
  if (argument) return `A tool has this argument. To check it, write columns: { ${quoted}: "args.${argument}" }.`;
  if (ORDINARY.has(loose)) return undefined;
  const meant = known.find((name) => isSlipFor(looseName(name), loose));
  if (meant && !known.some((name) => looseName(name) === loose)) return `Did you mean "${meant}"?`;
  if (!LIKE_A_CHECK.test(loose) && (hasAnswer || !LIKE_AN_ANSWER.test(loose))) return undefined;
  return `It looks like a check, and nothing would check it. Map it to what it holds, such as "expect.answer" or "expect.says".`;
}

function isSlipFor(known: string, loose: string): boolean {
  if (known.length < 4) return false;
  const letters = (word: string): string => [...word].sort().join("");
  const slips = distance(known, loose);
  return slips <= (known.length < 8 ? 1 : 2) || (slips === 2 && letters(known) === letters(loose));
}
