import { existsSync } from "node:fs";
import type { Baseline } from "../core/baseline.js";
import { SetupError } from "../core/errors.js";
import { formatBaseline } from "../gate/baseline.js";
import { replaceFile } from "./replace-file.js";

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

export function writeBaseline(file: string, baseline: Baseline): Promise<void> {
  return replaceFile(
    file,
    formatBaseline(baseline),
    "Make the folder writable, then repeat the command with --resume.",
  );
}
