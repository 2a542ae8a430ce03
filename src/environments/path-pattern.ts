import { distance } from "fastest-levenshtein";

const SEGMENT = /(?:^|\.)([^.[\]]+)|\[(\d+|\*)\]|\["([^"]*)"\]/gy;

/** The keys of `orders.*.items[0]` or `users["a@b.c"].name`; undefined if the text is not such a path. */
export function parsePath(text: unknown): string[] | undefined {
  if (typeof text !== "string" || text === "" || text.startsWith(".")) return undefined;
  const found = [...text.matchAll(SEGMENT)];
  if (found.reduce((length, [whole]) => length + whole.length, 0) !== text.length) return undefined;
  return found.map(([, plain, position, quoted]) => plain ?? position ?? quoted ?? "");
}

/** `*` stands for one key or list position, and `**` for any number of them. */
export function isWildcard(key: string | undefined): boolean {
  return key === "*" || key === "**";
}

/** What is left to match of one pattern. */
interface Rest<Mark> {
  mark: Mark;
  key?: string;
  next?: Rest<Mark>;
}

/** A place in a value, which knows the patterns that lead to it. Children are cached, so a walk costs a look-up a key. */
export class Place<Mark extends string> {
  /** The groups that have a pattern ending here. */
  readonly is: Partial<Record<Mark, true>> = {};
  /** Whether a pattern may match here or further in. */
  readonly live: boolean;
  private readonly rests: Set<Rest<Mark>>;
  private readonly named = new Map<string, Place<Mark> | undefined>();
  private other: Place<Mark> | undefined;

  /** The root, for named groups of patterns. */
  static root<Mark extends string>(groups: Record<Mark, readonly string[] | undefined>): Place<Mark> {
    const rests = (Object.keys(groups) as Mark[]).flatMap((mark) =>
      (groups[mark] ?? []).map((pattern) => {
        const keys = parsePath(pattern);
        if (!keys) throw new Error(`"${pattern}" is not a path.`);
        return keys.reduceRight<Rest<Mark>>((next, key) => ({ mark, key, next }), { mark });
      }),
    );
    return new Place(rests);
  }

  private constructor(rests: Rest<Mark>[]) {
    this.rests = new Set(rests);
    this.live = rests.length > 0;
    for (const { mark, key, next } of this.rests) {
      if (key === undefined) this.is[mark] = true;
      else if (key === "**" && next) this.rests.add(next);
      else if (key !== "*") this.named.set(key, undefined);
    }
  }

  child(key: string | number): Place<Mark> {
    if (!this.live) return this;
    const name = String(key);
    if (!this.named.has(name)) return this.anyChild();
    const place = this.named.get(name) ?? this.advance(name);
    this.named.set(name, place);
    return place;
  }

  /** The place of a child that no pattern names, such as an item of a list whose order is free. */
  anyChild(): Place<Mark> {
    this.other ??= this.advance("*");
    return this.other;
  }

  private advance(name: string): Place<Mark> {
    const rests = [...this.rests].flatMap((rest) => {
      if (rest.key === "**") return [rest];
      return rest.next && (rest.key === "*" || rest.key === name) ? [rest.next] : [];
    });
    return new Place(rests);
  }
}

/**
 * The known name that `name` is all but surely a slip for. It is for names that may rightly be absent, and so is
 * stricter than `nearestWord`, which takes `updated_at` for `created_at`.
 */
export function misspelt(name: string, known: Iterable<string>): string | undefined {
  const letters = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, "");
  const sorted = (text: string): string => [...text].sort().join("");
  const word = letters(name);
  for (const candidate of known) {
    const other = letters(candidate);
    const edits = distance(word, other);
    if (edits === 0 || (edits === 1 && word.length >= 4)) return candidate;
    if (edits === 2 && (word.length >= 9 || sorted(word) === sorted(other))) return candidate;
  }
  return undefined;
}
