import type { Baseline } from "../../core/baseline.js";
import { isSetupError } from "../../core/errors.js";
import { baselineWarnings } from "../../gate/baseline-warnings.js";
import { afterBaselineRun, type BaselineSettings, baselineRun, withStoredRuns } from "../../runner/next-baseline.js";
import { writeBaseline } from "../../suites/baseline-file.js";
import { baselineFileOf, baselineOnDisk } from "../find-baseline.js";
import type { EvalOptions } from "../options.js";
import { reportOn, withRemarks } from "../outcome.js";
import { runEvals } from "../run-evals.js";

type Options = EvalOptions & BaselineSettings;

export default function baseline(paths: string[], options: Options): Promise<number> {
  return runEvals(paths, options, {
    plan: async (outline, file) => [baselineRun(outline, options, await previousBaseline(file, options))],

    async finish(ended) {
      const { run, trials, store } = ended;
      const file = baselineFileOf(String(run.file), options);
      const update = afterBaselineRun(await previousBaseline(String(run.file), options), run, trials, options);
      const report = await reportOn(ended, options);
      if (!update.baseline) {
        const isHeldBack = update.findings.some(({ verdict }) => verdict === "block");
        const message = `${file} was left as it is. To accept these trials without running them again, add --resume --approve.`;
        return withRemarks(report, { ...update, notes: isHeldBack ? [{ rule: "baseline-kept", message }] : [] });
      }

      const frozen = options.fresh ? update.baseline : await withStoredRuns(update.baseline, store);
      await writeBaseline(file, frozen);
      const written = { rule: "baseline-written", message: `Wrote ${file}. Commit it.` };
      return withRemarks(report, { notes: [...update.notes, ...baselineWarnings(frozen), written] });
    },
  });
}

/** With `--fresh`, a damaged file, such as one with merge markers in it, is simply replaced. */
function previousBaseline(evalFile: string, options: Options): Promise<Baseline | undefined> {
  return baselineOnDisk(baselineFileOf(evalFile, options)).catch((error) => {
    if (options.fresh && isSetupError(error)) return undefined;
    throw error;
  });
}
