import { munkres } from "munkres";
import { addTo } from "../core/groups.js";
import { isObject, own } from "../core/json.js";
import { type StatePlace, sameValue, signature } from "./diff-values.js";

/** Positions in the earlier and the later list. An item that only one list has lacks the other. */
export type ItemPair = [before: number | undefined, after: number | undefined];
type Pair = [number, number];

/** Weighing each changed record against each other one is quadratic; past this many pairs, a unique field pairs them. */
const MAX_WEIGHED_PAIRS = 10_000;
/** So few reordered items read best field by field. */
const MAX_SWAPPED = 4;

/** Which item became which. Items that are plainly unchanged may be left out. */
export function pairItems(before: unknown[], after: unknown[], place: StatePlace, depth: number): ItemPair[] {
  const { unordered } = place.is;
  const same = (a: number, b: number): boolean =>
    sameValue(before[a] ?? null, after[b] ?? null, unordered ? place.anyChild() : place.child(b), depth);
  let start = 0;
  let [endBefore, endAfter] = [before.length, after.length];
  while (start < endBefore && start < endAfter && same(start, start)) start++;
  while (start < endBefore && start < endAfter && same(endBefore - 1, endAfter - 1)) {
    endBefore--;
    endAfter--;
  }
  const [left, right] = [range(start, endBefore), range(start, endAfter)];
  if (left.length === 0 || right.length === 0 || left.length + right.length === 2) return pairRest(left, right);

  const pairing = new Pairing(before, after, left, right, place.anyChild());
  pairing.byKey((item) => item);
  pairing.byField("id");
  pairing.byKey((item) => signature(item ?? null, place.anyChild(), depth));
  pairing.byLikeness();
  const pairs = pairing.pairs.sort((a, b) => a[1] - b[1]);
  if (unordered) return [...pairs, ...pairRest(pairing.left, pairing.right)];

  const kept = longestInOrder(pairs);
  const swapped = kept.length < pairs.length && left.length === right.length && left.length <= MAX_SWAPPED;
  if (swapped) return pairRest(left, right);
  let [nextBefore, nextAfter] = [start, start];
  const upTo = (a: number, b: number): ItemPair[] => pairRest(range(nextBefore, a), range(nextAfter, b));
  const aligned = kept.flatMap(([a, b]): ItemPair[] => {
    const gap = upTo(a, b);
    [nextBefore, nextAfter] = [a + 1, b + 1];
    return [...gap, [a, b]];
  });
  return [...aligned, ...upTo(endBefore, endAfter)];
}

/** The value of a field, if it is one that can identify a record. */
export function identifier(item: unknown, field: string, place: StatePlace): string | number | undefined {
  const value = isObject(item) && !place.child(field).is.ignore ? own(item, field) : undefined;
  return typeof value === "string" || typeof value === "number" ? value : undefined;
}

/** Pairs items in rounds, each of which takes from what the earlier ones left. */
class Pairing {
  readonly pairs: Pair[] = [];

  constructor(
    private readonly before: unknown[],
    private readonly after: unknown[],
    public left: number[],
    public right: number[],
    private readonly place: StatePlace,
  ) {}

  byKey(keyOf: (item: unknown) => unknown): void {
    if (this.left.length === 0 || this.right.length === 0) return;
    const waiting = new Map<unknown, number[]>();
    for (const at of this.left.toReversed()) {
      const key = keyOf(this.before[at]);
      if (key !== undefined) addTo(waiting, key, at);
    }
    const found: Pair[] = [];
    for (const at of this.right) {
      const partner = waiting.get(keyOf(this.after[at]))?.pop();
      if (partner !== undefined) found.push([partner, at]);
    }
    this.take(found);
  }

  /** Only a field that no two records of a list share can pair them; another might part two equal records. */
  byField(field: string): void {
    const keyOf = (item: unknown): unknown => identifier(item, field, this.place);
    const unique = (items: unknown[], positions: number[]): boolean =>
      new Set(positions.map((at) => keyOf(items[at]))).size === positions.length;
    if (unique(this.before, this.left) && unique(this.after, this.right)) this.byKey(keyOf);
  }

  byLikeness(): void {
    const { left, right } = this;
    if (left.length * right.length > MAX_WEIGHED_PAIRS) {
      const sample = this.before[left[0] as number];
      for (const field of isObject(sample) ? Object.keys(sample) : []) this.byField(field);
    } else if (left.length > 0 && right.length > 0) {
      const costs = left.map((a) => right.map((b) => -this.sharedFields(this.before[a], this.after[b])));
      const alike = munkres(costs).filter(([row, column]) => costs[row]?.[column] !== 0);
      this.take(alike.map(([row, column]) => [left[row], right[column]] as Pair));
    }
  }

  private sharedFields(a: unknown, b: unknown): number {
    if (!isObject(a) || !isObject(b) || identifier(a, "id", this.place) !== identifier(b, "id", this.place)) return 0;
    return Object.keys(a).filter((key) => {
      const place = this.place.child(key);
      return !place.is.ignore && sameValue(a[key], own(b, key), place);
    }).length;
  }

  private take(found: Pair[]): void {
    const [takenLeft, takenRight] = [new Set(found.map(([a]) => a)), new Set(found.map(([, b]) => b))];
    this.left = this.left.filter((at) => !takenLeft.has(at));
    this.right = this.right.filter((at) => !takenRight.has(at));
    for (const pair of found) this.pairs.push(pair);
  }
}

/** As many items on each side have replaced each other; otherwise they were removed and added. */
function pairRest(left: number[], right: number[]): ItemPair[] {
  if (left.length === right.length) return left.map((at, nth) => [at, right[nth]]);
  return [...left.map((at): ItemPair => [at, undefined]), ...right.map((at): ItemPair => [undefined, at])];
}

/** The most pairs that rise on the left as they do on the right (patience sorting). The others have moved. */
function longestInOrder(pairs: Pair[]): Pair[] {
  type Chain = { pair: Pair; previous: Chain | undefined };
  const ends: Chain[] = [];
  for (const pair of pairs) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] as Chain).pair[0] < pair[0]) low = middle + 1;
      else high = middle;
    }
    ends[low] = { pair, previous: ends[low - 1] };
  }
  const longest: Pair[] = [];
  for (let chain = ends.at(-1); chain; chain = chain.previous) longest.push(chain.pair);
  return longest.reverse();
}

function range(start: number, end: number): number[] {
  const positions: number[] = [];
  for (let at = start; at < end; at++) positions.push(at);
  return positions;
}
