import type { JsonObject } from "./json.js";
import type { CallEntry, Message, Untyped, UntypedTools } from "./transcript.js";
import type { Usage } from "./usage.js";

/** Calls the tool, and rejects with a ToolError if it refuses. */
export interface AgentTool<Args = Untyped> {
  (...args: Record<string, never> extends Args ? [args?: Args] : [args: Args]): Promise<Untyped>;
  description: string;
  /** JSON Schema of the arguments. */
  inputSchema: JsonObject;
}

/** What one model call used. Leave out what is not known: it then stays unknown, and is never taken for zero. */
export interface ModelCall {
  usage?: Usage;
  /** Such as `openai/gpt-4.1`; it finds the price. */
  model?: string;
  /** Takes the place of the price table. */
  costUsd?: number;
}

/** Without a status, it succeeded unless it has an `error`. */
export type OwnCall = Pick<CallEntry, "name" | "args" | "result" | "error"> & Partial<Pick<CallEntry, "status">>;

/** The calls that one answer of a model asked for. They share a step, however they are spread over time. */
export interface Decision {
  callTool(name: string, args: unknown): Promise<Untyped>;
  /** A call that the agent turned down itself. It is recorded as an attempt, and no tool runs. */
  rejected(call: OwnCall): void;
  /** As `ownCalls`. */
  ownCall(call: OwnCall): void;
}

/** Lets an agent report as it goes, so that a trial which is cut short keeps what it said and spent. */
export interface Recorder {
  /** A message to the user before the final reply. */
  message(text: string): void;
  reasoning(text: string): void;
  /** Counts as one step. Await it: once a limit is passed, the trial ends here. */
  modelCall(call: ModelCall): Promise<void>;
  /**
   * The agent is about to wait this long for an outage to pass. That counts neither as latency nor against limits.
   * Naming a rate limit as the cause also slows the run down.
   */
  waiting(milliseconds: number, cause?: "rate-limit"): void;
  /**
   * What went wrong with the latest model call, or undefined once one has worked. A crash that follows is put down to it:
   * an InfraError makes it an outage, and a SetupError bad setup.
   */
  modelTrouble(error: Error | undefined): void;
  /** A model has asked for these calls. Account for each through what is returned. */
  decided(calls: readonly Pick<OwnCall, "name" | "args">[]): Decision;
  /** Calls that the agent made side by side with tools of its own. Refused unless the suite has `ownTools: true`. */
  ownCalls(calls: OwnCall[]): void;
}

export interface AgentInput<Tools = UntypedTools> {
  /** The latest user message. */
  input: string;
  /** The conversation. It ends with `input`, or in a task that starts midway with calls and their results. */
  messages: Message[];
  /** The task has no user who could speak again. */
  isOnlyTurn: boolean;
  tools: { [Name in keyof Tools]: AgentTool<Tools[Name]> };
  /** Calls a tool by a name and arguments that a model chose. Wrong ones are recorded and rejected with a ToolError. */
  callTool(name: string, args: unknown): Promise<Untyped>;
  trial: { task: string; index: number; seed: number };
  /** Aborted when the trial ends. */
  signal: AbortSignal;
  /** The agent's own object across the turns of one trial. */
  memory: Record<string, Untyped>;
  record: Recorder;
  /** Runs `cleanup` when the trial ends, however it ends, and before the end state is taken. The latest runs first. */
  onEnd(cleanup: () => unknown): void;
}

export interface AgentReply extends ModelCall {
  reply: string;
  /** What else the agent said to the user. Calls listed here count only in a suite with `ownTools: true`. */
  messages?: readonly unknown[];
  /** Sources that the agent retrieved. */
  context?: string | string[];
}

export interface Agent<Tools = UntypedTools> {
  (input: AgentInput<Tools>): string | AgentReply | Promise<string | AgentReply>;
  /** An adapter's name and options, which stand for it in fingerprints. */
  settings?: unknown;
  /** Runs before any trial, and throws a SetupError if the agent cannot work, say for want of a key. */
  validate?: () => void | Promise<void>;
  /** It calls tools of its own, which act on the real world. */
  ownTools?: true;
  /** How far apart its parallel calls may arrive. A single-step task waits this long for the next. */
  callSpreadMs?: number;
  /** The files and folders that hold its code outside the eval file's modules. They count in its fingerprint. None: it cannot be seen. */
  sources?: () => string[] | Promise<string[]>;
}
