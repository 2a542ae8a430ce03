import { errorFunction } from "simple-statistics";
import { smallestWhere } from "./search.js";
import { clamp } from "./sums.js";

/** The chance that a standard normal variable exceeds `z`. */
export function normalTail(z: number): number {
  return (1 - errorFunction(z / Math.SQRT2)) / 2;
}

/** The `z` that a standard normal variable exceeds with this chance. */
export function upperQuantile(chance: number): number {
  return smallestWhere((z) => normalTail(z) <= chance, -8, 8, 1e-6);
}

export const Z_95 = 1.959964;

/** The chance that a sum with mean 0 and these cumulants exceeds `value`, by a saddlepoint approximation. */
export function skewedTail(value: number, variance: number, thirdCumulant: number): number {
  if (variance <= 0) return 1;
  const widened = Math.max(variance / 2, variance + (thirdCumulant * value) / (3 * variance));
  return normalTail(value / Math.sqrt(widened) + clamp(thirdCumulant / (6 * variance ** 1.5), -0.3, 0.3));
}
