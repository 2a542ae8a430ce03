import { InfraError, isInfraError, messageOf } from "../core/errors.js";

/** The fields in which the AI SDK, the vendors' SDKs, axios and Node say what went wrong. Any may be absent. */
interface Thrown {
  code?: unknown;
  status?: unknown;
  statusCode?: unknown;
  headers?: unknown;
  responseHeaders?: unknown;
  responseBody?: unknown;
  response?: { status?: unknown; headers?: unknown };
  lastError?: unknown;
  cause?: unknown;
  errors?: unknown[];
}

const LOST_CONNECTION_CODES = new Set<unknown>([
  "EAI_AGAIN",
  "ECONNABORTED",
  "ECONNREFUSED",
  "ECONNRESET",
  "EHOSTUNREACH",
  "ENETDOWN",
  "ENETUNREACH",
  "ENOTFOUND",
  "EPIPE",
  "ETIMEDOUT",
  "UND_ERR_BODY_TIMEOUT",
  "UND_ERR_CONNECT_TIMEOUT",
  "UND_ERR_HEADERS_TIMEOUT",
  "UND_ERR_SOCKET",
]);

/** The OpenAI and Anthropic SDKs leave `name` at "Error", so only the class tells. */
const LOST_CONNECTION_CLASSES = new Set(["APIConnectionError", "APIConnectionTimeoutError"]);

/** Ends the search in a chain of causes that loops. */
const MAX_CAUSES = 10;

/** The outage behind whatever was thrown: 408, 429, 5xx or a lost connection. Undefined for any other error. */
export function asOutage(error: unknown): InfraError | undefined {
  for (const link of causesOf(error)) {
    if (isInfraError(link)) return link;
    const status = statusOf(link);
    if (status !== undefined) {
      if (status !== 408 && status !== 429 && status < 500) return undefined;
      // OpenAI also answers 429 when the account is out of credit, which no wait mends.
      const rateLimited = status === 429 && !`${link.code} ${link.responseBody}`.includes("insufficient_quota");
      const details = { cause: error, retryAfterMs: retryAfterMs(link), rateLimited };
      return new InfraError(`HTTP ${status}: ${messageOf(link)}`, details);
    }
    if (LOST_CONNECTION_CODES.has(link.code) || LOST_CONNECTION_CLASSES.has(link.constructor?.name)) {
      return new InfraError(`Lost connection: ${messageOf(link)}`, { cause: error });
    }
  }
  return undefined;
}

/** The HTTP error status that an error carries. A 200 whose body broke off has none. */
export function statusOf(error: unknown): number | undefined {
  const { statusCode, status, response } = (error ?? {}) as Thrown;
  const found = statusCode ?? status ?? response?.status;
  return typeof found === "number" && found >= 400 && found < 600 ? found : undefined;
}

export function causesOf(error: unknown): Thrown[] {
  const chain: Thrown[] = [];
  for (let link = error; typeof link === "object" && link !== null && chain.length < MAX_CAUSES; ) {
    const thrown: Thrown = link;
    chain.push(thrown);
    link = thrown.lastError ?? thrown.cause ?? thrown.errors?.[0];
  }
  return chain;
}

function retryAfterMs({ responseHeaders, headers, response }: Thrown): number | undefined {
  const all = responseHeaders ?? headers ?? response?.headers;
  const milliseconds = Number.parseFloat(header(all, "retry-after-ms"));
  if (milliseconds >= 0) return milliseconds;

  // Either seconds or a date (RFC 9110, 10.2.3).
  const after = header(all, "retry-after");
  const wait = /^-?[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

function header(headers: unknown, name: string): string {
  const found = headers as Partial<Headers> | undefined;
  const value = typeof found?.get === "function" ? found.get(name) : (headers as Record<string, unknown>)?.[name];
  return String(value ?? "");
}
