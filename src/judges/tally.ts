import type { Dimension, DimensionGrade } from "../core/judge.js";
import type { Spent } from "../core/usage.js";
import { type Judgement, reaches } from "../graders/result.js";
import { sumOf } from "../stats/sums.js";
import type { Answer } from "./read-reply.js";

/** What came of asking one model once. It has `answers` or an `error`. */
export interface Vote extends Spent {
  answers?: Answer[];
  error?: string;
  rawReply?: string;
  /** The server asked for a longer wait than a run sits out. */
  retryAfterMs?: number;
  versions: string[];
  retries: string[];
}

export const NOTHING_SPENT: Spent = { usage: { inputTokens: 0, outputTokens: 0 }, costUsd: 0 };

const SCORES: Record<string, number> = { pass: 1, partial: 0.5, fail: 0 };

/**
 * The score that more than half of all votes reach and more than half do not exceed: the majority, or with partial
 * credit the median. Unknowns and errors count as votes for nothing, so a result never depends on what they hide.
 */
export function majorityOf(votes: Vote[], name: string, at: number): DimensionGrade {
  const answers = votes.flatMap((vote) => vote.answers?.[at] ?? []);
  const scores = answers.flatMap(({ verdict }) => SCORES[verdict] ?? []);
  const isMost = (holds: (score: number) => boolean): boolean => scores.filter(holds).length > votes.length / 2;
  const winner = answers.find(({ verdict }) => {
    const level = SCORES[verdict];
    return level !== undefined && isMost((score) => score >= level) && isMost((score) => score <= level);
  });
  const cast = votes.map((vote) => vote.answers?.[at]?.verdict ?? "error");
  const split = new Set(cast).size > 1 ? ` (Votes: ${cast.join(", ")}.)` : "";

  if (winner) {
    const { verdict, reason, quote } = winner;
    const status = verdict === "pass" ? "pass" : "fail";
    return { name, status, score: SCORES[verdict] as number, reason: reason + split, ...(quote && { quote }) };
  }
  const error = votes.find((vote) => vote.error)?.error;
  const reason = error ?? answers.find(({ verdict }) => verdict === "unknown")?.reason ?? "No verdict has a majority.";
  return { name, status: error ? "error" : "unknown", score: null, reason: reason + split };
}

/**
 * The judge's verdict. With a dimension open it can only fail, if it would whatever that one came to, and its score is
 * then that of the others. Where `scoreCounts`, such a score will not do.
 */
export function verdictOf(
  grades: DimensionGrade[],
  { dimensions, passMark }: { dimensions: Dimension[]; passMark: number },
  scoreCounts: boolean,
): Judgement {
  const weighed = grades.map((grade, at) => ({ ...grade, weight: dimensions[at]?.weight ?? 1 }));
  const open = weighed.filter(({ score }) => score === null);
  const [total, openWeight] = [sumOf(weighed, ({ weight }) => weight), sumOf(open, ({ weight }) => weight)];
  const earned = sumOf(weighed, ({ weight, score }) => weight * (score ?? 0));
  const canPass = reaches((earned + openWeight) / total, passMark);
  const told = (some: DimensionGrade[]): string =>
    [...new Set(some.map((grade) => sentenceOf(grade, grades.length > 1 && grade.status !== "error")))].join("\n");

  if (open.length > 0 && (canPass || scoreCounts)) {
    return {
      status: open.some(({ status }) => status === "error") ? "error" : "unknown",
      score: null,
      reason: told(open),
    };
  }
  const unmet = grades.filter(({ status }) => status === "fail");
  const reason = told(unmet.length > 0 ? unmet : grades);
  return { status: canPass ? "pass" : "fail", score: Math.min(1, earned / (total - openWeight)), reason };
}

function sentenceOf({ name, reason, quote }: DimensionGrade, isNamed: boolean): string {
  return `${isNamed ? `${name}: ` : ""}${reason}${quote ? ` Quote: “${quote}”` : ""}`;
}
