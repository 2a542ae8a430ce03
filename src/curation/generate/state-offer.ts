import { isObject, type Json, type JsonObject } from "../../core/json.js";
import { maskPersonalInField } from "../../privacy/personal.js";
import { isLikeSecret, isSecretName, redactText, STAND_IN } from "../../privacy/secrets.js";

/** In characters of JSON. */
export const MAX_OFFER = 20_000;
const MAX_TEXT = 500;
/** Of each collection, for a state of millions of rows. */
const MAX_TRIED = 500;
/** A user, that user's orders, and their products. */
const REFERENCE_DEPTH = 2;
const ALWAYS_SECRET = /password|passwd|passwort|haslo|secret|^(?:pin|cvv|cvc)$/i;

interface Entry {
  collection: string;
  key: string;
  value: Json;
}

/**
 * As much of a start state as fits, without secrets and personal data. The collections take turns, and a record brings
 * along those that it names, so that a draft can follow a user to that user's orders.
 */
export function offerOf(state: Json): { state: Json; isPart: boolean } {
  const parts = isObject(state) ? state : { items: state };
  const collections = Object.entries(parts).map(([collection, held]) =>
    Object.entries(isCollection(held) ? held : { "": held }).map(([key, value]): Entry => ({ collection, key, value })),
  );
  const byId = new Map<unknown, Entry>();
  for (const entry of collections.flat()) {
    const id = Array.isArray(parts[entry.collection]) ? Object(entry.value).id : entry.key;
    if (typeof id === "string" && isObject(entry.value)) byId.set(id, entry);
  }

  const tried = new Set<Entry>();
  const taken = new Map<Entry, Json>();
  let room = MAX_OFFER - JSON.stringify(Object.keys(parts)).length - 3 * collections.length;
  const take = (entry: Entry | undefined, depth: number): void => {
    if (!entry || tried.has(entry)) return;
    tried.add(entry);
    if (room < entry.key.length + 10) return;
    const shown = masked(entry.value, /^\d*$/.test(entry.key) ? entry.collection : entry.key);
    const size = JSON.stringify([entry.key, shown]).length;
    if (size > room) return;
    room -= size;
    taken.set(entry, shown);
    if (depth < REFERENCE_DEPTH) for (const id of textsIn(entry.value)) take(byId.get(id), depth + 1);
  };
  for (let at = 0; at < MAX_TRIED; at++) for (const entries of collections) take(entries[at], 0);

  const offered = Object.entries(parts).map(([collection, held], at): [string, Json | undefined] => {
    const kept = (collections[at] ?? []).filter((entry) => taken.has(entry));
    const pairs = kept.map((entry): [string, Json] => [maskedText(entry.key), taken.get(entry) as Json]);
    if (isObject(held)) return [maskedText(collection), Object.fromEntries(pairs)];
    return [maskedText(collection), Array.isArray(held) ? pairs.map(([, value]) => value) : pairs[0]?.[1]];
  });
  const offer = Object.fromEntries(offered.filter(([, value]) => value !== undefined)) as JsonObject;
  const isPart = collections.some((entries) => entries.some((entry) => !taken.has(entry)));
  // A state whose top level alone is too long has no collections to choose from.
  if (room < 0) return offerOf({ state: parts });
  return { state: isObject(state) ? offer : (offer.items ?? null), isPart };
}

/** A copy without secrets and personal data, and with long texts cut. */
export function masked(value: Json, name = ""): Json {
  if (Array.isArray(value)) return value.map((item) => masked(item, name));
  if (isObject(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [maskedText(key), masked(inner, key)]));
  }
  if (typeof value !== "string" && typeof value !== "number") return value;
  const text = String(value);
  if (ALWAYS_SECRET.test(name) || (isSecretName(name) && isLikeSecret(text))) return STAND_IN;
  // Cut after masking, since half of a secret would not be found.
  const shown = maskedText(text.slice(0, 20 * MAX_TEXT), name);
  if (shown.length > MAX_TEXT) return `${shown.slice(0, MAX_TEXT)}…`;
  return shown === text ? value : shown;
}

function maskedText(text: string, name = ""): string {
  return maskPersonalInField(name, redactText(text));
}

function isCollection(value: Json): value is Json[] | JsonObject {
  return typeof value === "object" && value !== null;
}

function textsIn(value: Json): string[] {
  return typeof value === "string" ? [value] : isCollection(value) ? Object.values(value).flatMap(textsIn) : [];
}
