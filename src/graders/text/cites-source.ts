import type { PathProblem } from "../../core/errors.js";
import type { GradeDetails, Grader, GraderInput } from "../../core/grade.js";
import { preview } from "../../core/json.js";
import type { Untyped } from "../../core/transcript.js";
import { builtIn } from "../built-in.js";
import { checkOptions } from "../invariants/parts.js";
import { fieldsOf } from "../invariants/values.js";
import { firstFew } from "../pattern.js";
import { fold, hasPhrase } from "../words.js";
import { replyWas } from "./per-task.js";

export interface CitesSourceOptions {
  /** Finds citations in the reply; its first group, if it has one, names the source. */
  pattern?: RegExp;
}

const ADDRESS = /https?:\/\/[^\s<>"'`)\]]+/gi;
/** `[1]`, `[faq.md]` and `(source: faq.md)`, but neither a link's text, a check box nor `list[0]`. */
const LABEL =
  /(?<![\p{L}_])\[\^?(?![ x]\])([^[\]\n]{1,200})\](?!\()|(?<=\p{L})\[([1-9]\d?)\]|\(sources?: ([^()\n]{1,200})\)/giu;
const POSITION = /^(?:doc|source)? ?(\d+)$/i;

/** The reply cites something, and all that it cites is among the sources that the agent had. */
export function citesSource<State = Untyped, Tools = Untyped>(options: CitesSourceOptions = {}): Grader<State, Tools> {
  return builtIn(
    { citesSource: options },
    () => checkOptions(options, ["pattern"], () => checkPattern(options.pattern)),
    (input) => grade(input, options.pattern),
  );
}

function grade({ task, reply, calls, context }: GraderInput, pattern: RegExp | undefined): GradeDetails | true {
  const cited = [...new Set(citationsIn(reply, pattern))];
  if (cited.length === 0) return { pass: false, reason: `The reply cites no source. ${replyWas(reply)}` };

  const results = calls.filter(({ status }) => status === "ok").map(({ result }) => result);
  const passages = context ?? [task.context ?? []].flat();
  const text = textsIn([task.context, context, results]).join("\n");
  if (text === "" && calls.length === 0) {
    const reason = "The reply cites a source, but the trial shows none to check it against. Return them as `context`.";
    return { status: "unknown", reason };
  }
  const [folded, addresses] = [fold(text), new Set(addressesIn(text))];
  const numbered = passages.length > 0 ? passages.length : results.flatMap(passagesOf).length;
  const isKnown = (citation: string): boolean => {
    const [[address], position] = [addressesIn(citation), POSITION.exec(citation)?.[1]];
    if (address) return addresses.has(address);
    if (position === undefined) return hasPhrase(folded, fold(citation));
    return (Number(position) >= 1 && Number(position) <= numbered) || folded.includes(`[${fold(citation)}]`);
  };
  const invented = cited.filter((citation) => !isKnown(citation));
  const reason = `The reply cites ${firstFew(invented, (citation) => preview(citation))}, which is not among its sources.`;
  return invented.length === 0 || { pass: false, score: 1 - invented.length / cited.length, reason };
}

function citationsIn(reply: string, pattern: RegExp | undefined): string[] {
  if (pattern) {
    const everywhere = new RegExp(pattern, `${pattern.flags.replace("g", "")}g`);
    return [...reply.matchAll(everywhere)].map(([whole, name]) => name ?? whole).filter(Boolean);
  }
  const labels = [...reply.matchAll(LABEL)].flatMap((groups) =>
    groups
      .slice(1)
      .join("")
      .split(/[,;] ?/),
  );
  return [...addressesIn(reply), ...labels.map((label) => label.replace(/^sources?: /i, "").trim()).filter(Boolean)];
}

/** Without the part of the page, and without the punctuation that ends a sentence. */
function addressesIn(text: string): string[] {
  return (text.match(ADDRESS) ?? []).map((address) => address.replace(/#.*|[/.,;:!?*]+$/g, "").replace(/\/$/, ""));
}

/** A search gives a list of hits, bare or as one of its fields. */
function passagesOf(result: unknown): unknown[] {
  return [result, ...Array.from(fieldsOf(result), ([, field]) => field)].find(Array.isArray) ?? [result];
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string" || typeof value === "number") return [String(value)];
  return Array.from(fieldsOf(value)).flatMap(([, field]) => textsIn(field));
}

function checkPattern(pattern: unknown): PathProblem[] {
  if (pattern === undefined || pattern instanceof RegExp) return [];
  return [
    { path: ["pattern"], message: `${preview(pattern)} is not valid here.`, remedy: "Give a regular expression." },
  ];
}
