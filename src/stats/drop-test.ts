import { Allocation, type TaskGroups } from "./allocation.js";
import {
  type Boundary,
  type ErrorRates,
  fixedStrength,
  type Spending,
  sequentialLooks,
  singleLook,
} from "./boundaries.js";
import { normalTail } from "./normal.js";
import { smallestDrop } from "./strength.js";

/** How many trials a test may use: `first` of every task, and `most` in all. */
export interface Budget {
  first: number;
  most: number;
}

export interface Look extends Pick<Boundary, "endsIfUnchanged" | "endsIfRegressed"> {
  /** The look comes after this many trials of the allocation. */
  trials: number;
  /** Block if the chance of the observed fall, with nothing changed, is at most this. */
  blockChance: number;
  /** Otherwise pass if the observed fall is at most this. */
  passFall: number;
}

/** A sequential test for a fall in the mean pass rate. Its last look always decides. */
export interface DropTest {
  allocation: Allocation;
  looks: Look[];
}

/** The first needs the fewest trials on average, but 12% more strength at its end than a single look. */
const SPENDINGS: Spending[] = [
  [2, 0.8],
  [3, 1.6],
  [5, 3.5],
];
const ROOM_TO_STOP_EARLY = 0.12;

/** The smallest drop that the budget resolves, with the room that stopping early needs; null if there is none. */
export function smallestResolvable(suite: TaskGroups, budget: Budget, rates: ErrorRates): number | null {
  const needed = fixedStrength(rates);
  return smallestDrop((drop) => {
    const allocation = new Allocation(suite, drop, budget.first, budget.most);
    const [first, last] = [allocation.strengthAfter(allocation.least), allocation.strengthAfter(budget.most)];
    return last >= needed * (1 + Math.min(ROOM_TO_STOP_EARLY, (1 - first / last) / 3));
  });
}

/** Null if the budget cannot resolve the drop. */
export function dropTest(suite: TaskGroups, budget: Budget, rates: ErrorRates, drop: number): DropTest | null {
  const allocation = new Allocation(suite, drop, budget.first, budget.most);
  const boundaries = boundariesFor(
    rates,
    allocation.strengthAfter(allocation.least),
    allocation.strengthAfter(budget.most),
  );
  if (!boundaries) return null;
  const looks = boundaries.map(({ strength, block, pass, endsIfUnchanged, endsIfRegressed }, at) => {
    const trials = allocation.trialsFor(strength);
    const passFall = at === boundaries.length - 1 ? Infinity : drop - pass * allocation.errorAfter(trials);
    return {
      trials,
      blockChance: normalTail(block * Math.sqrt(allocation.hiddenVariance(trials))),
      passFall,
      endsIfUnchanged,
      endsIfRegressed,
    };
  });
  return { allocation, looks };
}

const calibrated = new Map<string, Boundary[]>();

function boundariesFor(rates: ErrorRates, first: number, most: number): Boundary[] | undefined {
  const needed = fixedStrength(rates);
  if (!(most >= needed)) return undefined;
  if (first >= needed) return singleLook(rates);
  // Rounded, because calibrating takes milliseconds and a plan asks for many tests that are nearly the same.
  const start = Math.max(0, Math.floor(first * 25) / 25);
  for (const spending of SPENDINGS) {
    const key = [rates.falseBlock, rates.miss, start, spending].join();
    const boundaries = calibrated.get(key) ?? sequentialLooks(rates, start, spending);
    calibrated.set(key, boundaries);
    if (boundaries.every(({ strength }) => strength <= most)) return boundaries;
  }
  return singleLook(rates);
}
