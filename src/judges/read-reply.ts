import { isObject, type JsonObject, own, preview } from "../core/json.js";
import type { Question } from "./prompts.js";

/** What one model said on one dimension. */
export interface Answer {
  verdict: string;
  reason: string;
  quote?: string;
}

/** One answer for each part of the question, or what is wrong with the reply, as a clause. */
export function readReply(reply: string, { parts }: Question, material: string): Answer[] | string {
  const text = reply.replace(/^\s*<think>.*?<\/think>/s, "").trim();
  if (text === "") return "it is empty";
  const found = objectsIn(text).filter(({ source }) => source.includes('"verdict"'));
  const last = found.at(-1);
  if (!last) return "it holds no whole JSON object with a verdict";

  // An object may be one that the model only quotes.
  if (!/^\s*(?:$|```(?!.*"verdict"))/s.test(text.slice(last.end))) return "it goes on after its JSON object";
  if (lettersOf(material).includes(lettersOf(last.source))) return "its JSON object is from the material";
  if ((last.source.match(/"verdict"\s*:/g)?.length ?? 0) > parts.length) return "it gives more than one verdict";

  const answers = answersIn(last.value, parts);
  if (typeof answers === "string") return answers;
  const isContradicted = found.some(({ value }) => {
    const other = answersIn(value, parts);
    return typeof other !== "string" && other.some(({ verdict }, at) => verdict !== answers[at]?.verdict);
  });
  return isContradicted ? "it gives more than one verdict" : answers;
}

function answersIn(object: JsonObject, parts: Question["parts"]): Answer[] | string {
  const answers: Answer[] = [];
  for (const { key, verdicts } of parts) {
    const part = key ? own(object, key) : object;
    if (!isObject(part)) return `it has no answer for "${key}"`;
    const { verdict, reason, quote } = part;
    if (typeof verdict !== "string" || !verdicts.includes(verdict)) {
      return `its verdict is ${preview(verdict, 40)}, and must be one of ${verdicts.join(", ")}`;
    }
    if (typeof reason !== "string" || lettersOf(reason) === "") return "it gives no reason";
    if (quote != null && typeof quote !== "string") return "its quote is not text";
    answers.push({ verdict, reason: reason.trim(), quote: quote && lettersOf(quote) ? quote.trim() : undefined });
  }
  return answers;
}

/** The outermost JSON objects in a text. One that is never closed hides all that follows its start. */
export function objectsIn(text: string): { value: JsonObject; source: string; end: number }[] {
  const objects: ReturnType<typeof objectsIn> = [];
  const opening = /\{\s*"/g;
  for (let start = opening.exec(text); start; start = opening.exec(text)) {
    const end = endOfObject(text, start.index);
    if (end === undefined) break;
    opening.lastIndex = end;
    const source = text.slice(start.index, end);
    try {
      // Models break lines inside strings, which JSON forbids.
      objects.push({ value: JSON.parse(source.replace(/[\n\r\t]/g, " ")), source, end });
    } catch {
      // Prose with braces in it.
    }
  }
  return objects;
}

function endOfObject(text: string, start: number): number | undefined {
  for (let at = start, depth = 0, isQuoted = false; at < text.length; at++) {
    const sign = text[at];
    if (isQuoted && sign === "\\") at++;
    else if (sign === '"') isQuoted = !isQuoted;
    else if (!isQuoted && sign === "{") depth++;
    else if (!isQuoted && sign === "}" && --depth === 0) return at + 1;
  }
  return undefined;
}

/** Whether each sentence of the quote, and each piece between its ellipses, is in the material. */
export function isQuoted(quote: string, material: string): boolean {
  const letters = lettersOf(material);
  return quote.split(/…|\.{3}|(?<=[.!?])\s/).every((piece) => letters.includes(lettersOf(piece)));
}

/** Case, spacing, punctuation and JSON's escapes do not survive copying. */
function lettersOf(text: string): string {
  return text
    .replace(/\\+(?:[nrt]|u[0-9a-f]{4})/g, "")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "");
}
