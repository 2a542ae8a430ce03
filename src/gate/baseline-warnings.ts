import type { Baseline } from "../core/baseline.js";
import { addTo } from "../core/groups.js";
import type { Note } from "../core/result.js";
import { rateOf } from "../stats/reliability.js";
import { meanOf, sumOf } from "../stats/sums.js";
import { covers, floorsOf, levelOf, measuredIn } from "./measures.js";
import { count, named, percent } from "./words.js";

/** The hard rules that the baseline's own agent already breaks, and how often they would block it. */
export function baselineWarnings(baseline: Baseline): Note[] {
  const warnings = [...mustPassWarnings(baseline), ...invariantWarnings(baseline)];
  const notes = warnings.map(({ kept: _, ...note }): Note => note);
  if (warnings.length > 1) {
    const kept = warnings.reduce((chance, warning) => chance * warning.kept, 1);
    notes.push({
      rule: "flaky-gate",
      message: `Together they would block an unchanged agent in about ${percent(1 - kept)} of runs.`,
    });
  }
  return [...notes, ...floorWarnings(baseline)];
}

/** `kept` is the chance that one gate run is not blocked by it. */
type Warning = Note & { kept: number };

function mustPassWarnings({ tasks, mustPassTrials = 1 }: Baseline): Warning[] {
  return Object.entries(tasks)
    .filter(([, { mustPass, passed, trials }]) => mustPass && passed < trials)
    .map(([id, task]) => {
      const kept = rateOf(task) ** mustPassTrials;
      const message =
        `The must-pass task "${id}" failed ${task.trials - task.passed} of ${count(task.trials, "trial")}. ` +
        `With ${count(mustPassTrials, "trial")} a run it would block an unchanged agent in about ${percent(1 - kept)} of runs. ` +
        "Fix the agent or the task, or drop mustPass.";
      return { rule: "flaky-must-pass", message, task: id, kept };
    });
}

function invariantWarnings({ tasks, mustPassTrials = 1 }: Baseline): Warning[] {
  const byInvariant = new Map<string, { id: string; broken: number; kept: number }[]>();
  for (const [id, { broke = {}, trials, mustPass }] of Object.entries(tasks)) {
    for (const [name, broken] of Object.entries(broke)) {
      addTo(byInvariant, name, {
        id,
        broken,
        kept: Math.max(0, 1 - broken / trials) ** (mustPass ? mustPassTrials : 1),
      });
    }
  }
  return [...byInvariant].map(([name, where]) => {
    const kept = where.reduce((chance, task) => chance * task.kept, 1);
    const trials = sumOf(where, ({ broken }) => broken);
    const message =
      `The invariant "${name}" was broken in ${count(trials, "trial")}, of ${named(where.map(({ id }) => id))}. ` +
      `It would block an unchanged agent in at least ${percent(1 - kept)} of runs. Fix the agent or the invariant.`;
    return { rule: "flaky-invariant", message, kept };
  });
}

function floorWarnings({ policy, tasks }: Baseline): Note[] {
  return floorsOf(policy).flatMap(({ measure, option, value }) => {
    const known = Object.values(tasks).flatMap((task) => (covers(measure, task) && measuredIn(task, measure)) || []);
    const level = meanOf(known, (moments) => levelOf(measure, moments));
    if (!(level < value - 1e-9)) return [];
    const message = `In the baseline ${measure.label} is ${percent(level)}, below ${option}, so an unchanged agent would mostly be blocked.`;
    return [{ rule: "below-floor", message }];
  });
}
