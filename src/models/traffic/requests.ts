import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { stableOrigin } from "./addresses.js";
import { withoutSecretParameters } from "./credentials.js";
import type { RecordedRequest } from "./exchange.js";
import { exactJsonIn, modelAskedBy } from "./model-calls.js";
import type { Sent } from "./tape.js";

/** A request as it is recorded and matched. Its headers are no part of that. */
export function requestOf({ method, url, headers, body }: Sent): RecordedRequest {
  const request = { method, url: stableOrigin(url) + url.pathname + withoutSecretParameters(url.search) };
  if (body.length === 0) return request;

  const type = headers["content-type"] ?? "";
  const content = withFixedBoundary(body, type);
  if (typeof content !== "string" && !isUtf8(content)) return { ...request, sha256: hash("sha256", content, "hex") };
  const text = typeof content === "string" ? content : Buffer.from(content).toString();
  const json = exactJsonIn(text);
  if (json !== undefined) return { ...request, json };
  return { ...request, lines: (type.includes("urlencoded") ? withoutSecretParameters(text) : text).split("\n") };
}

export function isModelCall({ url, json }: RecordedRequest): boolean {
  return modelAskedBy(url.replace(/\?.*/, ""), json) !== undefined;
}

export function describeRequest(request: RecordedRequest): string {
  return `${request.method} ${isModelCall(request) ? pathOf(request) : request.url.replace(/\?.*/, "")}`;
}

export function pathOf({ url }: RecordedRequest): string {
  return url.replace(/^\w+:\/\/[^/]*|\?.*/g, "");
}

/** The parts of a form are divided by a random word. */
function withFixedBoundary(body: Sent["body"], type: string): Sent["body"] {
  const boundary = /^multipart\/.*boundary="?([^";]+)/.exec(type)?.[1];
  return boundary ? Buffer.from(Buffer.from(body).toString("latin1").replaceAll(boundary, "boundary"), "latin1") : body;
}
