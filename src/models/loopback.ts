import { AsyncResource } from "node:async_hooks";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { InfraError, messageOf } from "../core/errors.js";

/** `rest` is what follows the route's own address, with the query. */
export type RouteHandler = (request: IncomingMessage, response: ServerResponse, rest: string) => unknown;

export interface Route {
  /** Unguessable, and on loopback. */
  url: string;
  /** The address answers 404 from now on, and requests that are under way are cut off. */
  close(): void;
}

const routes = new Map<string, RouteHandler>();
let listening: Promise<string> | undefined;

/** Gives one trial an address on this process's server. The handler runs as part of the trial that opens it. */
export async function openRoute(handler: RouteHandler): Promise<Route> {
  listening ??= listen().catch((error) => {
    listening = undefined;
    throw new InfraError(`No port on loopback could be opened: ${messageOf(error)}`);
  });
  const origin = await listening;
  const token = randomBytes(18).toString("hex");
  const underWay = new Set<ServerResponse>();
  const serve: RouteHandler = async (request, response, rest) => {
    underWay.add(response);
    response.on("close", () => underWay.delete(response));
    try {
      await handler(request, response, rest);
    } catch {
      response.destroy();
    }
  };
  routes.set(token, AsyncResource.bind(serve));
  return {
    url: `${origin}/${token}`,
    close() {
      routes.delete(token);
      for (const response of underWay) response.destroy();
    },
  };
}

async function listen(): Promise<string> {
  // Closing an idle connection could cross with the next request, which the client would take for an outage.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
    const [, token = "", rest = ""] = /^\/(\w+)(.*)$/.exec(request.url ?? "") ?? [];
    const handler = routes.get(token);
    // Only a web page sends an Origin, and none has any business here.
    if (request.headers.origin !== undefined) response.writeHead(403).end();
    else if (!handler) response.writeHead(404).end("No trial has this address. It may have ended.");
    else handler(request, response, rest);
  });
  server.on("connection", (socket) => socket.unref()).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
