// Reference actions describe an end state, so they need not list the look-ups that an `onlyAfter` demands.
import type { Grader } from "../../core/grade.js";
import { isObject } from "../../core/json.js";
import type { CallEntry } from "../../core/transcript.js";
import type { OnlyAfterOptions } from "../../graders/invariants/only-after.js";
import { keyAt } from "../../graders/invariants/values.js";
import { openingOf } from "../../runner/opening.js";
import type { PreparedTask } from "../../suites/prepared.js";

export function onlyAfterRule({ settings }: Grader): OnlyAfterOptions | undefined {
  return Object(settings).onlyAfter;
}

/**
 * The calls, each after those that it needs. One that is added gets its arguments from the call that needs it.
 * Unless it `runs`, it is taken to have succeeded.
 */
export function withPrerequisites(
  { task, graders, tools }: PreparedTask,
  calls: CallEntry[],
  runs: boolean,
): CallEntry[] {
  const rules = graders.flatMap(({ grader }) => onlyAfterRule(grader) ?? []);
  const made = openingOf(task).entries.filter((entry) => entry.type === "call");
  const given = made.length;

  const add = (call: CallEntry, chain: string[]): void => {
    for (const { tool, needs, same = [] } of call.by ? [] : rules) {
      const clears = ({ name, status, args, by }: CallEntry): boolean =>
        !by && name === needs && status === "ok" && keyAt(args, same) === keyAt(call.args, same);
      if (tool !== call.name || chain.includes(needs) || made.some(clears)) continue;
      const needed: CallEntry = { type: "call", name: needs, args: call.args, status: "ok", result: null, step: 1 };
      const known = tools.get(needs)?.inputSchema?.properties;
      const args = Object.fromEntries(
        Object.entries(Object(call.args)).filter(([key]) => !isObject(known) || key in known),
      );
      add(runs ? { ...needed, args } : { ...needed, selfReported: true }, [...chain, needs]);
    }
    made.push(call);
  };
  for (const call of calls) add(call, [call.name]);
  return made.slice(given);
}
