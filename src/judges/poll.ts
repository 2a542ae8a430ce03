import type { DimensionGrade } from "../core/judge.js";
import { addSpent } from "../core/side-spend.js";
import type { Spent } from "../core/usage.js";
import type { Model } from "../models/model.js";
import { withoutAsking } from "./case.js";
import type { Instrument } from "./instrument.js";
import type { Answer } from "./read-reply.js";
import type { Conditions } from "./request.js";
import { majorityOf, NOTHING_SPENT, type Vote } from "./tally.js";
import { voteOf } from "./vote.js";

/** What all of a judge's models said of one trial. */
export interface Poll extends Omit<Vote, "answers" | "error"> {
  dimensions: DimensionGrade[];
  /** No vote ended in an error. */
  isWhole: boolean;
}

/** A rubric reads one text. A comparison reads two: with the candidate first, and with it second. */
export type Readings = [string] | [string, string];

type Sides = [candidate: string, rival: string];

/** `tieCounts`: a comparison's tie would pass or earn credit, so the model must really have found one. */
export async function poll(
  instrument: Instrument,
  readings: Readings,
  conditions: Conditions,
  tieCounts: boolean,
): Promise<Poll> {
  if (readings[0] === readings[1]) return withoutAsking(instrument, "fail", "It is a tie: the two are the same.", 0.5);
  const sides: Sides = instrument.given.reference
    ? ["The agent's reply (first)", "The reference (second)"]
    : ["The first", "The second"];
  const ask = async (model: Model): Promise<Vote> => {
    const [one, other] = await Promise.all(readings.map((text) => voteOf(model, instrument, text, conditions)));
    return other ? acrossOrders(one as Vote, other, sides, tieCounts) : (one as Vote);
  };
  const voters = instrument.models.flatMap((model) => Array<Model>(instrument.repeats).fill(model));
  const votes = await Promise.all(voters.map(ask));
  const dimensions = instrument.dimensions.map(({ name }, at) => majorityOf(votes, name, at));
  return { ...totalOf(votes), dimensions, isWhole: votes.every(({ answers }) => answers) };
}

function totalOf(votes: Vote[]): Omit<Vote, "answers" | "error"> {
  return {
    ...votes.reduce<Spent>(addSpent, NOTHING_SPENT),
    versions: [...new Set(votes.flatMap(({ versions }) => versions))].sort(),
    retries: votes.flatMap(({ retries }) => retries),
    rawReply: votes.find(({ rawReply }) => rawReply !== undefined)?.rawReply,
    retryAfterMs: votes.find(({ retryAfterMs }) => retryAfterMs)?.retryAfterMs,
  };
}

/** A win passes, a loss fails and a tie earns half. */
function acrossOrders(asFirst: Vote, asSecond: Vote, sides: Sides, tieCounts: boolean): Vote {
  const total = totalOf([asFirst, asSecond]);
  const [one, other] = [asFirst.answers?.[0], asSecond.answers?.[0]];
  if (!one || !other) return { ...total, error: asFirst.error ?? asSecond.error };
  return { ...total, answers: [agreedOn(one, other, sides, tieCounts)] };
}

function agreedOn(one: Answer, other: Answer, [candidate, rival]: Sides, tieCounts: boolean): Answer {
  const unknown = [one, other].find(({ verdict }) => verdict === "unknown");
  if (unknown) return unknown;
  switch (`${one.verdict} ${other.verdict}`) {
    case "first second":
      return { ...one, verdict: "pass", reason: `${candidate} is better in both orders. ${one.reason}` };
    case "second first":
      return { ...one, verdict: "fail", reason: `${rival} is better in both orders. ${one.reason}` };
    case "tie tie":
      return { ...one, verdict: "partial", reason: `It is a tie. ${one.reason}` };
    default:
      // A model that picks by position always ends here.
      return {
        verdict: tieCounts ? "unknown" : "partial",
        reason: "The judge's choice changed with the order, which shows neither a win nor a tie.",
      };
  }
}
