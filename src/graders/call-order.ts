import { heaviestInOrder, Matching, NONE } from "./matching.js";

/** Made calls by their step, and expected ones by their group. */
interface Ordered {
  calls: { step: number }[];
  wanted: { group: number }[];
  call(at: number): { step: number };
  row(at: number): { group: number };
}

/**
 * Pairs expected calls so that none began at an earlier step than one expected before it. Calls of one step have no
 * order, nor have those of one inner list. If any such pairing covers all expected calls, this one does.
 *
 * Each group takes the earliest steps that serve it, which leaves the most for the groups after it. It stops at the
 * first group that cannot be served.
 */
export function pairInOrder(table: Ordered, options: number[][]): Matching {
  const pairing = new Matching(
    options.map(() => []),
    table.calls.length,
  );
  let step = 0;
  for (let first = 0, end = 0; first < options.length; first = end) {
    const rows: number[] = [];
    while (table.wanted[end]?.group === table.row(first).group) rows.push(end++);
    const next = rows.map((row) => (options[row] as number[]).findIndex((at) => table.call(at).step >= step));
    const nextCall = (nth: number): number | undefined => options[first + nth]?.[next[nth] as number];
    const nextStep = (nth: number): number => table.calls[nextCall(nth) ?? NONE]?.step ?? Infinity;
    do {
      step = rows.reduce((earliest, _, nth) => Math.min(earliest, nextStep(nth)), Infinity);
      if (step === Infinity) return pairing;
      const offered = new Set<number>();
      rows.forEach((row, nth) => {
        for (; nextStep(nth) === step; (next[nth] as number)++) {
          const at = nextCall(nth) as number;
          pairing.offer(row, at);
          offered.add(at);
        }
      });
      // Each call of the step adds one pair at most, and a search for more would be the slow part.
      const most = pairing.size + offered.size;
      for (const row of rows) if (pairing.size < most) pairing.add(row);
    } while (pairing.size < end);
  }
  return pairing;
}

/**
 * The greatest total weight of pairs that keep the order. Where the order is free, calls are first lined up with their
 * partners in `guide`, which gives each row's column; the total is then one that can be reached, if not always the best.
 */
export function weightInOrder(table: Ordered, guide: number[], weight: (row: number, at: number) => number): number {
  const rowOf = new Map(guide.map((at, row) => [at, row]));
  const columns = table.calls.map((_, at) => at);
  columns.sort((a, b) => table.call(a).step - table.call(b).step || (rowOf.get(a) ?? NONE) - (rowOf.get(b) ?? NONE));
  const rank = new Map(columns.map((at, nth) => [at, nth]));
  const rankOf = (row: number): number => rank.get(guide[row] ?? NONE) ?? NONE;
  const rows = table.wanted.map((_, row) => row);
  rows.sort((a, b) => table.row(a).group - table.row(b).group || rankOf(a) - rankOf(b));
  return heaviestInOrder(rows, columns, weight);
}
