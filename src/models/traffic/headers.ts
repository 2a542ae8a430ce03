import type { HeaderValues } from "./tape.js";

/** These describe one connection, or a body before it was unpacked. */
const OF_ONE_HOP =
  /^(?:host|connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect|accept-encoding|content-length)$/;

export function headerValues(headers: Headers | Record<string, unknown>): HeaderValues {
  const entries = headers instanceof Headers ? [...headers] : Object.entries(headers);
  const values: HeaderValues = {};
  for (const [given, value] of entries) {
    const name = given.toLowerCase();
    if (value !== undefined) values[name] = [values[name] ?? [], value].flat().join(", ");
  }
  return values;
}

/** The headers that may be passed on. `fetch` has unpacked the body that comes with its own. */
export function endToEnd(headers: Headers | Record<string, unknown>): HeaderValues {
  const isUnpacked = headers instanceof Headers;
  return Object.fromEntries(
    Object.entries(headerValues(headers)).filter(
      ([name]) => !OF_ONE_HOP.test(name) && !(isUnpacked && name === "content-encoding"),
    ),
  );
}

export function isEventStream(contentType: string | null | undefined): boolean {
  return contentType?.startsWith("text/event-stream") ?? false;
}
