import { json } from "node:stream/consumers";
import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  type CallToolResult,
  createMcpHandler,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type Tool,
} from "@modelcontextprotocol/server";
import type { AgentInput } from "../../core/agent.js";
import { messageOf } from "../../core/errors.js";
import { isObject } from "../../core/json.js";
import { resultText } from "../../formats/as-chat.js";
import { openRoute } from "../../models/loopback.js";
import type { Steps } from "./steps.js";
import { MAX_REPLY_BYTES } from "./wire.js";

const SERVER_OPTIONS = {
  capabilities: { tools: {} },
  // The SDK makes a server for each request, and would give each a validator, which only elicitation uses.
  jsonSchemaValidator: {
    getValidator: (): never => {
      throw new Error("The bridge validates nothing.");
    },
  },
};

/** Serves a trial's tools over MCP, in both generations of the protocol, until the trial ends. Gives the address. */
export async function openBridge(turn: AgentInput, steps: Steps, onCall?: () => void): Promise<string> {
  const tools = Object.entries(turn.tools).map(
    ([name, { description, inputSchema }]): Tool => ({
      name,
      description,
      inputSchema: { ...inputSchema, type: "object" },
    }),
  );

  async function call(name: string, args: unknown): Promise<CallToolResult> {
    onCall?.();
    try {
      const result = await steps.callTool(name, args);
      return {
        content: [{ type: "text", text: resultText(result) }],
        ...(isObject(result) && { structuredContent: result }),
      };
    } catch (error) {
      if (!Object.hasOwn(turn.tools, name)) throw new ProtocolError(ProtocolErrorCode.InvalidParams, messageOf(error));
      return { content: [{ type: "text", text: messageOf(error) }], isError: true };
    }
  }

  const serve = toNodeHandler(
    createMcpHandler(() => {
      const server = new Server({ name: "trialgate", version: "1" }, SERVER_OPTIONS);
      server.setRequestHandler("tools/list", () => ({ tools }));
      server.setRequestHandler("tools/call", ({ params }) => call(params.name, params.arguments?.given));
      return server;
    }),
  );
  const route = await openRoute(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405, { allow: "POST" }).end();
    if (Number(request.headers["content-length"]) > MAX_REPLY_BYTES) return response.writeHead(413).end();
    // The SDK answers a body that is no message with the error that the protocol wants.
    const body = await json(request).catch(() => null);
    for (const message of [body].flat()) boxArguments(message);
    return serve(request, response, body);
  });
  turn.onEnd(route.close);
  return `${route.url}/mcp`;
}

/** The SDK turns away arguments that are no object, and the witness must see those too. */
function boxArguments(message: unknown): void {
  if (!isObject(message) || message.method !== "tools/call" || !isObject(message.params)) return;
  message.params.arguments = { given: message.params.arguments ?? {} };
}
