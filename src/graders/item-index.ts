import { isObject, own } from "../core/json.js";
import { outerJson } from "../environments/diff-values.js";
import { alternativesOf } from "./pattern.js";

/** Narrows down which items of a list could hold a pattern, so that a large table is not compared row against row. */
export class ItemIndex {
  private readonly items: unknown[];
  private readonly hasLists: boolean;
  private readonly all: number[];
  private readonly fields = new Map<string, ItemIndex>();
  private byValue: Map<unknown, number[]> | undefined;

  constructor(items: unknown[]) {
    this.items = items.map(outerJson);
    this.hasLists = this.items.some(Array.isArray);
    this.all = items.map((_, at) => at);
  }

  /** The positions of the items that share the pattern's rarest plain value. */
  candidates(rawPattern: unknown): number[] {
    const pattern = outerJson(rawPattern);
    if (typeof pattern !== "object" || pattern === null) return this.holding(pattern);
    const alternatives = alternativesOf(pattern);
    if (alternatives) return [...new Set(alternatives.flatMap((one) => this.candidates(one)))];
    let fewest = this.all;
    // In a list, a pattern's keys are ids and its positions may be free, so neither leads to a value.
    if (Array.isArray(pattern) || this.hasLists) return fewest;
    for (const [key, inner] of Object.entries(pattern)) {
      if (fewest.length <= 1) break;
      const found = this.field(key).candidates(inner);
      if (found.length < fewest.length) fewest = found;
    }
    return fewest;
  }

  private holding(value: unknown): number[] {
    if (!this.byValue) {
      this.byValue = new Map();
      for (const [at, item] of this.items.entries()) {
        if (!this.byValue.get(item)?.push(at)) this.byValue.set(item, [at]);
      }
    }
    return this.byValue.get(value) ?? [];
  }

  private field(key: string): ItemIndex {
    const values = (): unknown[] => this.items.map((item) => (isObject(item) ? own(item, key) : undefined));
    const index = this.fields.get(key) ?? new ItemIndex(values());
    this.fields.set(key, index);
    return index;
  }
}
