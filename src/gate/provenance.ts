import type { Finding, Note } from "../core/result.js";
import type { Run } from "../core/run.js";
import type { TrialSummary } from "../core/trial.js";
import { because } from "./hard-rules.js";
import { replayedOf } from "./other-spend.js";
import { count, dollars } from "./words.js";

/** Says where the evidence is weaker than live, witnessed trials. One replay miss leaves the run without a pass. */
export function provenanceRemarks(run: Run, trials: TrialSummary[]): { findings: Finding[]; notes: Note[] } {
  const [findings, notes]: [Finding[], Note[]] = [[], []];
  const missed = trials.filter(({ interruption }) => interruption?.kind === "miss");
  const [first] = missed;
  if (first) {
    const message =
      `The recording had no answer for ${missed.length} of ${count(trials.length, "trial")}. ` +
      `The first is of task "${first.task}"${because(first.interruption?.message)} If the change is intended, record again with --record.`;
    findings.push({ verdict: "inconclusive", rule: "replay-miss", message, task: first.task, index: first.index });
  }
  const replayed = replayedOf(trials);
  if (replayed) {
    const { recordedCostUsd: cost } = replayed;
    const message =
      `Replayed from a recording: ${count(replayed.trials, "trial")}. That is no new evidence about the model. ` +
      (cost === null
        ? "The agent's cost when recorded is unknown."
        : `When recorded, the agent cost ${dollars(cost)}.`);
    notes.push({ rule: "replayed", message });
  }
  if (run.ownTools) {
    const message =
      "The agent keeps its own tools, so its calls are self-reported: nothing witnessed them or their effects.";
    notes.push({ rule: "self-reported", message });
  }
  return { findings, notes };
}
