import { hash, randomInt } from "node:crypto";
import type { TrialKey } from "../core/trial.js";

export function randomSeed(): number {
  return randomInt(1_000_000_000);
}

/** A 32-bit seed that depends on nothing but the run's seed and the trial, so that one trial can be run again alone. */
export function trialSeed(runSeed: number, { task, index }: TrialKey): number {
  return Number.parseInt(hash("sha256", `${runSeed}:${index}:${task}`, "hex").slice(0, 8), 16);
}
