import { keepSecretsOf } from "../../privacy/secrets.js";
import { isLive } from "./addresses.js";
import { keepCredentials } from "./credentials.js";
import { Matcher } from "./differences.js";
import type { Exchange, RecordedRequest } from "./exchange.js";
import type { ReplayOptions } from "./options.js";
import { describeRequest, isModelCall, pathOf, requestOf } from "./requests.js";
import { answerOf } from "./responses.js";
import { scrubbed } from "./scrub.js";
import type { Answer, ReplayingTape, Sent } from "./tape.js";

const MAX_COUNTED = 50;
const MAX_SHOWN = 2;

/** Answers one trial's requests from its recording. Each answer is given once; identical requests get theirs in order. */
export class TapePlayer implements ReplayingTape {
  readonly mode = "replay";
  /** What went wrong first, as a sentence. It stays, whatever the caller makes of the error. */
  miss: string | undefined;
  private readonly unused: Set<Exchange>;
  private readonly matcher: Matcher;

  /** `isCutShort`: the recorded trial ran out of time, so a request past its end is no miss. */
  constructor(
    private readonly exchanges: Exchange[],
    private readonly options: ReplayOptions,
    private readonly isCutShort: boolean,
  ) {
    this.unused = new Set(exchanges);
    this.matcher = new Matcher(options.ignore);
  }

  isLive(url: URL): boolean {
    return isLive(url, this.options.live);
  }

  answer(sent: Sent): Answer {
    keepCredentials(sent.url, sent.headers);
    let request = requestOf(sent);
    let found = this.find(request, this.unused);
    if (!found) {
      // Few requests hold a secret, so only now is it worth looking for one.
      keepSecretsOf(process.env);
      request = scrubbed(request, isModelCall(request));
      found = this.find(request, this.unused);
    }
    if (found) this.unused.delete(found);
    if (found?.response) return answerOf(found.response);
    if (found && !this.isCutShort) return { headers: {}, chunks: [] };
    if (!found && !(this.isCutShort && this.unused.size === 0)) this.miss ??= this.explain(request);
    return refusal(this.miss ?? "The recorded trial ran out of time here.");
  }

  refuse(what: string): Error {
    const message = `${what} cannot be replayed. Send it with fetch or node:http, or list its host in the suite's replay.live.`;
    this.miss ??= message;
    return new Error(message);
  }

  /** What a later request read may have been this one's doing, so a replay without it proves nothing. */
  get skippedWrite(): string | undefined {
    const skipped = [...this.unused].find(
      ({ request, response }) => response && !/^(?:GET|HEAD|OPTIONS)$/.test(request.method) && !isModelCall(request),
    );
    return skipped && `The recording has a request that was not made this time: ${describeRequest(skipped.request)}.`;
  }

  private find(request: RecordedRequest, among: Iterable<Exchange>): Exchange | undefined {
    for (const exchange of among)
      if (this.matcher.differences(exchange.request, request, 1).length === 0) return exchange;
    return undefined;
  }

  private explain(request: RecordedRequest): string {
    const asked = describeRequest(request);
    const place = pathOf(request);
    const rivals = [...this.unused].filter((exchange) => pathOf(exchange.request) === place);
    if (rivals.length === 0 && this.find(request, this.exchanges)) {
      return `${asked} was sent more often than it was recorded.`;
    }
    const [nearest] = [rivals, [...this.unused], this.exchanges]
      .find((some) => some.length > 0)
      ?.map((exchange) => this.matcher.differences(exchange.request, request, MAX_COUNTED))
      .sort((a, b) => a.length - b.length) ?? [undefined];
    if (!nearest) return `${asked} was sent, and the recording has no request at all.`;
    const shown = nearest.slice(0, MAX_SHOWN).map((difference) => this.matcher.describe(difference));
    const more = nearest.length > MAX_SHOWN ? "; and more differs" : "";
    return `${asked} differs from the nearest recorded request: ${shown.join("; ")}${more}.`;
  }
}

/** A status that no SDK retries, in the form in which they all read an error. */
function refusal(message: string): Answer {
  const body = {
    type: "error",
    error: { type: "replay_miss", message: `Trialgate's replay has no answer. ${message}` },
  };
  return { status: 400, headers: { "content-type": "application/json" }, chunks: [JSON.stringify(body)] };
}
