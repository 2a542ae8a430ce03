import type { Untyped } from "../core/transcript.js";
import type { Environment, EnvironmentOptions, ToolContext } from "./environment.js";

/** One trial's connection to the server. */
export interface McpConnection {
  /** Throws a ToolError if the tool answers with an error. */
  call(tool: string, args?: Record<string, unknown>): Promise<Untyped>;
  /** The text of a resource. */
  read(uri: string): Promise<string>;
  /** An empty temporary folder, the trial's own. */
  dir: string;
}

type ForTrial<T> = T | ((trial: { dir: string }) => T);

export interface McpEnvironmentOptions<State>
  extends Partial<EnvironmentOptions<Record<string, Untyped>, McpConnection>> {
  /** Starts the server for each trial, in the eval file's folder: a shell command, or a program and its arguments. */
  command?: ForTrial<string | string[]>;
  /** Variables for `command`. Hardly any are inherited. */
  env?: ForTrial<Record<string, string | undefined>>;
  /** In place of `command`: a running server, over Streamable HTTP. It needs `shared: true`. */
  url?: string | URL;
  headers?: Record<string, string | undefined>;
  /** Says that you know: all trials act on the one server at `url`, and see what the others did. */
  shared?: boolean;
  /** The server's tools that the agent gets. Default: all. */
  only?: string[];
  /** Called before each trial. `state` is the task's own. */
  setup?(server: McpConnection, request: { state: Untyped; trial: ToolContext["trial"] }): unknown;
  /** Describes the server's state as JSON. Without it, checks of the state are refused. */
  snapshot?(server: McpConnection): State | Promise<State>;
  /** Names the start state in fingerprints; change it when that changes. Default: the source of `setup`. */
  version?: string;
}

/** A world whose tools are those of an MCP server. */
export function mcpEnvironment<State = Untyped>(options: McpEnvironmentOptions<State>): Environment<State> {
  return {
    options: { tools: {}, ...options } as Environment["options"],
    ownOptions: ["command", "env", "url", "headers", "shared", "only", "setup", "snapshot", "version"],
    prepare: async (baseDir, now) => (await import("./mcp-fixture.js")).mcpFixture(options, baseDir, now),
  };
}
