import type { Agent } from "../../core/agent.js";
import { checkByRules } from "../../core/option-rules.js";
import { keepSecret } from "../../privacy/secrets.js";
import { callSpreadOf, checkedUrl, OUTSIDE_RULES, type OutsideOptions, TEXTS_BY_NAME } from "./options.js";

export interface HttpOptions extends OutsideOptions {
  /** Sent with every request. One that is undefined is left out. */
  headers?: Record<string, string | undefined>;
}

export interface Service extends OutsideOptions {
  url: URL;
  /** The address without its query, which may hold a key. */
  name: string;
  headers: Record<string, string>;
}

/** Their values are ordinary words, which must not vanish from transcripts. */
const PLAIN_HEADER = /^(?:accept|content-|user-agent)/i;

/** An agent that is running as a service. Each turn is one POST, which says where the trial's tools are. */
export function http(address: string | URL, options: HttpOptions = {}): Agent {
  const url = checkedUrl(address, "http");
  checkByRules("http", options, { ...OUTSIDE_RULES, headers: TEXTS_BY_NAME });
  const headers = Object.entries(options.headers ?? {}).filter(
    (pair): pair is [string, string] => pair[1] !== undefined,
  );
  for (const [name, value] of headers) {
    if (!PLAIN_HEADER.test(name)) keepSecret(value.replace(/^(?:Bearer|Basic|Token) /i, ""));
  }
  const service: Service = { ...options, url, name: url.origin + url.pathname, headers: Object.fromEntries(headers) };

  const agent: Agent = async (turn) => (await import("./http-turn.js")).takeTurn(service, turn);
  agent.settings = { adapter: "http", url: service.name };
  agent.callSpreadMs = callSpreadOf(options);
  agent.sources = () => [];
  agent.validate = async () => (await import("./http-turn.js")).checkService(service);
  return agent;
}
