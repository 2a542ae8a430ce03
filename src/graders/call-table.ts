import type { Expectation, ExpectedCall, MatchMode } from "../core/task.js";
import type { CallEntry } from "../core/transcript.js";
import { type ArgsComparer, comparerFor, ruleFor } from "./arguments.js";
import { pairInOrder } from "./call-order.js";
import { Matching, NONE } from "./matching.js";
import { fits } from "./pattern.js";

export type CallExpectation = Pick<Expectation, "calls" | "match" | "args">;

/** An expected call, ready to compare. */
export interface Wanted {
  call: ExpectedCall;
  /** Its place in `expect.calls`, which the calls of an inner list share. */
  group: number;
  /** Undefined if any arguments will do. */
  comparer: ArgsComparer | undefined;
  args: unknown;
  /** The positions of the agent's calls of this tool. */
  sameTool: number[];
  /** Those of them that have the right arguments. */
  rightArgs: number[];
  /** Those of them that also ended as expected. */
  matches: number[];
}

/** Which of the agent's calls could stand for which expected call. Rows are expected calls, and columns made ones. */
export class CallTable {
  readonly mode: MatchMode;
  readonly wanted: Wanted[] = [];
  /** The largest pairing, order aside. */
  readonly pairing: Matching;
  /** A pairing that keeps the order, if the mode has one. It stops at the first expected call that it cannot place. */
  readonly inOrder: Matching;
  private readonly views: unknown[] = [];

  constructor(
    readonly calls: CallEntry[],
    { calls: expected = [], match = "superset", args }: CallExpectation,
  ) {
    // No expected call means no call at all, even in a mode that allows extra ones.
    this.mode = expected.length === 0 ? "unordered" : match;
    expected.forEach((entry, group) => {
      for (const call of Array.isArray(entry) ? entry : [entry]) this.addRow(call, group, args);
    });
    const options = this.wanted.map(({ matches }) => matches);
    this.pairing = Matching.largest(options, calls.length);
    const isInTurn = (at: number, row: number, all: number[]): boolean => at > (all[row - 1] ?? NONE);
    const needsOrdering = this.ordered && !this.pairing.columnOf.every(isInTurn);
    this.inOrder = needsOrdering ? pairInOrder(this, options) : this.pairing;
  }

  get ordered(): boolean {
    return this.mode === "strict" || this.mode === "in-order";
  }

  get allowsMissing(): boolean {
    return this.mode === "subset";
  }

  get allowsExtra(): boolean {
    return this.mode === "superset" || this.mode === "in-order";
  }

  /** A number of paired calls, over the number that the mode needs paired. */
  shareOfNeeded(paired: number): number {
    const needed = Math.max(this.allowsMissing ? 0 : this.wanted.length, this.allowsExtra ? 0 : this.calls.length);
    return needed === 0 ? 1 : paired / needed;
  }

  call(at: number): CallEntry {
    return this.calls[at] as CallEntry;
  }

  row(at: number): Wanted {
    return this.wanted[at] as Wanted;
  }

  /** The arguments of a made call, as its tool's rule sees them. */
  argsAt(at: number, comparer: ArgsComparer): unknown {
    this.views[at] ??= comparer.view(this.call(at).args);
    return this.views[at];
  }

  /** `subset` lists what is allowed rather than what must be achieved, so there a failed attempt fits too. */
  statusFits({ call }: Wanted, at: number): boolean {
    const { status } = this.call(at);
    return call.refused ? status === "refused" : status === "ok" || this.allowsMissing;
  }

  endedAsExpected(wanted: Wanted, at: number): boolean {
    const { result } = wanted.call;
    return this.statusFits(wanted, at) && (result === undefined || fits(answerTo(this.call(at)), result));
  }

  /** How right the arguments of a call of the right tool are, from 0 to 1. */
  argsCredit({ comparer, args, rightArgs }: Wanted, at: number, nested: boolean): number {
    if (!comparer) return 1;
    return comparer.share?.(this.argsAt(at, comparer), args, nested) ?? Number(rightArgs.includes(at));
  }

  private addRow(call: ExpectedCall, group: number, rules: Expectation["args"]): void {
    const comparer = call.args === undefined ? undefined : comparerFor(ruleFor(call.name, rules));
    const args = comparer?.view(call.args);
    const wanted: Wanted = { call, group, comparer, args, sameTool: [], rightArgs: [], matches: [] };
    for (let at = 0; at < this.calls.length; at++) {
      const made = this.call(at);
      if (made.name !== call.name) continue;
      wanted.sameTool.push(at);
      if (comparer && !comparer.fits(this.argsAt(at, comparer), args, made)) continue;
      wanted.rightArgs.push(at);
      if (this.endedAsExpected(wanted, at)) wanted.matches.push(at);
    }
    this.wanted.push(wanted);
  }
}

/** What the agent got back: the result, or the message of a refusal. */
export function answerTo(call: CallEntry): unknown {
  return call.status === "ok" ? (call.result ?? null) : call.error;
}
