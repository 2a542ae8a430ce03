import type { StandardSchemaV1 } from "@standard-schema/spec";
import type { Json } from "../core/json.js";
import type { Untyped, UntypedTools } from "../core/transcript.js";
import type { StateComparison } from "./diff.js";

/** Any Standard Schema (zod, valibot, arktype, …), or JSON Schema. */
export type InputSchema = StandardSchemaV1 | { [keyword: string]: unknown };

type Received<Schema> = Schema extends StandardSchemaV1<unknown, infer Output> ? Output : Untyped;
type Sent<Schema> = Schema extends StandardSchemaV1<infer Input, unknown> ? Input : Untyped;

export interface ToolContext {
  trial: { task: string; index: number; seed: number };
  /** Aborted when the trial ends. */
  signal: AbortSignal;
}

export interface ToolDefinition<Schema = InputSchema, Handle = Untyped> {
  description?: string;
  /** Without it, the tool takes any object. */
  input?: Schema;
  /** Throw a ToolError to refuse. Anything else that is thrown counts as a broken tool. */
  run(args: Received<Schema>, handle: Handle, context: ToolContext): unknown;
}

/** The options that every kind of environment takes. `Schemas` is inferred, one input schema for each tool. */
export interface EnvironmentOptions<Schemas, Handle> extends StateComparison {
  tools: { [Name in keyof Schemas]: ToolDefinition<Schemas[Name], Handle> };
  /** What a simulated user can do in the same world, such as restart a phone. The agent never sees them. */
  userTools?: Record<string, ToolDefinition<Untyped, Handle>>;
  /** Stops the clock of tools and set-up at this instant, such as "2025-03-01T09:00:00Z", and seeds their randomness. */
  now?: string | Date;
}

/** The argument types that follow from an environment's input schemas. */
export type ToolsOf<Schemas> = { [Name in keyof Schemas]: Sent<Schemas[Name]> };

/** One trial's own copy of the environment. */
export interface World {
  /** What tools get as their second argument. */
  handle: unknown;
  start: Json;
  /** The end state. Called at most once, after the last tool call. */
  snapshot(): Json | Promise<Json>;
  close?(): void | Promise<void>;
}

export interface WorldRequest {
  /** The task's `state`. */
  changes: Json | undefined;
  trial: ToolContext["trial"];
  /** When reference actions are played for a trial: that trial's start state, in case no two starts are alike. */
  like?: Json;
}

/** An environment with its files read, ready to make worlds. */
export interface Fixture {
  /** Stands for the start state in fingerprints: JSON, or a function whose source is taken. */
  identity: unknown;
  /** Tools that are known only once the environment is prepared. */
  tools?: Record<string, ToolDefinition>;
  /** Takes the place of `ignore` and `unordered`, for a fixture that applies them itself. */
  comparison?: StateComparison;
  /** Its worlds cannot be looked into, so checks of their state are refused. */
  isOpaque?: boolean;
  /** Its worlds are not copies, so reference actions must not be played in them. */
  isShared?: boolean;
  /** Waits until there is room for a trial's world, which counts against no time limit. Call the result afterwards. */
  reserve?(): Promise<() => void>;
  open(request: WorldRequest): World | Promise<World>;
  /** Wraps each call of a tool, for a handle that must tell calls apart. */
  aroundCall?(handle: unknown, run: () => unknown): unknown;
  dispose?(): void | Promise<void>;
}

export interface Environment<State = Untyped, Tools = UntypedTools> {
  /** As the user gave them. They are checked when the suite is, so that all mistakes are listed at once. */
  options: EnvironmentOptions<Record<string, InputSchema>, Untyped>;
  /** The options that this kind of environment takes besides those that all take. */
  ownOptions: readonly string[];
  /** Called once a process. Relative paths start at `baseDir`, the eval file's folder. Throws a SetupError. */
  prepare(baseDir: string, now?: Date): Fixture | Promise<Fixture>;
  /** Never set; it carries the types to `suite()`. */
  readonly types?: { state: State; tools: Tools };
}
