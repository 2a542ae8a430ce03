import { newRun } from "../../runner/new-run.js";
import type { EvalOptions } from "../options.js";
import { runEvals } from "../run-evals.js";

export default function run(paths: string[], options: EvalOptions): Promise<number> {
  return runEvals(paths, options, { plan: (outline) => [newRun(outline, "run", options)] });
}
