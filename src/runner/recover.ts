import { type Interruption, isAgentsFault, type Trial } from "../core/trial.js";
import type { Timeouts } from "../suites/prepared.js";
import { type Attempt, emptyAttempt, trialOf } from "./attempt.js";
import { timedOut } from "./limits.js";
import type { TrialRequest } from "./trial.js";
import type { WorkerDied } from "./worker-process.js";

/** What a trial had done when its worker ended, from that worker's journal. */
export function recoverAttempt(death: WorkerDied, timeouts: Timeouts): Attempt {
  const marker = death.culprit?.marker;
  const attempt = emptyAttempt(blame(death, timeouts));
  for (const note of death.notes) {
    if ("spend" in note) Object.assign(attempt, note.spend);
    else if ("answered" in note) {
      const { answered, ...outcome } = note;
      Object.assign(attempt.transcript[answered] ?? {}, outcome);
    }
    // A retry starts again at the first entry.
    else if (note.position === 0) attempt.transcript = [note.entry];
    else attempt.transcript[note.position] = note.entry;
  }
  attempt.transcript = attempt.transcript.filter(Boolean);
  if (marker?.phase === "agent") attempt.latencyMs = Math.round(marker.usedMs + Date.now() - marker.since);
  return attempt;
}

function blame({ message: how, notes, culprit }: WorkerDied, { agentMs }: Timeouts): Interruption {
  if (!culprit) return { kind: "broken", message: `Its process ended (${how}), through no fault of this trial.` };
  const { marker, wasKilled } = culprit;
  const did = wasKilled ? "blocked its process and never returned" : `ended its process (${how})`;
  if (marker.phase === "harness") return { kind: "broken", message: `The environment or a grader ${did}.` };

  const last = notes.at(-1);
  const call = last && "entry" in last && last.entry.type === "call" ? last.entry : undefined;
  if (call?.status === "pending") return { kind: "broken", message: `The tool ${call.name} ${did}.` };
  return wasKilled ? timedOut(agentMs / 1000) : { kind: "crash", message: `The agent ${did}.` };
}

/** The record of a trial that no worker could see through, not even to grade it. */
export function ungradedTrial(request: TrialRequest, why: Interruption): Trial {
  const attempt = request.recording ?? emptyAttempt(why);
  const interruption = attempt.interruption ?? why;
  const status = isAgentsFault(interruption) ? "failed" : "errored";
  return trialOf(request, { ...attempt, interruption }, { status, grades: [], changes: [] }, request.retries ?? []);
}
