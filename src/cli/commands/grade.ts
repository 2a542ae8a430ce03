import { SetupError } from "../../core/errors.js";
import type { Run } from "../../core/run.js";
import type { SuiteInfo } from "../../core/suite-info.js";
import { isAdaptive } from "../../gate/task-trials.js";
import { replayLane } from "../../runner/lane.js";
import { newIdentity, withTasks } from "../../runner/new-run.js";
import { openStore, storeLocation } from "../../store/open.js";
import { findEvalFiles } from "../eval-files.js";
import { findRun } from "../find-run.js";
import type { OutputOptions } from "../options.js";
import { conclude, reportOn, showReport } from "../outcome.js";
import { inform } from "../print.js";
import { interruption, runLanes } from "../run-lanes.js";
import { startPool } from "../start-pool.js";
import { sendWorkerOutputTo } from "../workers.js";

interface GradeOptions extends OutputOptions {
  suite: string;
  concurrency?: number;
}

export default async function grade(name: string, options: GradeOptions): Promise<number> {
  const [file, ...others] = await findEvalFiles([options.suite]);
  if (file === undefined || others.length > 0) {
    throw new SetupError({ file: options.suite, message: "This is several eval files.", remedy: "Name one of them." });
  }
  sendWorkerOutputTo(inform);
  const [executor, source] = await Promise.all([startPool(file, options.concurrency), findRun(name, options)]);
  try {
    const run = regradedRun(source.run, executor.outline.info);
    const store = await openStore(storeLocation(options.store));
    const ids = new Set(run.tasks.map(({ id }) => id));
    const keys = source.trials.filter(({ task }) => ids.has(task));
    const lane = replayLane(run, keys, source.store, source.run.id);

    const signal = interruption();
    await runLanes([lane], run.suite, { executor, store, signal });
    if (signal.aborted) {
      await store.discardTrials(run.id);
      throw new SetupError({ message: "Grading was stopped, and no run was stored.", remedy: "Run it again." });
    }
    // Last, since nothing in a header says how many trials a recording has: half of one would look whole.
    await store.saveRun(run);

    const report = await reportOn({ run, trials: [...lane.trials.values()], store }, options);
    showReport(report, options);
    return await conclude([report], options);
  } finally {
    await executor.close();
  }
}

function regradedRun(source: Run, info: SuiteInfo): Run {
  const recorded = new Set(source.tasks.map(({ id }) => id));
  const tasks = info.tasks.filter(({ id }) => recorded.has(id));
  if (tasks.length === 0) {
    throw new SetupError({
      file: info.file,
      message: `The suite has none of the tasks of run ${source.id}, such as "${source.tasks[0]?.id}".`,
      remedy: "Name the eval file that this run belongs to.",
    });
  }
  if (tasks.length < recorded.size) {
    inform(`warning: ${recorded.size - tasks.length} recorded tasks are not in ${info.file}, and are left out.`);
  }
  const { seed, trialsPerTask, onlyIndex } = source;
  return {
    ...newIdentity(),
    kind: "grade",
    ...withTasks(info, tasks),
    fingerprints: { ...info.fingerprints, agent: source.fingerprints.agent },
    seed,
    ...(isAdaptive(source) ? { trialsPerTask: null, fromGate: true } : { trialsPerTask }),
    onlyIndex,
    source: source.id,
  };
}
