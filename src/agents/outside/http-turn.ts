import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type IncomingMessage, request, validateHeaderName, validateHeaderValue } from "node:http";
import type { AgentInput, AgentReply } from "../../core/agent.js";
import { InfraError, messageOf, SetupError } from "../../core/errors.js";
import { preview } from "../../core/json.js";
import { asOutage } from "../../models/outage.js";
import { proxyVariables } from "../../models/traffic/proxy.js";
import { untaped } from "../../models/traffic/scope.js";
import { redactText } from "../../privacy/secrets.js";
import type { Service } from "./http.js";
import { openBridge } from "./mcp-bridge.js";
import { Steps } from "./steps.js";
import { answerIn, MAX_REPLY_BYTES, plainReply, replyFrom, requestOf, tooLong } from "./wire.js";

/** Not 500, which is how a web framework reports that the agent crashed. A crash must not get a second try. */
const OUTAGES = [408, 429, 502, 503, 504];
const WRONG_ADDRESS = [404, 405, 415, 501];
const CONNECT_TIMEOUT_MS = 10_000;

/** What stays the same for all turns of a trial. */
interface Session {
  steps: Steps;
  setting: object;
}

export async function takeTurn(service: Service, turn: AgentInput): Promise<string | AgentReply> {
  // By service, since a function agent may use several.
  turn.memory.services ??= new Map<Service, Session>();
  const session: Session = turn.memory.services.get(service) ?? (await open(service, turn));
  turn.memory.services.set(service, session);
  const body = JSON.stringify({ ...requestOf(turn), ...session.setting });
  return ask(service, body, turn.signal).finally(session.steps.allBegun);
}

async function ask(service: Service, body: string, signal: AbortSignal): Promise<string | AgentReply> {
  // A replay runs the service again, or no tool would be called.
  const response = await untaped(() => post(service, body, signal));
  const text = await textOf(response);
  const { statusCode: status = 0, headers } = response;
  const answer = /json/i.test(headers["content-type"] ?? "") ? answerIn(text) : undefined;
  if (answer?.outage || (answer && status < 300)) return replyFrom(answer);

  const said = preview(redactText(text), 300);
  if (OUTAGES.includes(status)) throw asOutage({ status, headers, message: `${service.name} answered ${said}` });
  if (status === 401 || status === 403)
    throw badService(service, `Access was denied (HTTP ${status}): ${said}`, "Check the option headers.");
  if (WRONG_ADDRESS.includes(status) || (status >= 300 && status < 400)) {
    throw badService(
      service,
      `It answered HTTP ${status}: ${said}`,
      "Give the final address, which takes a POST of JSON.",
    );
  }
  if (status >= 400) throw new Error(`${service.name} answered HTTP ${status}: ${said}`);
  if (/^(?:text\/plain|text\/markdown|$)/i.test(headers["content-type"] ?? "")) return text;
  throw new Error(`${service.name} answered ${headers["content-type"]}: ${said}. Send {"reply": "…"}, or text/plain.`);
}

async function open(service: Service, turn: AgentInput): Promise<Session> {
  const steps = new Steps(turn, service);
  const setting = {
    conversation: randomUUID(),
    mcpUrl: await openBridge(turn, steps),
    env: service.proxy === false ? {} : await proxyVariables(turn, process.env, steps.onCalls),
  };
  return { steps, setting };
}

/** Sends no request, which might make the agent act. */
export async function checkService(service: Service): Promise<void> {
  for (const [name, value] of Object.entries(service.headers)) {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw badService(
        service,
        `HTTP cannot carry the header ${preview(name)}.`,
        "Remove line breaks and characters outside ASCII.",
      );
    }
  }
  const { hostname, port, protocol } = service.url;
  const { connect } = await import("node:net");
  const socket = connect(Number(port || (protocol === "https:" ? 443 : 80)), hostname.replace(/^\[|\]$/g, ""));
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
  } catch (error) {
    const why = (error as NodeJS.ErrnoException).code ?? messageOf(error);
    throw badService(service, `Nothing answers at this address (${why}).`, "Start the agent before the run.");
  } finally {
    socket.destroy();
  }
}

/** Not `fetch`, which gives up on an answer after five minutes, whatever the suite's limit. */
async function post({ url, headers }: Service, body: string, signal: AbortSignal): Promise<IncomingMessage> {
  const send = url.protocol === "https:" ? (await import("node:https")).request : request;
  const standard = { "content-type": "application/json", accept: "application/json, text/plain" };
  return new Promise((resolve, reject) => {
    // A connection of its own: one that is reused may have just been closed by the service.
    send(url, { method: "POST", headers: { ...standard, ...headers }, signal, agent: false }, resolve)
      .on("error", (error) => reject(asOutage(error) ?? new InfraError(`No answer came: ${messageOf(error)}`)))
      .end(body);
  });
}

async function textOf(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw tooLong("The service's answer");
    chunks.push(chunk);
  }
  return plainReply(Buffer.concat(chunks));
}

function badService({ name }: Service, message: string, remedy: string): SetupError {
  return new SetupError({ place: `http "${name}"`, message, remedy });
}
