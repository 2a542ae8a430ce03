import { errorFunction } from "simple-statistics";
import { smallestWhere } from "./search.js";

/** The chance that a standard normal variable exceeds `z`. */
export function normalTail(z: number): number {
  return (1 - errorFunction(z / Math.SQRT2)) / 2;
}

/** The `z` that a standard normal variable exceeds with this chance. */
export function upperQuantile(chance: number): number {
  return smallestWhere((z) => normalTail(z) <= chance, -8, 8, 1e-7);
}

export const Z_95 = 1.959964;
