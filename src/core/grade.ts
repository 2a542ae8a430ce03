import type { PathProblem } from "./errors.js";
import type { Json } from "./json.js";
import type { Judged, JudgeSpec } from "./judge.js";
import type { Task } from "./task.js";
import type { ToolCall, Transcript, Untyped } from "./transcript.js";

/** `unknown`: the grader could not tell. `error`: the grader broke. Neither is a pass or a fail. */
export type GradeStatus = "pass" | "fail" | "unknown" | "error";

/** One field in which two states differ. A missing side means that the field is absent there. */
export interface Difference {
  path: string;
  /** The start state, or in a grade the expected value. */
  before?: Json;
  /** The end state, or in a grade the actual value. */
  after?: Json;
}

export interface Grade {
  grader: string;
  status: GradeStatus;
  /** From 0 to 1; null unless the status is pass or fail. */
  score: number | null;
  reason?: string;
  /** A broken invariant blocks, whatever the average. */
  invariant?: true;
  /** The position, among the trial's calls and from 0, of the call that the reason is about. */
  call?: number;
  differences?: Difference[];
  /** Only if a model gave the grade. */
  judged?: Judged;
}

export interface GraderInput<State = Untyped, Tools = Untyped> {
  task: Task;
  /** The agent's last message; empty if it sent none. */
  reply: string;
  calls: ToolCall<Tools>[];
  transcript: Transcript;
  /** The sources that the agent returned as `context`. */
  context?: string[];
  before: State;
  after: State;
}

/** Needs one of `status`, `pass` and `score`. A score alone passes only at 1. */
export interface GradeDetails extends Pick<Grade, "reason" | "call" | "differences"> {
  status?: GradeStatus;
  pass?: boolean;
  score?: number | null;
}

export type GraderResult = boolean | number | GradeDetails;

/** `Tools` defaults to `any`, which alone lets a plain `Grader` serve in a suite whose tools are typed. */
export interface Grader<State = Untyped, Tools = Untyped> {
  (input: GraderInput<State, Tools>): GraderResult | Promise<GraderResult>;
  /** A built-in grader's name and options, which stand for it in fingerprints. They may hold functions. */
  settings?: unknown;
  /** A built-in grader's check of its own options against the suite's tools, run before any trial. */
  validate?: (tools: ToolDescriptions) => PathProblem[];
  /** A built-in grader's check that a task has what it needs, run before any trial. */
  validateTask?: (task: Task) => PathProblem[];
  /** A built-in grader's last check before any trial, such as for a key. It throws a SetupError. */
  ready?: () => Promise<unknown>;
  /** The judge that this grader is, or wraps. */
  judge?: JudgeSpec;
}

/** The JSON Schema of each tool's arguments, by tool name; undefined where the schema cannot give one. */
export type ToolDescriptions = ReadonlyMap<string, Json | undefined>;

/** How a trial's grades become its result. Without `threshold`, all must pass. Invariants and limits always must. */
export interface Scoring {
  /** The weighted mean score that a trial needs. */
  threshold: number;
  /** By grader name. Graders left out must pass on their own. Without `weights`, all weigh the same. */
  weights?: Record<string, number>;
  /** Weighted graders that must also pass on their own. */
  required?: string[];
}

/** How close the agent's calls came to `expect.calls`, each from 0 to 1. */
export interface TrajectoryScores {
  /** Calls paired by tool alone, over the calls that the mode needs paired: expected, made, or the more numerous. */
  toolSelection: number;
  /** Among calls paired by tool, the share with the right arguments; null if there were none to compare. */
  argumentAccuracy: number | null;
  /** Argument credit over expected calls, so extra calls are free. In `strict` mode it is 1 or 0. */
  toolCorrectness: number;
  /** Argument credit over made calls; 0 unless every expected tool was called, in order if the mode has one. */
  callAccuracy: number;
  /** Fully matching calls over made calls. Like recall and F1, it takes no account of order. */
  precision: number;
  /** Fully matching calls over expected calls. */
  recall: number;
  f1: number;
}
