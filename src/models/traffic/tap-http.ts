import { Agent, ClientRequest, type IncomingMessage, type RequestOptions, STATUS_CODES } from "node:http";
import { Socket } from "node:net";
import { keepCredentials } from "./credentials.js";
import { headerValues } from "./headers.js";
import { currentTape } from "./scope.js";
import { type Answer, lossOf, type ReplayingTape, type Sent, type Take } from "./tape.js";

// Every request of node:http and node:https is handed to an Agent, however and whenever the client imported them.
// A recording only listens, so the client's own agent, certificates and proxy stay in force.

type Method = (this: unknown, ...args: never[]) => unknown;

const seen = new WeakSet<ClientRequest>();

export function tapHttp(): void {
  const agents = Agent.prototype as Agent & { addRequest(request: ClientRequest, options: RequestOptions): void };
  const { addRequest } = agents;
  agents.addRequest = function (this: Agent, ...args): void {
    const [request, { port }] = args;
    const tape = currentTape();
    const url = tape && urlOf(request, port);
    if (url) seen.add(request);
    const isTaped = url && !tape.isLive(url);
    if (isTaped && tape.mode === "record") record(tape.begin(), request, url);
    if (isTaped && tape.mode === "replay") replay(tape, request, url);
    else addRequest.apply(this, args);
  };

  listenIn(ClientRequest.prototype, "onSocket", function (this: unknown): void {
    const request = this as ClientRequest;
    const tape = currentTape();
    if (tape?.mode !== "replay" || seen.has(request)) return;
    const url = urlOf(request, /:(\d+)$/.exec(String(request.getHeader("host")))?.[1]);
    if (!tape.isLive(url)) request.destroy(tape.refuse(`A request on a socket of its own to ${url.host}`));
  });
}

function record(take: Take, request: ClientRequest, url: URL): void {
  whenSent(request, url, (sent) => {
    take.sent = sent;
    keepCredentials(url, sent.headers);
  });
  const noteEnd = (error: unknown): void => {
    if (error && !take.isAbandoned) take.lost = lossOf(error);
  };
  listenIn(request, "destroy", () => {
    take.isAbandoned = true;
  });
  // Not with listeners, since Node treats a request that has none differently.
  listenIn(request, "emit", (event: string, response: IncomingMessage) => {
    if (event === "error") noteEnd(response);
    if (event !== "response") return;
    take.status = response.statusCode;
    take.headers = headerValues(response.headers);
    listenIn(response, "push", (chunk: Buffer | null) => chunk && take.chunks.push(chunk));
    listenIn(response, "destroy", (error?: NodeJS.ErrnoException) => error?.code === "ECONNRESET" && noteEnd(error));
  });
}

function replay(tape: ReplayingTape, request: ClientRequest, url: URL): void {
  const socket = new Socket();
  socket._read = () => {};
  socket._write = (_chunk, _encoding, done) => done();
  socket._writev = (_chunks, done) => done();
  socket._final = (done) => done();
  request.shouldKeepAlive = false;
  const hasSocket = new Promise((resolve) => request.once("socket", resolve));
  if (request.getHeader("expect")) hasSocket.then(() => socket.push("HTTP/1.1 100 Continue\r\n\r\n"));
  whenSent(request, url, (sent) => {
    const answer = tape.answer(sent);
    hasSocket.then(() => setImmediate(play, answer, socket));
  });
  request.onSocket(socket);
}

function play({ status, headers, chunks, error }: Answer, socket: Socket): void {
  if (status === undefined) return void (error && socket.destroy(error));
  // A length that is never reached is how a client learns that the connection was lost.
  const length = chunks.reduce((sum, chunk) => sum + Buffer.byteLength(chunk), error ? 1 : 0);
  const fields = Object.entries({ ...headers, "content-length": length, connection: "close" });
  const head = [`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, ...fields.map((field) => field.join(": ")), "\r\n"];
  socket.push(head.join("\r\n"), "latin1");
  for (const chunk of chunks) socket.push(Buffer.from(chunk));
  socket.push(null);
}

function whenSent(request: ClientRequest, url: URL, then: (sent: Sent) => void): void {
  const parts: Buffer[] = [];
  const keep = (chunk: unknown, encoding: unknown): void => {
    if (typeof chunk === "string")
      parts.push(Buffer.from(chunk, Buffer.isEncoding(String(encoding)) ? (encoding as BufferEncoding) : "utf8"));
    else if (chunk instanceof Uint8Array) parts.push(Buffer.from(chunk));
  };
  listenIn(request, "write", keep);
  listenIn(request, "end", (chunk: unknown, encoding: unknown) => {
    if (request.writableEnded) return;
    keep(chunk, encoding);
    then({ method: request.method, url, headers: headerValues(request.getHeaders()), body: Buffer.concat(parts) });
  });
}

/** Calls `listener` with the arguments of each call of a method, before the method. */
function listenIn<Owner>(owner: Owner, name: keyof Owner, listener: Method): void {
  const method = owner[name] as Method;
  (owner[name] as Method) = function (...args) {
    listener.apply(this, args);
    return method.apply(this, args);
  };
}

function urlOf({ protocol, host, path }: ClientRequest, port: RequestOptions["port"]): URL {
  const origin = `${protocol}//${host.includes(":") && !host.startsWith("[") ? `[${host}]` : host}${port ? `:${port}` : ""}`;
  // A request to a proxy has the whole address as its path.
  return new URL(/^https?:\/\//.test(path) ? path : origin + path.replace(/^\/?/, "/"));
}
