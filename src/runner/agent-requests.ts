// SDKs and frameworks repeat a refused model request by themselves, and tell no one. Node's `fetch` does tell.
import { subscribe } from "node:diagnostics_channel";
import { InfraError, MAX_WAIT_MS } from "../core/errors.js";
import { type ProcessOwner, processScope } from "../core/process-scope.js";
import { asOutage } from "../models/outage.js";
import type { Stage } from "./stage.js";

type Owner = ProcessOwner & { stage?: Stage };

interface Notice {
  request: { method: string; path: string; origin: string | URL };
  response: { statusCode: number; headers: Buffer[] | Record<string, unknown> };
  error: unknown;
}

/** OpenAI and Azure, Anthropic, Gemini, the AI SDK's gateway, and Ollama. */
const MODEL_PATH =
  /(?:\/completions|\/(?:v1|openai)\/(?:responses|messages)|:(?:streamG|g)enerateContent|\/language-model|\/api\/chat)(?:\?|$)/;
/** Longer than any framework's backoff. */
const MAX_SILENCE_MS = 2 * MAX_WAIT_MS;
/** Time for an agent that will not wait to throw its own error, which says more. */
const GRACE_MS = 1000;
const DEFAULT_PAUSE_MS = 500;

const senders = new WeakMap<object, ModelRequests>();
let isSubscribed = false;

/** Follows the model requests that the calling code sends from now on. Its environment's tools are not part of it. */
export function followRequests(stage: Stage): void {
  const owner: Owner | undefined = processScope.getStore();
  if (owner) owner.stage = stage;
  if (isSubscribed) return;
  isSubscribed = true;

  const on = (event: string, hear: (notice: Notice) => void): void =>
    subscribe(`undici:request:${event}`, (notice) => hear(notice as Notice));
  on("create", ({ request }) => {
    const sender = (processScope.getStore() as Owner | undefined)?.stage;
    if (!sender || request.method !== "POST" || !MODEL_PATH.test(request.path)) return;
    sender.requests ??= new ModelRequests(sender);
    sender.requests.stopWaiting();
    senders.set(request, sender.requests);
  });
  on("headers", (notice) => senders.get(notice.request)?.ended(notice.response.statusCode, outageIn(notice)));
  on("error", ({ request, error }) => senders.get(request)?.ended(undefined, asOutage(error)));
}

/** One trial's model requests. The time from one that meets an outage until the next is not the agent's. */
export class ModelRequests {
  latestStatus: number | undefined;
  /** What the latest request met. */
  outage: InfraError | undefined;
  private giveUp: NodeJS.Timeout | undefined;

  constructor(private readonly stage: Stage) {}

  ended(status: number | undefined, outage: InfraError | undefined): void {
    const { stage } = this;
    // An error that is no outage is an abort, often of a refused request whose body is not wanted.
    if (!stage.isOpen() || (status === undefined && !outage)) return;
    this.latestStatus = status;
    this.outage = outage;
    if (!outage) return;

    const { retryAfterMs = DEFAULT_PAUSE_MS, rateLimited } = outage;
    const isTooLong = retryAfterMs > MAX_WAIT_MS;
    if (rateLimited && !isTooLong) stage.host.throttle.slowDown(retryAfterMs);
    this.stopWaiting();
    stage.clock.pause();
    this.giveUp = setTimeout(() => stage.fail(outage, "crash", "The agent"), isTooLong ? GRACE_MS : MAX_SILENCE_MS);
  }

  stopWaiting(): void {
    if (!this.giveUp) return;
    clearTimeout(this.giveUp);
    this.giveUp = undefined;
    this.stage.clock.start();
  }

  /** A model has answered, perhaps by a way that cannot be followed. */
  forgetOutage(): void {
    this.outage = undefined;
    this.stopWaiting();
  }

  /** Throws if the agent gave up on a rate limit: its apology says nothing about it. */
  endTurn(): void {
    const { outage } = this;
    this.forgetOutage();
    if (outage?.rateLimited) throw outage;
  }
}

function outageIn({ request: { origin }, response }: Notice): InfraError | undefined {
  const [status, headers] = [response.statusCode, named(response.headers)];
  if (status === 200 && String(headers["content-type"]).startsWith("text/html")) {
    return new InfraError(`${origin} answered the agent's model request with a web page.`);
  }
  return asOutage({ status, headers, message: `${origin} refused the agent's model request.` });
}

/** undici lists names and values in turn. */
function named(headers: Notice["response"]["headers"]): Record<string, unknown> {
  if (!Array.isArray(headers)) return headers;
  return Object.fromEntries(
    headers.flatMap((name, at) => (at % 2 ? [] : [[String(name).toLowerCase(), String(headers[at + 1])]])),
  );
}
