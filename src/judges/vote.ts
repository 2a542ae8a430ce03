import { isInfraError, isSetupError, MAX_WAIT_MS, messageOf } from "../core/errors.js";
import { preview } from "../core/json.js";
import { addSpent } from "../core/side-spend.js";
import type { Spent } from "../core/usage.js";
import { costOf } from "../models/cost.js";
import { type Generation, NoAnswer, Rejection } from "../models/generate.js";
import type { Model } from "../models/model.js";
import { redactText } from "../privacy/secrets.js";
import type { Instrument } from "./instrument.js";
import { type Answer, isQuoted, readReply } from "./read-reply.js";
import { type Conditions, generateAsAble, TOO_LONG } from "./request.js";
import { NOTHING_SPENT, type Vote } from "./tally.js";

const MAX_READINGS = 3;
const MAX_RAW_REPLY = 20_000;
/** About a million tokens. */
const MAX_CHARACTERS = 4_000_000;
const NEVER_CUT = "A transcript is never cut to fit; use a judge model with a larger context.";

/** Asks one model once, and again where that can help. It rejects only for bad setup. */
export async function voteOf(model: Model, instrument: Instrument, material: string, on: Conditions): Promise<Vote> {
  const vote: Vote = { ...NOTHING_SPENT, versions: [], retries: [] };
  if (material.length > MAX_CHARACTERS) {
    const error = `The trial has ${material.length} characters, and a judge reads at most ${MAX_CHARACTERS}. It is never cut to fit.`;
    return { ...vote, error };
  }
  const { question } = instrument;
  let [correction, hasMisquoted, hasTimedOut] = ["", false, false];
  for (let readings = 0; ; ) {
    const prompt = `${material}\n\n${question.reminder}${correction}`;
    let reply: Generation;
    try {
      reply = await generateAsAble(model, instrument, prompt, on, vote.retries);
    } catch (error) {
      if (isSetupError(error)) throw error;
      if (!(error instanceof NoAnswer) || hasTimedOut) return { ...vote, ...failureOf(error, model) };
      hasTimedOut = true;
      vote.retries.push(error.message);
      continue;
    }
    Object.assign(vote, addSpent(vote, await spentOn(reply, model, on)));
    if (wasCutByServer(reply, material)) {
      const error = `${model.name} read only ${reply.usage?.inputTokens} tokens, so its server cut the transcript. Give it a larger context.`;
      return { ...vote, error };
    }

    const read = reply.isCutOff ? "it was cut off" : readReply(reply.text, question, material);
    const isLast = ++readings === MAX_READINGS;
    if (typeof read === "string") {
      const raw = redactText(reply.text);
      const error = `The reply of ${model.name} could not be read: ${read}. It was ${preview(raw, 200)}.`;
      if (isLast) return { ...vote, error, rawReply: raw.slice(0, MAX_RAW_REPLY) };
      vote.retries.push(error);
      correction = `\nAn earlier reply could not be read: ${read}.`;
      continue;
    }
    const misquoted = read.filter(({ quote }) => quote && !isQuoted(quote, material));
    if (misquoted.length === 0 || hasMisquoted || isLast) {
      const answers = read.map((answer) => (misquoted.includes(answer) ? unfounded(answer) : answer));
      return { ...vote, versions: [reply.version], answers };
    }
    hasMisquoted = true;
    vote.retries.push(unfounded(misquoted[0] as Answer).reason);
    correction = "\nAn earlier reply quoted words that are not in the material. Copy a few words exactly, or none.";
  }
}

export async function spentOn({ usage }: Generation, { name }: Model, { prices }: Conditions): Promise<Spent> {
  return { usage: usage ?? null, costUsd: usage ? await costOf(usage, name, prices) : null };
}

function failureOf(error: unknown, { name }: Model): Pick<Vote, "error" | "retryAfterMs"> {
  const said = redactText(messageOf(error));
  if (error instanceof Rejection) return { error: TOO_LONG.test(said) ? `${said} ${NEVER_CUT}` : said };
  const retryAfterMs = isInfraError(error) && (error.retryAfterMs ?? 0) > MAX_WAIT_MS ? error.retryAfterMs : undefined;
  return { error: `${name} could not be asked. ${said}`, retryAfterMs };
}

/** Some local servers drop what does not fit without a word. No context is under 1,024 tokens, and a word takes one or more. */
function wasCutByServer({ usage }: Generation, material: string): boolean {
  if (!usage || usage.inputTokens < 1024) return false;
  return (material.match(/[\p{L}\p{N}]+/gu)?.length ?? 0) > usage.inputTokens * 1.1;
}

function unfounded({ verdict, quote }: Answer): Answer {
  const reason = `Its verdict "${verdict}" rests on words that are not in the transcript: ${preview(quote)}.`;
  return { verdict: "unknown", reason };
}
