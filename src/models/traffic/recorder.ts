import { isDeepStrictEqual } from "node:util";
import { isSecretVariable, keepSecretsOf, redacted } from "../../privacy/secrets.js";
import { asOutage } from "../outage.js";
import { isLive } from "./addresses.js";
import { keepCredentials, keepEchoedCookies } from "./credentials.js";
import type { Exchange } from "./exchange.js";
import type { ReplayOptions } from "./options.js";
import { isModelCall, requestOf } from "./requests.js";
import { responseOf } from "./responses.js";
import { scrubbed } from "./scrub.js";
import type { RecordingTape, Sent, Take } from "./tape.js";
import { VENDOR_KEYS } from "./vendors.js";

export interface Recorded {
  /** Without secrets, in the order in which they began. */
  exchanges: Exchange[];
  /** One of them met an outage, or a model refused the key, and no retry got past that. */
  isTroubled: boolean;
  /** The names of the variables whose secret values were sent, and of the vendors' keys that were set. */
  keys: string[];
}

/** Takes down one trial's traffic. */
export class TapeRecorder implements RecordingTape {
  readonly mode = "record";
  private readonly takes: Take[] = [];
  /** For a take that has failed: the position from which another can be its retry. */
  private readonly retriedFrom = new Map<Take, number>();

  constructor(private readonly options: ReplayOptions) {}

  isLive(url: URL): boolean {
    return isLive(url, this.options.live);
  }

  begin(): Take {
    for (const take of this.takes) {
      const hasFailed = isOutage(take) || (take.isAbandoned && take.status === undefined);
      if (hasFailed && !this.retriedFrom.has(take)) this.retriedFrom.set(take, this.takes.length);
    }
    const take = { chunks: [] };
    this.takes.push(take);
    return take;
  }

  finish(): Recorded {
    const sent = this.takes.flatMap((take) => take.sent ?? []);
    keepSecretsOf(process.env);
    for (const { url, headers } of sent) keepCredentials(url, headers);

    const all = this.takes.map((take) => ({ take, request: take.sent && requestOf(take.sent) }));
    const kept = all.flatMap(({ take, request }) => {
      // A replay has no need to sit through an outage that a retry got past.
      const retries = all.slice(this.retriedFrom.get(take) ?? all.length);
      if (!request || retries.some((retry) => !isOutage(retry.take) && isDeepStrictEqual(retry.request, request)))
        return [];
      const isModels = isModelCall(request);
      return { take, request, isModels, response: responseOf(take, isModels) };
    });
    const headers = this.takes.flatMap((take) => [take.sent?.headers, take.headers]);
    keepEchoedCookies(headers, JSON.stringify(kept.map(({ request, response }) => [request, response])));
    const exchanges = kept.map(({ request, response, isModels }) => ({
      request: scrubbed(request, isModels),
      response: response && scrubbed(response, isModels),
    }));
    return {
      // Twice, since one exchange can show that a text in an earlier one is a secret.
      exchanges: redacted(exchanges),
      isTroubled: kept.some(({ take, isModels }) => isOutage(take) || (isModels && isDenied(take))),
      keys: keysIn(sent),
    };
  }
}

function isOutage({ status, lost }: Take): boolean {
  return lost !== undefined || asOutage({ status }) !== undefined;
}

function isDenied({ status = 0 }: Take): boolean {
  return status >= 401 && status <= 403;
}

function keysIn(sent: Sent[]): string[] {
  const text = sent.map(({ url, headers, body }) => `${url} ${Object.values(headers)} ${Buffer.from(body)}`).join();
  const isSent = (name: string, value: string): boolean =>
    isSecretVariable(name) && value.length >= 8 && text.includes(value);
  return Object.entries(process.env)
    .filter(([name, value]) => value && (VENDOR_KEYS.includes(name) || isSent(name, value.trim())))
    .map(([name]) => name);
}
