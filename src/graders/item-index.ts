import { groupBy } from "../core/groups.js";
import { isObject, own, type Path } from "../core/json.js";
import { deeper, outerJson, type StatePlace } from "../environments/diff-values.js";
import { alternativesOf } from "./pattern.js";

/** Stands for a value that cannot be looked up: a record that a pattern names by its id. */
const BY_ID = Symbol();

/** Narrows down which items of a list could hold a pattern, so that a large table is not compared row against row. */
export class ItemIndex {
  /** For each set of paths that a pattern has used, the positions of the items by their values there. */
  private readonly indexes = new Map<string, Map<string | symbol, number[]>>();

  constructor(
    private readonly items: unknown[],
    private readonly place: StatePlace,
  ) {}

  /** The positions of the items that have the pattern's plain values. */
  candidates(pattern: unknown): number[] {
    const paths = plainPaths(pattern, this.place, [], 0);
    const shape = JSON.stringify(paths);
    const index = this.indexes.get(shape) ?? this.indexBy(paths);
    this.indexes.set(shape, index);
    const [equal = [], unknown] = [index.get(valuesAt(pattern, paths)), index.get(BY_ID)];
    return unknown ? [...equal, ...unknown] : equal;
  }

  private indexBy(paths: Path[]): Map<string | symbol, number[]> {
    return groupBy(this.items.keys(), (at) => valuesAt(this.items[at], paths));
  }
}

/** Where a pattern asks for one plain value. */
function plainPaths(raw: unknown, place: StatePlace, path: Path, depth: number): Path[] {
  const pattern = outerJson(raw);
  if (typeof pattern !== "object" || pattern === null) return [path];
  if (alternativesOf(pattern) || (Array.isArray(pattern) && place.is.unordered)) return [];
  const entries = Array.isArray(pattern) ? [...pattern.entries()] : Object.entries(pattern);
  return entries.flatMap(([key, inner]) => plainPaths(inner, place.child(key), [...path, key], deeper(depth)));
}

function valuesAt(item: unknown, paths: Path[]): string | symbol {
  const values = paths.map((path) => path.reduce(childOf, outerJson(item)));
  return values.includes(BY_ID)
    ? BY_ID
    : JSON.stringify(values.map((value) => (typeof value === "object" ? null : value)));
}

function childOf(parent: unknown, key: string | number): unknown {
  if (Array.isArray(parent)) return typeof key === "number" ? outerJson(parent[key]) : BY_ID;
  if (isObject(parent)) return outerJson(own(parent, String(key)));
  return parent === BY_ID ? BY_ID : undefined;
}
