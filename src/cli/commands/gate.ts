import { newRun } from "../../runner/new-run.js";
import { baselinePathOf, readBaseline } from "../../suites/baseline-file.js";
import type { EvalOptions } from "../options.js";
import { runEvals } from "../run-evals.js";

export default function gate(paths: string[], options: EvalOptions): Promise<number> {
  return runEvals(paths, options, {
    async plan(outline, file) {
      const baseline = await readBaseline(options.baseline ?? baselinePathOf(file), `npx trialgate baseline ${file}`);
      return [newRun(outline, "gate", options, baseline)];
    },
  });
}
