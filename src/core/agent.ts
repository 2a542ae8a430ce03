import type { JsonObject } from "./json.js";
import type { Message, Untyped, UntypedTools } from "./transcript.js";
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

/** Lets an agent report as it goes, so that a trial which is cut short keeps what it said and spent. */
export interface Recorder {
  /** A message to the user before the final reply. */
  message(text: string): void;
  reasoning(text: string): void;
  /** Counts as one step. Await it: once a limit is passed, the trial ends here. */
  modelCall(call: ModelCall): Promise<void>;
  /** The agent is about to wait this long for an outage to pass. That counts neither as latency nor against limits. */
  waiting?(milliseconds: number): void;
}

export interface AgentInput<Tools = UntypedTools> {
  /** The latest user message. */
  input: string;
  /** The conversation, ending with `input`. */
  messages: Message[];
  tools: { [Name in keyof Tools]: AgentTool<Tools[Name]> };
  /** Calls a tool by a name and arguments that a model chose. Wrong ones are recorded and rejected with a ToolError. */
  callTool(name: string, args: unknown): Promise<Untyped>;
  trial: { task: string; index: number; seed: number };
  /** Aborted when the trial ends. */
  signal: AbortSignal;
  /** The agent's own object across the turns of one trial. */
  memory: Record<string, Untyped>;
  record: Recorder;
}

export interface AgentReply extends ModelCall {
  reply: string;
  /** What else the agent said to the user. Calls listed here are no evidence, and are ignored. */
  messages?: readonly { role: string; content?: unknown }[];
  /** Sources that the agent retrieved. */
  context?: string | string[];
}

export interface Agent<Tools = UntypedTools> {
  (input: AgentInput<Tools>): string | AgentReply | Promise<string | AgentReply>;
  /** An adapter's name and options, which stand for it in fingerprints. */
  settings?: unknown;
  /** Runs before any trial, and throws a SetupError if the agent cannot work, say for want of a key. */
  validate?: () => void | Promise<void>;
}
