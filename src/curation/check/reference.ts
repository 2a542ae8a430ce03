import type { CheckFinding } from "../../core/check.js";
import type { Grade } from "../../core/grade.js";
import { callsIn } from "../../core/transcript.js";
import { nameCall } from "../../graders/describe-call.js";
import type { Played } from "../../runner/in-world.js";
import { referenceProblems } from "../../suites/reference.js";
import { advice, fault, graderBreaks, sentence } from "./findings.js";

import { onlyAfterRule } from "./prerequisites.js";
import type { Graded, Rehearsal, Script } from "./rehearsal.js";
import { playSolution, type Solution } from "./solution.js";
import type { Use } from "./unpaid.js";

/** A trial that no grader is known to fail. */
export interface Passing {
  script: Script;
  played: Played;
  /** Graders that it does not satisfy, perhaps only for lack of a look-up or of the right words. */
  unmet: Set<string>;
}

const USES_OF_EXPECT: Record<string, Use> = {
  actions: { state: 1 },
  state: { state: 1 },
  unchanged: { state: 1 },
  calls: { calls: 1 },
  says: { reply: 1 },
};

/** No further call can make up for one that breaks these. */
const PROHIBITIONS = ["never", "everyCall", "atMost", "noDuplicateWrite"];

/** A grader's own mistakes, as against stumbling over a made-up reply. */
const MISSPELT = /is not (?:defined|a function)/;
const NO_GRADE = /which is no grade/;

/** Whether the reference actions run as the task says. */
export async function refusalFindings({ prepared, suite }: Rehearsal): Promise<CheckFinding[]> {
  const problems = await referenceProblems(prepared, suite.fixture, suite.outline.timeouts.harnessMs);
  if (problems.length > 0) {
    return problems.map(({ message, remedy, isRefusal }) =>
      fault(isRefusal ? "reference-refused" : "reference-breaks", `${sentence(message)} ${remedy}`),
    );
  }
  const marked = (prepared.task.expect?.actions ?? []).filter(({ refused }) => refused);
  if (marked.length === 0) return [];
  const remedy = "A refused action changes nothing, so see that the end state is still the one that you mean.";
  return [advice("reference-refused", `Refused, and marked so: ${marked.map(nameCall).join(", ")}. ${remedy}`)];
}

/** Grades the trial that the task's expectations describe. */
export async function tryReference(rehearsal: Rehearsal): Promise<{ findings: CheckFinding[]; passing?: Passing }> {
  const solution = await playSolution(rehearsal);
  const { script, played } = solution;
  const { interruption } = played.attempt;
  if (interruption) {
    const isCertain = solution.hasAllCalls;
    const remedy =
      interruption.kind === "limit" ? "Raise the limit, or shorten the task." : "Mend the tool, or the call.";
    const message = `The expected calls cannot be played. ${sentence(interruption.message)} ${remedy}`;
    return { findings: [isCertain ? fault("reference-breaks", message) : advice("reference-unproven", message)] };
  }

  const graded = await rehearsal.grade(played);
  const unmet = graded.grades.filter(({ status, grader }) => status !== "pass" && !graded.uses.get(grader)?.model);
  const doubtful = unmet.filter(
    (grade) =>
      grade.status === "unknown" ||
      !(isMistaken(grade, solution, graded) || isFinal(grade, rehearsal, solution, graded)),
  );
  const excused = new Set(doubtful.map(({ grader }) => grader));
  const isFailed = rehearsal.statusWithout(excused, graded) === "failed";
  const faults = unmet.filter(({ grader, status }) => !excused.has(grader) && (isFailed || status === "error"));
  if (faults.length > 0) return { findings: faults.map(faultOf) };

  const findings =
    graded.status === "passed" ? [] : doubtful.flatMap((grade) => doubtOf(grade, rehearsal, solution, graded));
  return {
    findings,
    passing: { script, played, unmet: graded.status === "passed" ? new Set() : excused },
  };
}

export function useOf(name: string, { uses }: Graded): Use {
  return uses.get(name) ?? USES_OF_EXPECT[name] ?? {};
}

function isMistaken(grade: Grade, solution: Solution, graded: Graded): boolean {
  const { status, reason = "" } = grade;
  if (status !== "error") return false;
  return MISSPELT.test(reason) || (NO_GRADE.test(reason) && !missesAnswers(grade, solution, graded));
}

/** Whether the grader read calls of which some did not run, and so have no real result. */
function missesAnswers({ grader }: Grade, { script }: Solution, graded: Graded): boolean {
  const { calls, transcript } = useOf(grader, graded);
  return (
    Boolean(calls || transcript) && callsIn(script.transcript).some(({ selfReported, held }) => selfReported || held)
  );
}

/** Whether every agent that does as the task says would get this grade, whatever else it looks up and says. */
function isFinal({ grader: name, call }: Grade, rehearsal: Rehearsal, solution: Solution, graded: Graded): boolean {
  const { prepared } = rehearsal;
  const use = useOf(name, graded);
  if (use.reply) return false;
  const grader = prepared.graders.find((named) => named.name === name)?.grader;
  const isOnCertainCall = call !== undefined && solution.certain[call] === true;
  const rule = grader && onlyAfterRule(grader);
  if (rule) return !rule.where && (solution.hasAllCalls || (prepared.task.step === true && isOnCertainCall));
  if (use.transcript) return false;
  const settings = Object(grader?.settings);
  if (PROHIBITIONS.some((kind) => kind in settings)) {
    // They read the calls once. A predicate that reads them again, or may read an answer that no tool gave, wants more.
    const lacksAnswer = !rehearsal.runsCalls && settings.predicate?.length > 1;
    return isOnCertainCall && use.calls === 1 && !lacksAnswer;
  }
  return (!use.calls || (solution.hasAllCalls && solution.hasEndState)) && (!use.state || solution.hasEndState);
}

function faultOf(grade: Grade): CheckFinding {
  const { grader, reason = "It gives no reason.", status, invariant } = grade;
  if (status === "error") return fault("grader-breaks", graderBreaks(grade, "the reference"));
  if (invariant) {
    const message = `The reference breaks "${grader}": ${sentence(reason)} Correct the task, or the invariant.`;
    return fault("reference-breaks-invariant", message);
  }
  const remedy =
    grader === "actions"
      ? "List every write that `calls` or an invariant demands in `actions`. If the field differs from run to run, `ignore` it or set `now`."
      : "Correct the task, or the grader.";
  return fault("reference-fails", `The reference fails "${grader}": ${sentence(reason)} ${remedy}`);
}

/** It says nothing where a made-up reply, or a task without a reference, explains the grade. */
function doubtOf(grade: Grade, { prepared }: Rehearsal, solution: Solution, graded: Graded): CheckFinding[] {
  const { reply, transcript } = useOf(grade.grader, graded);
  if (grade.status === "error") {
    const isExplained = missesAnswers(grade, solution, graded);
    return isExplained ? [] : [advice("grader-breaks", graderBreaks(grade, "a trial made from `expect`"))];
  }
  const { actions, calls } = prepared.task.expect ?? {};
  if (reply || transcript || !(actions || (calls && grade.grader === "calls"))) return [];
  const reason = grade.reason ? ` ${sentence(grade.reason)}` : "";
  const remedy =
    "If a right agent makes further calls, add them to `expect.calls`, or store a passing trial with a run.";
  return [advice("reference-unproven", `The reference alone does not satisfy "${grade.grader}".${reason} ${remedy}`)];
}
