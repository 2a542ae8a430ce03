import type { CheckFinding } from "./check.js";
import type { Problem } from "./errors.js";

/** A capability task, and its trials that count. */
export interface Candidate {
  task: string;
  line?: number;
  passed: number;
  trials: number;
}

export interface Promoted extends Candidate {
  /** What the gate will compare it with; null if the baseline lacks the task as it is now. */
  inBaseline: { passed: number; trials: number } | null;
}

/** What `promote` did to one suite, or in a dry run would do. */
export interface Promotion {
  suite: string;
  /** The task file, or else the eval file. */
  file: string;
  dryRun: boolean;
  promoted: Promoted[];
  diff: string;
  /** Reliable, but the file could not be edited safely. */
  byHand: (Candidate & { reason: string })[];
  /** `lacking` more passes in a row would do. `unconfirmed` passes rest on an uncalibrated judge. */
  waiting: (Candidate & { lacking: number; unconfirmed: number })[];
  findings: CheckFinding[];
  /** The stored runs that count, and those that do not, by reason. */
  runs: number;
  leftOut: Record<string, number>;
  hasBaseline: boolean;
  /** Why the gate would be inconclusive after the promotion. */
  gateProblem: Problem | null;
  /** False for an agent whose code cannot be seen, such as one behind an address. */
  agentKnown: boolean;
}
