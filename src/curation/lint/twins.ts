import type { CheckFinding } from "../../core/check.js";
import { addTo, groupBy } from "../../core/groups.js";
import { simulatedUserOf, type Task } from "../../core/task.js";
import { fingerprint } from "../../suites/fingerprint.js";
import type { PreparedSuite, PreparedTask } from "../../suites/prepared.js";
import { findAlike } from "./alike.js";
import { findContradictions } from "./contradictions.js";
import { findingOn, idsOf, userTextOf } from "./words.js";

/** Order ids, amounts and addresses: tasks that differ in one are about different things. */
const PARTICULAR = /[\d@]/;

export interface Twins<Holder> {
  /** Groups that ask the same in the same world. */
  same: Holder[][];
  /** Groups that ask in nearly the same words, in the same world, and make the same checks. */
  alike: Holder[][];
}

/** Each group is in the order of the tasks. */
export function findTwins<Holder extends { task: Task }>(tasks: Iterable<Holder>): Twins<Holder> {
  const asked = [...groupBy(tasks, ({ task }) => `${settingOf(task)} ${plain(questionOf(task))}`).values()];
  const firsts = asked.map(([first]) => first as Holder);
  const wordings = firsts.map(({ task }) => {
    const text = plain(questionOf(task));
    const particulars = text.split(" ").flatMap((word) => (PARTICULAR.test(word) ? trimmed(word) : []));
    return { group: `${settingOf(task)} ${checksOf(task)} ${[...new Set(particulars)].sort()}`, text };
  });
  const alike = new Map<number, Holder[]>();
  for (const [at, original] of findAlike(wordings).entries()) {
    if (original === undefined) continue;
    if (!alike.has(original)) addTo(alike, original, firsts[original]);
    addTo(alike, original, firsts[at]);
  }
  return { same: asked.filter((group) => group.length > 1), alike: [...alike.values()] };
}

export async function twinFindings(suite: PreparedSuite): Promise<CheckFinding[]> {
  const { same, alike } = findTwins(suite.tasks.values());
  const findings: CheckFinding[] = [];
  const report = (rule: string, tasks: PreparedTask[], message: string, level?: "fault"): void => {
    findings.push(findingOn(suite, tasks[0], rule, message, level));
  };
  for (const group of same) {
    const kinds = [...groupBy(group, ({ task }) => checksOf(task)).values()];
    for (const copies of kinds.filter(({ length }) => length > 1)) {
      const message = `${idsOf(copies)} ask and check the same, so one case counts ${copies.length} times. Keep one, and raise \`trials\` for more evidence.`;
      report("duplicate", copies.slice(1), message);
    }
    if (kinds.length === 1) continue;
    const unlike = kinds.map(([first]) => first as PreparedTask);
    const contradictions = await findContradictions(suite, unlike);
    for (const { task, other, about } of contradictions) {
      const message = `It asks the same as ${idsOf([other])} in the same world, and no agent can pass both: they expect different ${about}. Correct one, or let its question or its \`state\` show the difference.`;
      report("contradictory-tasks", [task], message, "fault");
    }
    if (contradictions.length > 0) continue;
    const message = `${idsOf(unlike)} ask the same in the same world, with different checks. See that these agree, and join them in one task.`;
    report("same-question", unlike.slice(1), message);
  }
  for (const group of alike) {
    const message = `${idsOf(group)} ask in nearly the same words and check the same. Keep one, unless the wording is what they test.`;
    report("near-duplicate", group.slice(1), message);
  }
  return findings;
}

function questionOf(task: Task): string {
  return [userTextOf(task), simulatedUserOf(task)?.persona ?? ""].join(" ");
}

/** All that the agent meets besides the user's words. It sees neither `context` nor `data`. */
function settingOf(task: Task): string {
  const { state, tools, faults, step, messages, user } = task;
  const given = messages?.filter(({ role }) => role !== "user");
  const turns = Array.isArray(user) ? user.length : user && { tools: user.tools };
  const parts = [state, tools, faults?.length ? faults : undefined, step, given?.length ? given : undefined, turns];
  return parts.some(Boolean) ? fingerprint(parts.map((part) => part || undefined)) : "";
}

function checksOf({ expect, graders, context, data }: Task): string {
  return fingerprint([expect, graders, context, data]);
}

/** Letter case, spacing and the last full stop make no other question. Signs do, as in `2+2` and `2*2`. */
function plain(text: string): string {
  return text
    .normalize()
    .toLowerCase()
    .replace(/\s+/g, " ")
    .trim()
    .replace(/(?:[.?]|(?<!\d)!){1,3}$/, "")
    .trimEnd();
}

function trimmed(word: string): string {
  return word.replace(/^[("'„“#]{1,3}|[)"'”“.,;:!?]{1,3}$/g, "");
}
