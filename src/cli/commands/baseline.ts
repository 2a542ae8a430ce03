import { freezeBaseline } from "../../gate/baseline.js";
import { newRun } from "../../runner/new-run.js";
import { baselinePathOf, writeBaseline } from "../../suites/baseline-file.js";
import type { EvalOptions } from "../options.js";
import { reportOn } from "../outcome.js";
import { inform } from "../print.js";
import { runEvals } from "../run-evals.js";

export default function baseline(paths: string[], options: EvalOptions): Promise<number> {
  return runEvals(paths, options, {
    plan: (outline) => [newRun(outline, "baseline", options)],
    async finish(ended) {
      const file = options.baseline ?? baselinePathOf(String(ended.run.file));
      await writeBaseline(file, freezeBaseline(ended.run, ended.trials));
      inform(`Wrote ${file}. Commit it.`);
      return reportOn(ended, options);
    },
  });
}
