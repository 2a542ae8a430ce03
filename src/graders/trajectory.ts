import type { Difference, GradeDetails } from "../core/grade.js";
import { weightInOrder } from "./call-order.js";
import { answerTo, type CallTable, type Wanted } from "./call-table.js";
import { describeCall, describeEnding, nameCall } from "./describe-call.js";
import { heaviestPairs, NONE } from "./matching.js";
import { describeDifference, firstFew, misfits } from "./pattern.js";

/** One thing that is wrong with the calls. Its words are made only if it is among those shown. */
interface Fault {
  call?: number;
  describe(): string;
  differences?(): Difference[];
}

/** Passes if the calls relate to the expected ones as the mode asks. Otherwise it names what is missing, extra or different. */
export function gradeCalls(table: CallTable): GradeDetails {
  if (table.shareOfNeeded(table.inOrder.size) === 1) return { pass: true };

  const faults = table.shareOfNeeded(table.pairing.size) === 1 ? [orderFault(table)] : pairingFaults(table);
  const matches = table.ordered ? table.wanted.map((row) => new Set(row.matches)) : undefined;
  const paired = matches
    ? weightInOrder(table, table.pairing.columnOf, (row, at) => Number(matches[row]?.has(at)))
    : table.pairing.size;
  return {
    pass: false,
    score: table.shareOfNeeded(paired),
    reason: `${firstFew(faults, (fault) => fault.describe())}.`,
    call: faults[0]?.call,
    differences: faults[0]?.differences?.(),
  };
}

/** Calls left over on both sides that share a tool are one call that differs, not one missing and one extra. */
function pairingFaults(table: CallTable): Fault[] {
  const { columnOf, rowOf } = table.pairing;
  const missing = new Set(columnOf.flatMap((at, row) => (at === NONE ? [row] : [])));
  const extra = new Set(rowOf.flatMap((row, at) => (row === NONE ? [at] : [])));
  const faults: Fault[] = [];
  for (const name of new Set([...missing].map((row) => table.row(row).call.name))) {
    const rows = [...missing].filter((row) => table.row(row).call.name === name);
    const columns = [...extra].filter((at) => table.call(at).name === name);
    const likeness = (row: number, at: number): number =>
      table.argsCredit(table.row(row), at, true) + Number(table.statusFits(table.row(row), at)) / 1000;
    for (const [row, at] of heaviestPairs(rows, columns, likeness)) {
      missing.delete(row);
      extra.delete(at);
      faults.push(differingCall(table, table.row(row), at));
    }
  }
  faults.sort((a, b) => (a.call as number) - (b.call as number));
  for (const row of table.allowsMissing ? [] : missing) faults.push(missingCall(table.row(row)));
  for (const at of table.allowsExtra ? [] : extra) {
    faults.push({ call: at, describe: () => `Extra call ${describeCall(table.call(at))}` });
  }
  return faults;
}

function missingCall({ call, matches }: Wanted): Fault {
  const often =
    matches.length === 0
      ? ""
      : `: made ${matches.length === 1 ? "once" : `${matches.length} times`}, expected more often`;
  return { describe: () => `Missing ${call.refused ? "refused " : ""}call ${nameCall(call)}${often}` };
}

function differingCall(table: CallTable, wanted: Wanted, at: number): Fault {
  const made = table.call(at);
  const { comparer, call } = wanted;
  const rightStatus = table.statusFits(wanted, at);
  const differences = (): Difference[] => [
    ...(comparer && !wanted.rightArgs.includes(at) ? comparer.misfits(table.argsAt(at, comparer), wanted.args) : []),
    ...(rightStatus && call.result !== undefined ? misfits(answerTo(made), call.result, "exact", "result") : []),
  ];
  const describe = (): string => {
    const fields = firstFew(differences(), (found) => describeDifference(found, "the input"));
    const ending = rightStatus
      ? ""
      : `it ${describeEnding(made)}, expected ${call.refused ? "a refusal" : "a success"}`;
    return `Call ${made.name} at step ${made.step} differs: ${[fields, ending].filter(Boolean).join("; ")}`;
  };
  return { call: at, describe, differences };
}

function orderFault(table: CallTable): Fault {
  const { inOrder } = table;
  const { call, group, matches } = table.row(inOrder.columnOf.indexOf(NONE));
  const earlier = inOrder.columnOf.filter((_, row) => table.row(row).group < group);
  const previous = table.call(earlier.reduce((a, b) => Math.max(a, b)));
  const at = matches.findLast((one) => inOrder.rowOf[one] === NONE) ?? (matches[0] as number);
  const describe = (): string =>
    `Out of order: ${nameCall(call)} is expected after ${describeCall(previous)}, but came at step ${table.call(at).step}`;
  return { call: at, describe };
}
