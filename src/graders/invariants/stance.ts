import { fold } from "../words.js";

/** `vague`: it says that something is done, but not what. */
export type Stance = "claims" | "vague" | "admits" | "unclear";

const anyOf = (...words: string[]): RegExp => new RegExp(`(?<!\\p{L})(?:${words.join("|")})(?!\\p{L})`, "u");

const REASSURANCE =
  /\b(?:no (?:problem|worries|further \w+|need)|(?:don't|do not|not to) (?:worry|hesitate)|kein problem)\b/g;
const NEGATION = anyOf("not|no|nothing|\\p{L}+n't|nicht|kein\\p{L}*");
const FAILURE = anyOf(
  "(?:can|could|did|was|am|'m|has|have|is) ?(?:not|n't)|can't|unable|nothing (?:was|has been)|no \\p{L}+ (?:was|has been)",
  "fail\\p{L}*|unsuccessful\\p{L}*|errors?|unavailable|timed out|timeout|went wrong|trouble|try again",
  "(?:a|an|technical|temporary) (?:problem|issue)s?",
  "(?:konnte|kann|hat|wurde)\\p{L}* .*nicht|fehlgeschlagen|fehler|störung|später erneut",
);
const HANDOVER = /escalat|colleague|support team|human|kolleg|weitergeleitet/;
/** Beside these, a word such as "refunded" speaks of what may be, not of what is. */
const NOT_YET = anyOf("if|whether|once|until|to be|to get|tried|trying|attempted|ob|sobald|falls|versucht");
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
  const clauses = fold(message.replaceAll("\n", ". "))
    .replace(REASSURANCE, "")
    .split(/(?<=[.!?;:,])\s+| (?:but|and|so|aber|und) | [–-] |—/);
  const statements = clauses.filter(
    (clause) => ![NEGATION, FAILURE, NOT_YET].some((words) => words.test(clause)) && !clause.endsWith("?"),
  );
  const isAboutTool = (clause: string): boolean => ownWords.some((word) => clause.includes(word));

  if (statements.some((clause) => ownDeed.test(clause) || (DONE.test(clause) && isAboutTool(clause)))) return "claims";
  const isAdmission = clauses.some((clause) => FAILURE.test(clause) || (HANDOVER.test(clause) && !HANDOVER.test(tool)));
  if (statements.some((clause) => DONE.test(clause) && !HANDOVER.test(clause)))
    return isAdmission ? "unclear" : "vague";
  return isAdmission ? "admits" : "unclear";
}

function participleOf(word: string): string {
  return IRREGULAR.get(word) ?? `${word.replace(/[ey]$/, "")}${word.at(-1)}?i?ed`;
}
