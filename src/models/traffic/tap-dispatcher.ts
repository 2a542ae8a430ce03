import { subscribe } from "node:diagnostics_channel";
import { endToEnd } from "./headers.js";
import { currentTape } from "./scope.js";

// A client that took its `fetch` before ours was in place, or that uses the undici package, still sends through undici's
// global dispatcher. Its requests are turned round there, and sent again through our `fetch`.

interface Dispatch {
  origin: string | URL;
  path: string;
  method: string;
  headers?: Record<string, string> | string[];
  body?: RequestInit["body"];
  upgrade?: string;
}

interface Handler {
  onConnect?(abort: (reason?: unknown) => void): void;
  onHeaders(status: number, headers: Buffer[], resume: () => void, statusText: string): void;
  onData(chunk: Buffer): void;
  onComplete(trailers: Buffer[]): void;
  onError(error: unknown): void;
}

interface Dispatcher {
  dispatch(options: Dispatch, handler: Handler): boolean;
}

const GLOBAL_DISPATCHER = Symbol.for("undici.globalDispatcher.1");
const tapped = new WeakSet<Dispatcher>();

export function tapDispatcher(): void {
  // Node loads undici, and with it the dispatcher, when one of its classes is first named.
  void Headers;
  const dispatcher = (globalThis as unknown as Record<symbol, Dispatcher | undefined>)[GLOBAL_DISPATCHER];
  if (!dispatcher || tapped.has(dispatcher)) return;
  tapped.add(dispatcher);
  const dispatch = dispatcher.dispatch.bind(dispatcher);
  dispatcher.dispatch = (options, handler) => {
    const tape = currentTape();
    const url = tape && !options.upgrade && handler.onConnect && urlOf(options);
    if (!url || tape.isLive(url)) return dispatch(options, handler);
    resend(url, options, handler).catch((error) => handler.onError(error?.cause ?? error));
    return true;
  };
}

/** Whatever still gets as far as undici in a replay came by a way that has no tape, such as a pool of its own. */
export function guardUndici(): void {
  subscribe("undici:request:create", (message) => {
    const tape = currentTape();
    const { request } = message as { request: Dispatch & { error?: Error } };
    if (tape?.mode !== "replay" || tape.isLive(urlOf(request))) return;
    // With an error set, undici aborts the request instead of writing it.
    request.error = tape.refuse(`A WebSocket, or a request through a dispatcher of its own, to ${urlOf(request).host}`);
  });
}

function urlOf({ origin, path }: Dispatch): URL {
  return new URL(path.startsWith("/") ? new URL(origin).origin + path : path, origin);
}

async function resend(url: URL, { method, headers: given = {}, body }: Dispatch, handler: Handler): Promise<void> {
  const controller = new AbortController();
  handler.onConnect?.((reason) => controller.abort(reason));
  const pairs = Array.isArray(given) ? given.flatMap((name, at) => (at % 2 ? [] : [[name, given[at + 1]]])) : undefined;
  const headers = endToEnd(pairs ? Object.fromEntries(pairs) : given);
  const response = await fetch(url, {
    method,
    headers,
    body,
    duplex: "half",
    redirect: "manual",
    signal: controller.signal,
  });
  const raw = Object.entries(endToEnd(response.headers)).flatMap((pair) =>
    pair.map((text) => Buffer.from(text, "latin1")),
  );
  handler.onHeaders(response.status, raw, () => {}, response.statusText);
  for await (const chunk of response.body ?? []) handler.onData(Buffer.from(chunk));
  handler.onComplete([]);
}
