import type { CheckFinding, MutantCounts } from "../../core/check.js";
import type { Difference } from "../../core/grade.js";
import type { CallEntry, Transcript } from "../../core/transcript.js";
import { diffStates, type StateComparison } from "../../environments/diff.js";
import type { Played } from "../../runner/in-world.js";
import { advice, quoted } from "./findings.js";
import { isAgentsCall, type Mutant, mutantsOf } from "./mutants.js";
import type { OtherValues } from "./other-values.js";
import { type Passing, useOf } from "./reference.js";
import type { Rehearsal } from "./rehearsal.js";

export interface Fate {
  is: keyof MutantCounts;
  finding?: CheckFinding;
}

type Differences = (one: Played, other: Played, comparison?: StateComparison) => Difference[];

/** Finding the writes plays each beginning of a trial, so the work grows with the square of its length. */
const MAX_CALLS = 100;

const REMEDIES = {
  state: "Compare the whole end state with `expect.actions`.",
  traceless: "The compared state keeps no trace of it. If it matters, add the call to `expect.calls`.",
  verification: "If that is wrong, add an `onlyAfter` invariant.",
};

/** What becomes of each mutant of a passing trial. */
export async function mutate(rehearsal: Rehearsal, passing: Passing, others: OtherValues): Promise<Fate[]> {
  const { transcript } = passing.played.attempt;
  const calls = transcript.filter(isAgentsCall).length;
  if (!rehearsal.runsCalls || calls === 0 || calls > MAX_CALLS) return [];

  const differences = await differencesOf(rehearsal, passing);
  const writes = await writesOf(rehearsal, passing, differences);
  const known = await needlessStart(rehearsal, passing, writes[0]);
  const fates: Fate[] = [];
  for (const mutant of mutantsOf(rehearsal.prepared, transcript, writes, others)) {
    const fate = await fateOf(rehearsal, passing, mutant, differences, mutant.kind === "verification" ? [] : known);
    if (fate) fates.push(fate);
  }
  return fates;
}

/** Compares end states, but for the fields that differ between two plays of the same calls, such as random ids. */
async function differencesOf(rehearsal: Rehearsal, { script, played }: Passing): Promise<Differences> {
  const between: Differences = (one, other, comparison = rehearsal.suite.comparison) =>
    diffStates(one.states?.after, other.states?.after, comparison);
  const noise = new Set(between(played, await rehearsal.play(script)).map(({ path }) => path));
  return (...args) => between(...args).filter(({ path }) => !noise.has(path));
}

/** A world's state can be taken only once, so each call gets a play that ends with it. */
async function writesOf(
  rehearsal: Rehearsal,
  { script, played }: Passing,
  differences: Differences,
): Promise<number[]> {
  const { transcript } = played.attempt;
  const ran = [...transcript.keys()].filter((at) => {
    const entry = transcript[at] as CallEntry;
    return entry.type === "call" && !entry.given && !entry.selfReported;
  });
  const start = played.states?.before ?? null;
  let before: Played = { ...played, states: { before: start, after: start } };
  const writes: number[] = [];
  for (const at of ran) {
    const after =
      at === ran.at(-1) ? played : await rehearsal.play({ ...script, transcript: transcript.slice(0, at + 1) });
    const call = transcript[at] as CallEntry;
    if (!call.by && call.status === "ok" && differences(before, after).length > 0) writes.push(at);
    before = after;
  }
  return writes;
}

/** What precedes the first write, if the trial goes just as before when those look-ups do not run. Mutants skip them. */
async function needlessStart(rehearsal: Rehearsal, { script, played }: Passing, firstWrite = 0): Promise<Transcript> {
  const start = played.attempt.transcript.slice(0, firstWrite);
  if (!start.some(isAgentsCall)) return [];
  const { attempt, states } = await rehearsal.play(script, start);
  const unlike = [...diffStates(played.states?.after, states?.after), ...diffStates(played.attempt, attempt)];
  return unlike.length === 0 ? start : [];
}

/** Whether `expect.actions` fails each end state but the original's, which saves grading most mutants. */
function needsEndState({ prepared, suite }: Rehearsal, { unmet }: Passing): boolean {
  return prepared.task.expect?.actions !== undefined && !unmet.has("actions") && !suite.scoring;
}

/** Undefined for a mutant that breaks a tool, since such a trial is never scored. */
async function fateOf(
  rehearsal: Rehearsal,
  passing: Passing,
  mutant: Mutant,
  differences: Differences,
  known: Transcript,
): Promise<Fate | undefined> {
  const { kind, deed, transcript, changed = -1, otherwise } = mutant;
  const played = await rehearsal.play({ ...passing.script, transcript }, known);
  const { interruption, transcript: answered } = played.attempt;
  const isAccepted = changed < 0 || (answered[changed] as CallEntry | undefined)?.status === "ok";
  if (!isAccepted && otherwise) return fateOf(rehearsal, passing, otherwise, differences, known);
  if (interruption && interruption.kind !== "limit") return undefined;

  const [difference] = differences(passing.played, played);
  // A wrong argument that the tool takes is a mistake, even if the state keeps no trace of it.
  const isMistake = kind === "verification" || (kind === "argument" && isAccepted);
  if (!difference && !isMistake) return { is: "harmless" };
  if (difference && needsEndState(rehearsal, passing)) return { is: "caught" };
  const graded = await rehearsal.grade(played);
  if (interruption || rehearsal.statusWithout(passing.unmet, graded) === "failed") return { is: "caught" };
  if (kind === "wording" && isAccepted) return { is: "harmless" };
  const { ignore = [] } = rehearsal.suite.comparison;
  const inAnyOrder = { ignore: [...ignore, "**.id"], unordered: ["**"] };
  if (kind === "reorder" && differences(passing.played, played, inAnyOrder).length === 0) return { is: "harmless" };

  const remedy = REMEDIES[kind === "verification" ? kind : difference ? "state" : "traceless"];
  // A mutant has the words of its original, so a grader that reads only those cannot tell them apart.
  const open = graded.grades.flatMap(({ grader, score }) => {
    const { model, calls, state, transcript } = useOf(grader, graded);
    return (score === null || passing.unmet.has(grader)) && (model || calls || state || transcript) ? grader : [];
  });
  if (open.length > 0 && graded.status !== "passed") {
    const message = `Only ${quoted(open)} could fail an agent that ${deed}, and that takes a model or a real trial.`;
    return { is: "undecided", finding: advice("mutant-undecided", `${message} ${remedy}`) };
  }
  const effect = difference ? `, though ${difference.path || "the state"} differs` : "";
  const message = `An agent that ${deed} passes${effect}. ${remedy}`;
  return { is: "survived", finding: advice("mutant-survives", message) };
}
