import type { CheckFinding, Coverage, Gap } from "../../core/check.js";
import { count } from "../../gate/words.js";
import { firstFew } from "../../graders/pattern.js";
import type { PreparedSuite } from "../../suites/prepared.js";
import { FEWEST_TASKS, MAKE_UP } from "./coverage.js";
import { findingOn } from "./words.js";

const MOST_SYNTHETIC = 0.5;
const RULE = "40% typical, 30% edge cases and 30% out of scope";

const GAP_ADVICE: [Gap["of"], (names: string) => string][] = [
  ["intent", (names) => `Fewer than 3 tasks have the intent ${names}.`],
  ["language", (names) => `Fewer than 3 tasks are in the language ${names}.`],
  ["tool", (names) => `No task expects a call of ${names}.`],
  ["fault", (names) => `No task shows what the agent does on a fault of ${names}.`],
];

export function coverageFindings(suite: PreparedSuite, { tasks, synthetic, makeUp, gaps }: Coverage): CheckFinding[] {
  const findings: CheckFinding[] = [];
  const advise = (rule: string, message: string): number => findings.push(findingOn(suite, undefined, rule, message));
  const remedy = "Write more, or draft them with `trialgate generate`.";

  if (tasks < FEWEST_TASKS) {
    const sizes = "20 to 50 to start, 150 to 200 for a narrow agent, and 400 to 600 for a broad one";
    advise("few-tasks", `The suite has ${count(tasks, "task")}. A rule of thumb is ${sizes}. ${remedy}`);
  }
  const tagged = Object.values(makeUp).reduce((sum, some) => sum + some, 0);
  const lacking = gaps.filter(({ of }) => of === "make-up").map(({ name, missing }) => `${missing} ${name}`);
  if (tagged < tasks / 2) {
    const untagged = `${tasks - tagged} of ${tasks} tasks have none of the tags \`typical\`, \`edge\` and \`out-of-scope\``;
    advise("make-up", `The make-up is not known: ${untagged}. Tag them; a rule of thumb is ${RULE}.`);
  } else if (lacking.length > 0) {
    const shares = Object.keys(MAKE_UP).map((name) => `${Math.round((100 * (makeUp[name] ?? 0)) / tagged)}% ${name}`);
    const message = `The tagged tasks are ${shares.join(", ")}; a rule of thumb is ${RULE}.`;
    advise("make-up", `${message} It would take more tasks to come near it: ${lacking.join(", ")}.`);
  }
  if (synthetic > MOST_SYNTHETIC * tasks) {
    const message = `A model wrote ${synthetic} of ${tasks} tasks, and models miss what real users do.`;
    advise("mostly-synthetic", `${message} Add tasks from real conversations and failures.`);
  }
  for (const [kind, describe] of GAP_ADVICE) {
    const open = gaps.filter(({ of }) => of === kind);
    if (open.length > 0) advise(`${kind}-coverage`, `${describe(firstFew(open, ({ name }) => `"${name}"`))} ${remedy}`);
  }
  return findings;
}
