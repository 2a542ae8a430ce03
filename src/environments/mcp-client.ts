import {
  type CallToolResult,
  Client,
  ProtocolError,
  ProtocolErrorCode,
  StreamableHTTPClientTransport,
  type Tool,
} from "@modelcontextprotocol/client";
import { ToolError } from "../core/errors.js";
import { withDeadline } from "../core/promises.js";
import type { McpConnection } from "./mcp.js";
import { ProcessTransport } from "./mcp-process.js";
import { unpinned } from "./pinned-scope.js";

export interface McpSession extends Omit<McpConnection, "dir"> {
  listTools(): Promise<Tool[]>;
  close(): Promise<void>;
}

const START_MS = 60_000;
const GOODBYE_MS = 2000;
/** The trial's own limit ends a call, and not the SDK's minute. */
const UNLIMITED = { timeout: 2 ** 31 - 1 };

export function httpTransport(url: URL, headers: Record<string, string>): StreamableHTTPClientTransport {
  return new StreamableHTTPClientTransport(url, { requestInit: { headers } });
}

export async function connectTo(transport: ProcessTransport | StreamableHTTPClientTransport): Promise<McpSession> {
  const client = new Client({ name: "trialgate", version: "1" });
  const ask = <T>(request: () => Promise<T>): Promise<T> =>
    unpinned(request).catch((error) => {
      throw transport instanceof ProcessTransport && transport.death ? new Error(transport.death) : error;
    });
  const close = (): Promise<void> =>
    unpinned(async () => {
      if (transport instanceof StreamableHTTPClientTransport) {
        await withDeadline(transport.terminateSession(), GOODBYE_MS).catch(() => {});
      }
      await transport.close();
    });

  await ask(() => client.connect(transport, { timeout: START_MS })).catch(async (error) => {
    await close();
    throw error;
  });
  return {
    close,
    listTools: async () => (await ask(() => client.listTools())).tools,
    call: (name, args = {}) =>
      ask(() => client.callTool({ name, arguments: args }, UNLIMITED)).then(resultOf, (error) => {
        // Older servers refuse arguments in this way.
        const isRefusal = error instanceof ProtocolError && error.code === ProtocolErrorCode.InvalidParams;
        throw isRefusal ? new ToolError(error.message) : error;
      }),
    read: async (uri) => {
      const { contents } = await ask(() => client.readResource({ uri }, { ...UNLIMITED, cacheMode: "bypass" }));
      return contents.map((part) => ("text" in part ? part.text : part.blob)).join("\n");
    },
  };
}

function resultOf({ content = [], structuredContent, isError }: CallToolResult): unknown {
  const texts = content.flatMap((part) => (part.type === "text" ? [part.text] : []));
  if (isError) throw new ToolError(texts.join("\n") || JSON.stringify(structuredContent ?? "The call failed."));
  return structuredContent ?? (texts.length === content.length ? texts.join("\n") : content);
}
