import { existsSync } from "node:fs";
import type { Baseline } from "../core/baseline.js";
import { baselinePathOf, readBaseline } from "../suites/baseline-file.js";
import type { BaselineOptions } from "./options.js";
import { inform } from "./print.js";

export function baselineFileOf(evalFile: string, options: BaselineOptions): string {
  return options.baseline ?? baselinePathOf(evalFile);
}

/** The baseline to compare with: the one at `--baseline-ref`, or else the one on disk. */
export async function findBaseline(evalFile: string, options: BaselineOptions): Promise<Baseline | undefined> {
  const file = baselineFileOf(evalFile, options);
  if (options.baselineRef !== undefined) {
    const { baselineAtRef } = await import("./baseline-at-ref.js");
    const committed = baselineAtRef(options.baselineRef, file);
    if (committed) return committed;
    if (existsSync(file)) inform(`${file} is not at ${options.baselineRef}, so the suite is new and its own is used.`);
  }
  return baselineOnDisk(file);
}

export async function requireBaseline(evalFile: string, options: BaselineOptions): Promise<Baseline> {
  const found = await findBaseline(evalFile, options);
  return found ?? readBaseline(baselineFileOf(evalFile, options), `npx trialgate baseline ${evalFile}`);
}

export async function baselineOnDisk(file: string): Promise<Baseline | undefined> {
  return existsSync(file) ? readBaseline(file) : undefined;
}
