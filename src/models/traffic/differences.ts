import { formatPath, isObject, type Json, own, type Path, preview } from "../../core/json.js";
import { LOCAL_ADDRESS } from "./addresses.js";
import type { RecordedRequest } from "./exchange.js";
import { isModelCall, pathOf } from "./requests.js";

export interface RequestDifference {
  path: Path;
  recorded: Json | undefined;
  now: Json | undefined;
}

const SHOWN = 140;
const LEAD_IN = 40;

/** Compares requests, apart from what a suite says may differ. */
export class Matcher {
  private readonly names: Set<string>;
  private readonly patterns: RegExp[];

  constructor(ignore: readonly (string | RegExp)[] = []) {
    this.names = new Set(ignore.filter((each) => typeof each === "string"));
    this.patterns = [LOCAL_ADDRESS, ...ignore.filter((each) => typeof each !== "string")].map(
      ({ source, flags }) => new RegExp(source, `${flags.replace(/[gy]/g, "")}g`),
    );
  }

  /** At most `max` of them. */
  differences(recorded: RecordedRequest, now: RecordedRequest, max: number): RequestDifference[] {
    const found: RequestDifference[] = [];
    const path: (string | number)[] = [];
    const compare = (key: string | number, a: Json | undefined, b: Json | undefined): void => {
      if (a === b || found.length >= max) return;
      path.push(key);
      if (Array.isArray(a) && Array.isArray(b)) {
        for (let at = 0; at < Math.max(a.length, b.length); at++) compare(at, a[at], b[at]);
      } else if (isObject(a) && isObject(b)) {
        for (const name in a) if (!this.names.has(name)) compare(name, a[name], own(b, name));
        for (const name in b) if (!Object.hasOwn(a, name) && !this.names.has(name)) compare(name, undefined, b[name]);
      } else if (typeof a !== "string" || typeof b !== "string" || this.masked(a) !== this.masked(b)) {
        found.push({ path: [...path], recorded: a, now: b });
      }
      path.pop();
    };
    compare("method", recorded.method, now.method);
    if (recorded.url !== now.url) {
      compare("url", placeOf(recorded), placeOf(now));
      compare("query", queryOf(recorded), queryOf(now));
    }
    compare("body", bodyOf(recorded), bodyOf(now));
    return found;
  }

  /** Two long texts are shown from just before the place where they part. */
  describe({ path, recorded, now }: RequestDifference): string {
    const shown =
      typeof recorded === "string" && typeof now === "string"
        ? fromParting(this.masked(recorded), this.masked(now))
        : [recorded, now].map((value) => preview(value, SHOWN));
    return `${formatPath(path)} was ${shown[0]} and is now ${shown[1]}`;
  }

  private masked(text: string): string {
    return this.patterns.reduce((rest, pattern) => rest.replace(pattern, "[ignored]"), text);
  }
}

/** A model is the same behind any gateway, and CI need not know which one the recording went through. */
function placeOf(request: RecordedRequest): string {
  return isModelCall(request) ? pathOf(request) : request.url.replace(/\?.*/, "");
}

function queryOf({ url }: RecordedRequest): Json {
  const query = new URLSearchParams(/\?.*/.exec(url)?.[0]);
  const valuesOf = (name: string): Json => (query.getAll(name).length > 1 ? query.getAll(name) : query.get(name));
  return Object.fromEntries(Array.from(query.keys(), (name) => [name, valuesOf(name)]));
}

function bodyOf({ json, lines, sha256 }: RecordedRequest): Json | undefined {
  return lines?.join("\n") ?? sha256 ?? json;
}

function fromParting(a: string, b: string): string[] {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const from = Math.max(a.length, b.length) > SHOWN ? Math.max(0, at - LEAD_IN) : 0;
  const cut = (text: string): string =>
    `${from > 0 ? "…" : ""}${text.slice(from, from + SHOWN)}${text.length > from + SHOWN ? "…" : ""}`;
  return [a, b].map((text) => JSON.stringify(cut(text)));
}
