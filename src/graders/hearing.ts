import type { GradeDetails, GraderInput } from "../core/grade.js";
import type { Judged, JudgeSpec } from "../core/judge.js";
import { addSpent } from "../core/side-spend.js";
import type { Retry } from "../core/trial.js";
import type { NamedGrader } from "./apply.js";
import type { Judgement } from "./result.js";

/** A symbol survives `{ ...input }`, and a registered one serves a second copy of this package too. */
export const HEARING: unique symbol = Symbol.for("trialgate.hearing");

export type HeardInput = GraderInput & { [HEARING]?: Hearing };

/** What one judge made of one trial. */
export interface Ruling {
  judgement: Judgement;
  judged: Judged;
  /** Why each request that was repeated had to be. */
  retries: string[];
}

/** Rejects only for bad setup. */
export type AskJudge = (spec: JudgeSpec, input: GraderInput, asker: NamedGrader) => Promise<Ruling>;

/** One grader's only way to a judge. Whatever the grader makes of the answer, its grade says who was asked. */
export class Hearing {
  /** The first error that a judge gave. */
  failure: Judgement | undefined;
  private asked: Promise<Ruling>[] | undefined;
  private rulings: Ruling[] | undefined;
  private open = 0;
  private lastAnswerAt = Number.NEGATIVE_INFINITY;

  constructor(
    readonly named: NamedGrader,
    private readonly askJudge: AskJudge,
  ) {}

  get wasUsed(): boolean {
    return this.asked !== undefined;
  }

  get retries(): Retry[] {
    return (this.rulings ?? []).flatMap(({ retries }) =>
      retries.map((message) => ({ part: this.named.name, message })),
    );
  }

  wasBusyWithin(milliseconds: number): boolean {
    return this.open > 0 || performance.now() - this.lastAnswerAt < milliseconds;
  }

  async ask(spec: JudgeSpec, input: GraderInput): Promise<GradeDetails> {
    const asking = this.askJudge(spec, input, this.named);
    this.asked = [...(this.asked ?? []), asking];
    this.open += 1;
    // `close` reports a rejection, so one that the grader never awaits must not end the process.
    const ruling = await asking.catch(() => undefined);
    this.open -= 1;
    this.lastAnswerAt = performance.now();
    const { status = "error", ...rest } = ruling?.judgement ?? {};
    return { status, ...rest, ...((status === "pass" || status === "fail") && { pass: status === "pass" }) };
  }

  /** The grader's judgement with its judges' record. A judge's error is the grader's, so it never becomes a verdict. */
  async close(judgement: Judgement): Promise<Judgement> {
    this.rulings = await Promise.all(this.asked ?? []);
    this.failure = this.rulings.find((ruling) => ruling.judgement.status === "error")?.judgement;
    return { ...(this.failure ?? judgement), judged: this.rulings.map(({ judged }) => judged).reduce(together) };
  }
}

function together(first: Judged, second: Judged): Judged {
  return {
    ...first,
    ...addSpent(first, second),
    versions: [...new Set([...first.versions, ...second.versions])].sort(),
    dimensions: [...first.dimensions, ...second.dimensions],
    reused: first.reused && second.reused,
    rawReply: first.rawReply ?? second.rawReply,
  };
}
