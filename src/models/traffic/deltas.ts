import { isDeepStrictEqual } from "node:util";
import { isObject, type Json, type JsonObject, own } from "../../core/json.js";
import type { RecordedRequest } from "./exchange.js";

// Each model call repeats the whole conversation and every tool's schema. A recording holds each of them once.

/** With `like`, the body is that of an earlier request, with the fields of `set`, and the items of `append` added to its lists. */
export interface ShortRequest extends RecordedRequest {
  like?: number;
  set?: JsonObject;
  append?: Record<string, Json[]>;
}

/** Far enough for an agent, a simulated user and a few helpers that take turns. */
const LOOK_BACK = 8;
const MIN_SAVING = 100;

export function shortened(requests: RecordedRequest[], at: number): ShortRequest {
  const request = requests[at] as RecordedRequest;
  const { method, url, json } = request;
  let best: ShortRequest = request;
  let length = JSON.stringify(request).length - MIN_SAVING;
  for (let like = at - 1; like >= Math.max(0, at - LOOK_BACK); like--) {
    const delta = deltaOf(requests[like]?.json, json);
    const short = delta && { method, url, like, ...delta };
    const shortLength = short ? JSON.stringify(short).length : length;
    if (short && shortLength < length) [best, length] = [short, shortLength];
  }
  return best;
}

/** `earlier` are whole. Undefined if the request refers to one that is not among them. */
export function restored(request: ShortRequest, earlier: RecordedRequest[]): RecordedRequest | undefined {
  const { method, url, like, set, append = {} } = request;
  if (like === undefined) return request;
  const base = earlier[like]?.json;
  if (!isObject(base)) return undefined;
  const longer = Object.entries(append).map(([name, items]) => [name, [own(base, name) ?? [], items].flat()]);
  return { method, url, json: { ...base, ...set, ...Object.fromEntries(longer) } };
}

function deltaOf(before: Json | undefined, after: Json | undefined): Pick<ShortRequest, "set" | "append"> | undefined {
  if (!isObject(before) || !isObject(after) || Object.keys(before).some((name) => !Object.hasOwn(after, name))) return;
  const set: [string, Json][] = [];
  const append: [string, Json[]][] = [];
  for (const [name, value] of Object.entries(after)) {
    const old = own(before, name);
    if (isDeepStrictEqual(old, value)) continue;
    const hasGrown = Array.isArray(old) && Array.isArray(value) && isDeepStrictEqual(old, value.slice(0, old.length));
    if (hasGrown) append.push([name, value.slice(old.length)]);
    else set.push([name, value]);
  }
  return {
    set: set.length > 0 ? Object.fromEntries(set) : undefined,
    append: append.length > 0 ? Object.fromEntries(append) : undefined,
  };
}
