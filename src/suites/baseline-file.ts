import { existsSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Baseline } from "../core/baseline.js";
import { messageOf, SetupError } from "../core/errors.js";
import { formatBaseline } from "../gate/baseline.js";

/** `evals/refunds.eval.ts` keeps its baseline in `evals/refunds.baseline.json`. */
export function baselinePathOf(evalFile: string): string {
  return evalFile.replace(/(?:\.eval)?\.\w+$/, ".baseline.json");
}

/** `command` is the one that would make this baseline. */
export async function readBaseline(file: string, command = "npx trialgate baseline"): Promise<Baseline> {
  if (!existsSync(file)) {
    const remedy = `On the agent that you trust, run: ${command}`;
    throw new SetupError({ file, message: "There is no baseline to compare with.", remedy });
  }
  const [{ readJsonFile }, { parseBaseline }] = await Promise.all([
    import("../formats/text.js"),
    import("../gate/parse-baseline.js"),
  ]);
  return parseBaseline(await readJsonFile(file), file);
}

/** Replaces the file in one step, so that a kill never leaves half a baseline. */
export async function writeBaseline(file: string, baseline: Baseline): Promise<void> {
  const draft = `${file}.${process.pid}.tmp`;
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(draft, formatBaseline(baseline));
    await rename(draft, file);
  } catch (error) {
    const remedy = "Make the folder writable, then repeat the command with --resume.";
    throw new SetupError({ file, message: `It cannot be written: ${messageOf(error)}`, remedy });
  }
}
