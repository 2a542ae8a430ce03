import { suite } from "trialgate";
import { type RetailTask, readRetail } from "./retail/data.js";
import { retailEnvironment } from "./retail/environment.js";
import { isRefused } from "./retail/refused.js";
import { type TauTask, tauOptions } from "./tau-suite.js";

const { state, tasks, policy } = readRetail();

function taskOf({ id, user_scenario: { persona, instructions }, evaluation_criteria: criteria }: RetailTask): TauTask {
  const { reason_for_call, known_info, unknown_info, task_instructions } = instructions;
  return {
    id,
    user: {
      goal: joined(reason_for_call, known_info, unknown_info),
      persona: joined(persona, task_instructions) || undefined,
    },
    actions: (criteria.actions ?? []).map(({ name, arguments: args }) => ({
      name,
      args,
      refused: isRefused(id, name, args),
    })),
    outputs: criteria.communicate_info ?? [],
  };
}

/** The benchmark writes "." for a part that it leaves empty. */
function joined(...parts: (string | null)[]): string {
  return parts.filter((part) => part && part !== ".").join("\n\n");
}

export default suite("retail", tauOptions(retailEnvironment(state), policy, tasks.map(taskOf)));
