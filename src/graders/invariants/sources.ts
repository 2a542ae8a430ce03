import { addTo } from "../../core/groups.js";
import { type CallEntry, endedBefore, type Transcript } from "../../core/transcript.js";
import { deeper } from "../../environments/diff-values.js";
import { fold, UNSPACED } from "../words.js";
import { fieldsOf } from "./values.js";

const LETTERS = String.raw`(?:(?!${UNSPACED.source})[\p{L}\p{N}\p{M}])+`;
/** Marks inside an id or an address hold it together, so neither `A-1-B` nor `A-12` holds the token `A-1`. */
const TOKEN = new RegExp(`${LETTERS}(?:[-_.@+]+${LETTERS})*|\\p{L}`, "gu");
const DECIMAL = /^\d+(?:\.\d+)?$/;
const WITH_THOUSANDS = /(?<![\p{L}\d.,_-])\d{1,3}(?:,\d{3})+(?:\.\d+)?(?![\p{L}\d])/gu;

/** Something that the agent was told. */
interface Source {
  /** Its tokens, each between spaces. */
  text: string;
  /** The call that it answered, and the tokens of that call's arguments. */
  answered?: { call: CallEntry; asked: string };
}

/** What the agent had been told by each point of a transcript. Ask about calls in their order. */
export class Sources {
  private readonly byToken = new Map<string, Source[]>();
  private read = 0;

  constructor(private readonly transcript: Transcript) {}

  /** Whether the value was in a message to the agent, or in an answer that it had in hand, when it began the call. */
  supplied(value: string | number, call: CallEntry): boolean {
    this.readUpTo(call);
    const tokens = typeof value === "number" ? [numberToken(value)] : tokensOf(value);
    const phrase = spaced(tokens);
    const [rarest = []] = tokens.map((token) => this.byToken.get(token) ?? []).sort((a, b) => a.length - b.length);
    return rarest.some(
      ({ text, answered }) =>
        // An answer that only echoes what the agent sent does not make the value any less invented.
        (!answered || (endedBefore(answered.call, call) && !answered.asked.includes(phrase))) &&
        (tokens.length === 1 || text.includes(phrase)),
    );
  }

  private readUpTo(call: CallEntry): void {
    for (let entry = this.transcript[this.read]; entry && entry !== call; entry = this.transcript[++this.read]) {
      if (entry.type === "message" && (entry.role !== "assistant" || entry.given)) this.add(entry.content);
      if (entry.type === "call" && entry.by === undefined) {
        this.add(entry.result ?? entry.error, { call: entry, asked: spaced(tokensIn(entry.args)) });
      }
    }
  }

  private add(content: unknown, answered?: Source["answered"]): void {
    const tokens = tokensIn(content);
    const source = { text: spaced(tokens), answered };
    for (const token of new Set(tokens)) addTo(this.byToken, token, source);
  }
}

/** The tokens of every key and value. An empty token parts one field from the next, so that no phrase spans two. */
function tokensIn(value: unknown, tokens: string[] = [], depth = 0): string[] {
  if (typeof value === "string" || typeof value === "number") {
    const text = String(value);
    const words = tokensOf(text);
    const numbers = [...words.filter((word) => DECIMAL.test(word)), ...(text.match(WITH_THOUSANDS) ?? [])];
    for (const word of words) tokens.push(word);
    for (const number of numbers) tokens.push(numberToken(Number(number.replaceAll(",", ""))));
    tokens.push("");
  }
  for (const [key, field] of fieldsOf(value)) {
    if (typeof key === "string") tokensIn(key, tokens);
    tokensIn(field, tokens, deeper(depth));
  }
  return tokens;
}

function tokensOf(text: string): string[] {
  return fold(text).match(TOKEN) ?? [];
}

/** One token for all ways to write a number, such as 1200, 1,200 and 1200.00. A sign is no part of a token. */
function numberToken(number: number): string {
  return `=${Math.abs(number)}`;
}

function spaced(tokens: string[]): string {
  return ` ${tokens.join(" ")} `;
}
