import type { Command } from "commander";

export interface BaselineUpdateOptions {
  updateBaseline?: true;
  baseline?: string;
  approve?: true;
}

/** For `grade`. */
export function addBaselineUpdateOptions(command: Command): Command {
  return command
    .option("--update-baseline", "in place of one run, grade the baseline's runs again and rewrite the baseline")
    .option("--baseline <file>", "the baseline to update (default: NAME.baseline.json beside the eval file)")
    .option("--approve", "accept a baseline that is lower or asks less than the last");
}
