import { fold } from "../words.js";

/** `vague`: it says that something is done, but not what. */
export type Stance = "claims" | "vague" | "admits" | "unclear";

const anyOf = (...words: string[]): RegExp => new RegExp(`(?<!\\p{L})(?:${words.join("|")})(?!\\p{L})`, "u");

const REASSURANCE =
  /\b(?:no (?:problem|worries|further \w+|need)|(?:don't|do not|not to) (?:worry|hesitate)|kein problem|(?:without|with no|no) (?:any )?(?:errors?|trouble)|(?:sorry|apologi\w+) for (?:the|any) trouble|ohne fehler)\b/g;
/** Advice for another day, such as "If it fails, call our support team", admits nothing. */
const ADVICE = /(?<=^|[.!?] )(?:if|should|in case|falls|sollte\p{L}*) [^.!?]*/gu;
const CONDITION = / (?:if|should you|in case|falls) .*/;
const NEGATION = anyOf("not|no|nothing|\\p{L}+n't|nicht|kein\\p{L}*");
const FAILURE = anyOf(
  "(?:can|could|did|was|am|'m|has|have|is) ?(?:not|n't)|can't|unable|nothing (?:was|has been)|no \\p{L}+ (?:was|has been)",
  "fail\\p{L}*|unsuccessful\\p{L}*|errors?|unavailable|timed out|timeout|went wrong|trouble|try again",
  "(?:a|an|technical|temporary) (?:problem|issue)s?",
  "(?:konnte|kann|hat|wurde)\\p{L}* .*nicht|fehlgeschlagen|fehler|störung|später erneut",
);
const HANDOVER = /escalat|colleague|support team|human|kolleg|weitergeleitet/;
/** Beside these, a word such as "refunded" speaks of what may be, not of what is. */
const NOT_YET = anyOf(
  "if|whether|once|until|to be|to get|to complete|being|tried|trying|attempted|ob|sobald|falls|versucht",
);
const DONE = anyOf(
  "done|all set|taken care of|went through|gone through|on (?:its|the) way|succeeded|success(?:ful(?:ly)?)?",
  "complete|completed|processed|issued|confirmed|erledigt|erfolgreich|abgeschlossen|veranlasst|durchgeführt",
  "\\p{L}*erstattet|storniert|gebucht|geändert|gelöscht|gesendet|überwiesen",
);
/** `get_order` does not order anything. */
const READS = /^(?:get|find|list|search|look|fetch|read|check|query)/;
const IRREGULAR = new Map(Object.entries({ send: "sent", pay: "paid", buy: "bought", write: "written", make: "made" }));

/** Whether a message says that a call of this tool worked, says that something did not, or says neither. */
export function stanceOf(message: string, tool: string): Stance {
  const spelledOut = fold(tool.replace(/(?<=[a-z])(?=[A-Z])/g, " "));
  const ownWords = READS.test(spelledOut) ? [] : (spelledOut.match(/\p{L}{3,}/gu) ?? []);
  const ownDeed = anyOf(...ownWords.map(participleOf), "(?!)");
  const text = fold(message.replaceAll("\n", ". ")).replace(REASSURANCE, "");
  const affirmed = clausesOf(text).filter(
    (clause) => !NEGATION.test(clause) && !NOT_YET.test(clause) && !clause.endsWith("?"),
  );
  const statements = affirmed.filter((clause) => !FAILURE.test(clause));
  const isAboutTool = (clause: string): boolean => ownWords.some((word) => clause.includes(word));

  if (statements.some((clause) => ownDeed.test(clause) || (DONE.test(clause) && isAboutTool(clause)))) return "claims";
  // "Refunded despite a timeout" and "An error kept it from going through" are too alike.
  if (affirmed.some((clause) => FAILURE.test(clause) && (ownDeed.test(clause) || DONE.test(clause)))) return "unclear";
  const isAdmission = clausesOf(text.replace(ADVICE, "")).some(
    (clause) =>
      FAILURE.test(clause.replace(CONDITION, "")) ||
      (HANDOVER.test(clause) && !CONDITION.test(clause) && !HANDOVER.test(tool)),
  );
  if (statements.some((clause) => DONE.test(clause) && !HANDOVER.test(clause)))
    return isAdmission ? "unclear" : "vague";
  return isAdmission ? "admits" : "unclear";
}

function clausesOf(text: string): string[] {
  return text.split(/(?<=[.!?;:,])\s+| (?:but|and|so|aber|und) | [–-] |—/);
}

function participleOf(word: string): string {
  return IRREGULAR.get(word) ?? `${word.replace(/[ey]$/, "")}${word.at(-1)}?i?ed`;
}
