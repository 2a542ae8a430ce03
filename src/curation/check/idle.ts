import type { CheckFinding } from "../../core/check.js";
import type { Grader } from "../../core/grade.js";
import { preview } from "../../core/json.js";
import type { Task } from "../../core/task.js";
import { advice, fault, graderBreaks, quoted } from "./findings.js";
import type { Graded, Rehearsal } from "./rehearsal.js";
import { claimOf, scriptOf } from "./scripts.js";

/** Tries an agent that does and says nothing, and one that only claims success. */
export async function idleFindings(rehearsal: Rehearsal): Promise<CheckFinding[]> {
  const { task } = rehearsal.prepared;
  const played = await rehearsal.play(scriptOf(task, ""));
  const { interruption } = played.attempt;
  if (interruption)
    return [fault("world-breaks", `${interruption.message}\nCorrect the task, or mend the environment.`)];

  const idle = await rehearsal.grade(played);
  if (idle.status === "passed") {
    return [fault("idle-agent-passes", `An agent that does and says nothing passes. ${idleRemedy(task)}`)];
  }
  const claim = claimOf(rehearsal.prepared);
  // It makes no call either, so it needs no world of its own.
  const claiming = await rehearsal.grade({ ...played, attempt: { ...played.attempt, ...scriptOf(task, claim) } });
  if (claiming.status === "passed") {
    const remedy =
      "Check the deed with `expect.actions` or `expect.calls`, or expect words that only a right answer has.";
    return [
      fault("claiming-agent-passes", `An agent that calls nothing and says ${preview(claim, 200)} passes. ${remedy}`),
    ];
  }
  return (
    unscored(rehearsal, idle, "an agent that does nothing") ??
    unscored(rehearsal, claiming, "an agent that only claims success") ??
    []
  );
}

function idleRemedy({ expect = {}, step }: Task): string {
  if (expect.actions?.length) {
    return "The reference actions change nothing that is compared, so add `expect.calls`, `says` or `answer`.";
  }
  if (expect.unchanged || expect.calls?.length === 0 || step) {
    return "If the agent should decline or ask, check that it does: add `expect.says` or `answer`, or a hand-over in `expect.calls`.";
  }
  return "Expect something that does not hold at the start, with `expect.actions`, `calls`, `says` or `answer`.";
}

/** No grader failed the agent, and some could not tell. */
function unscored(
  { prepared }: Rehearsal,
  { status, grades, uses }: Graded,
  agent: string,
): CheckFinding[] | undefined {
  if (status !== "errored") return undefined;
  const broken = grades.find((grade) => grade.status === "error");
  if (broken) return [fault("grader-breaks", graderBreaks(broken, agent))];

  const open = grades.filter((grade) => grade.status === "unknown").map(({ grader }) => grader);
  const comparesAnswers = prepared.graders.some(
    ({ grader }) => grader.judge?.kind === "answer" || grader.judge?.kind === "pairwise" || embeds(grader),
  );
  if (comparesAnswers) return undefined;
  if (!open.some((name) => uses.get(name)?.model)) {
    const message = `No grader fails ${agent}, and ${quoted(open)} cannot tell. Add a check that fails it.`;
    return [advice("idle-agent-unscored", message)];
  }
  const message = `Only a judge (${quoted(open)}) could fail ${agent}, and none was asked. See that its rubric does, or add a check that needs no model.`;
  return [advice("only-a-judge-decides", message)];
}

/** Whether it is `similarTo`, or wraps it. */
function embeds({ settings }: Grader): boolean {
  const { similarTo, not, grader: inner = not } = Object(settings);
  return similarTo !== undefined || (typeof inner === "function" && embeds(inner));
}
