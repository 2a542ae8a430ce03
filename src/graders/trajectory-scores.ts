import type { TrajectoryScores } from "../core/grade.js";
import { pairInOrder, weightInOrder } from "./call-order.js";
import type { CallTable, Wanted } from "./call-table.js";
import { heaviestPairs, Matching, NONE } from "./matching.js";

/** How close the calls came to the expected ones. */
export function trajectoryScores(table: CallTable): TrajectoryScores {
  const { wanted, calls, pairing } = table;
  const made = calls.length;
  const expected = wanted.length;
  const over = (count: number, total: number): number => (total === 0 ? Number(made + expected === 0) : count / total);
  const allMatched = pairing.size === expected;
  const pairs = (rows: Wanted[], columns: "sameTool" | "rightArgs"): number =>
    allMatched
      ? rows.length
      : Matching.largest(
          rows.map((row) => row[columns]),
          made,
        ).size;

  const withArgs = wanted.filter(({ comparer }) => comparer);
  const comparable = pairs(withArgs, "sameTool");
  const allMet = table.inOrder.size === expected;
  const correct = (): number => (allMet ? expected : credit(table, "each"));
  return {
    toolSelection: table.shareOfNeeded(pairs(wanted, "sameTool")),
    argumentAccuracy: comparable === 0 ? null : pairs(withArgs, "rightArgs") / comparable,
    toolCorrectness: table.mode === "strict" ? Number(allMet && made === expected) : over(correct(), expected),
    callAccuracy: over(allMet ? expected : credit(table, "all"), made),
    precision: over(pairing.size, made),
    recall: over(pairing.size, expected),
    f1: over(2 * pairing.size, made + expected),
  };
}

/**
 * The sum of argument credit over the best pairing of calls that ended as expected. For `each`, every pair counts, and
 * nested objects earn part credit. For `all`, only top-level keys do, and the sum is 0 unless every expected call has a partner.
 */
function credit(table: CallTable, needs: "each" | "all"): number {
  const { wanted, calls } = table;
  const options = wanted.map((row) => row.sameTool.filter((at) => table.endedAsExpected(row, at)));
  const byName = table.ordered ? pairInOrder(table, options) : Matching.largest(options, calls.length);
  if (needs === "all" && byName.size < wanted.length) return 0;

  // For `all`, a pair is worth more than any sum of credit, so that the heaviest pairing is a complete one.
  const bonus = needs === "all" ? wanted.length + 1 : 0;
  const weights = wanted.map((row, at) => {
    const line = new Array<number>(calls.length).fill(0);
    for (const column of options[at] as number[])
      line[column] = bonus + table.argsCredit(row, column, needs === "each");
    return line;
  });
  const weight = (row: number, at: number): number => weights[row]?.[at] ?? 0;
  const best = wanted.map(() => NONE);
  for (const name of new Set(wanted.map(({ call }) => call.name))) {
    const rows = wanted.flatMap(({ call }, row) => (call.name === name ? [row] : []));
    for (const [row, at] of heaviestPairs(rows, table.row(rows[0] as number).sameTool, weight)) best[row] = at;
  }
  const total = table.ordered
    ? Math.max(weightInOrder(table, best, weight), weightInOrder(table, byName.columnOf, weight))
    : best.reduce((sum, at, row) => sum + weight(row, at), 0);
  return total - bonus * wanted.length;
}
