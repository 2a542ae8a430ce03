import type { CallEntry, TranscriptEntry } from "../core/transcript.js";
import type { Interruption, TrialSummary } from "../core/trial.js";

/** Whose turn it is: the agent's, or that of set-up, snapshots and graders. */
export type Phase = "agent" | "harness";

export type Spend = Pick<TrialSummary, "usage" | "costUsd" | "model">;

/** What an agent's leftovers did after its turn. */
export interface LateCrash extends Interruption {
  /** A call that came too late to run. It is an attempt all the same. */
  call?: CallEntry;
}

/** How the process that hosts a trial follows it, so that it can say what happened if the trial takes it down. */
export interface Watcher {
  /** The trial's own clock in milliseconds, which stands still while another trial blocks the process. */
  now(): number;
  /** `stop` ends the agent's turn from outside. */
  agentStarts(stop: (interruption: Interruption) => void): void;
  harnessWorks(): void;
  /** The transcript gained this entry. */
  wrote(position: number, entry: TranscriptEntry): void;
  answered(position: number, call: CallEntry): void;
  spent(spend: Spend): void;
  /** Something went wrong after the agent's turn, when the trial may already be stored. */
  late(crash: LateCrash): void;
}

const ignore = (): void => {};

export const UNWATCHED: Watcher = {
  now: () => performance.now(),
  agentStarts: ignore,
  harnessWorks: ignore,
  wrote: ignore,
  answered: ignore,
  spent: ignore,
  late: ignore,
};
