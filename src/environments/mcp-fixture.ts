import type { Tool } from "@modelcontextprotocol/client";
import { suggest } from "../core/errors.js";
import { copyAsJson, type Json } from "../core/json.js";
import { snapshotAsJson } from "./custom.js";
import { diffStates } from "./diff.js";
import type { Fixture, ToolDefinition, World, WorldRequest } from "./environment.js";
import { machineLock } from "./machine-lock.js";
import type { McpConnection, McpEnvironmentOptions } from "./mcp.js";
import { connectTo, type McpSession } from "./mcp-client.js";
import { checkMcpOptions, transportOf } from "./mcp-options.js";
import { badOption } from "./options.js";
import { removeFolder, scratchFolders } from "./scratch-folders.js";

function refuseLook(): never {
  throw new Error("The MCP server's state cannot be seen. Give the environment a snapshot() function.");
}

/** Stands in for `before` and `after`. Promises look for `then` in every value that passes through them. */
const UNSEEN: Json = new Proxy(
  {},
  { get: (_, key) => (key === "then" ? undefined : refuseLook()), has: refuseLook, ownKeys: refuseLook },
);

export async function mcpFixture(
  options: McpEnvironmentOptions<unknown>,
  baseDir: string,
  now: Date | undefined,
): Promise<Fixture> {
  checkMcpOptions(options);
  const { setup, snapshot, only, version, ignore, unordered } = options;
  const isShared = options.url !== undefined;
  const scratch = await scratchFolders();
  const running = new Set<McpSession>();
  let firstStart: Json | undefined;

  async function connect(): Promise<McpSession & McpConnection> {
    const dir = await scratch.make();
    const session = await connectTo(transportOf(options, dir, baseDir, now));
    running.add(session);
    const close = async (): Promise<void> => {
      running.delete(session);
      await session.close();
      await removeFolder(dir);
    };
    return { ...session, dir, close };
  }

  async function open({ changes, trial }: WorldRequest): Promise<World> {
    if (changes !== undefined && !(setup && snapshot)) {
      throw new Error("A task's `state` needs the environment's setup() to apply it, and its snapshot() to see it.");
    }
    const { call, read, dir, close } = await connect();
    const handle: McpConnection = { call, read, dir };
    const look = async (): Promise<Json> => (snapshot ? snapshotAsJson(await snapshot(handle)) : UNSEEN);
    try {
      await setup?.(handle, { state: changes && copyAsJson(changes), trial });
      const start = await look();
      firstStart ??= start;
      // Or a check of the state would pass on an earlier trial's work.
      const [leftover] = isShared || !setup ? diffStates(firstStart, start, { ignore, unordered }) : [];
      if (leftover) {
        const remedy = isShared
          ? "Reset it in setup()"
          : "Have it keep its data in `dir`, or `ignore` what is new at each start";
        throw new Error(`The server's state has changed since the run began, at "${leftover.path}". ${remedy}.`);
      }
      return { handle, start, snapshot: look, close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  const dispose = async (): Promise<void> => {
    await Promise.all(Array.from(running, (session) => session.close()));
    await scratch.dispose();
  };
  try {
    const session = await connect();
    const tools = toolsOf(await session.listTools().finally(session.close), only);
    const reserve = isShared && (snapshot || setup) ? machineLock(String(options.url)) : undefined;
    return { identity: ["mcp", version ?? setup], tools, isOpaque: !snapshot, isShared, reserve, open, dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
}

function toolsOf(listed: Tool[], only: string[] | undefined): Record<string, ToolDefinition> {
  const names = listed.map(({ name }) => name);
  if (names.length === 0) throw new Error("The MCP server has no tools.");
  const stray = only?.find((name) => !names.includes(name));
  if (stray !== undefined) throw badOption("only", `The MCP server has no tool "${stray}".`, suggest(stray, names));
  const chosen = listed.filter(({ name }) => !only || only.includes(name));
  return Object.fromEntries(
    chosen.map(({ name, description, inputSchema }): [string, ToolDefinition] => [
      name,
      { description, input: inputSchema, run: (args, server: McpConnection) => server.call(name, args) },
    ]),
  );
}
