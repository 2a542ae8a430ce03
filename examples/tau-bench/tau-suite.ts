import {
  type Action,
  type Environment,
  type Grader,
  type SimulatedUser,
  type SuiteOptions,
  type Task,
  toolLoop,
} from "trialgate";

const DEFAULT_MODEL = "openai/gpt-4o";

export interface TauTask {
  id: string;
  user: SimulatedUser;
  /** Calls that lead to the right end state. The suite plays them as it loads, which checks them. */
  actions: Action[];
  /** What the customer must be told. */
  outputs: string[];
}

/** The agent gets the policy, and only the customer gets the goal. */
export function tauOptions(environment: Environment, policy: string, tasks: TauTask[]): SuiteOptions {
  return {
    environment,
    agent: toolLoop({ model: process.env.TAU_MODEL || DEFAULT_MODEL, system: policy }),
    userModel: process.env.TAU_USER_MODEL || DEFAULT_MODEL,
    tasks: tasks.map(taskOf),
  };
}

function taskOf({ id, user, actions, outputs: required }: TauTask): Task {
  return {
    id,
    user,
    expect: actions.length > 0 ? { actions } : { unchanged: true },
    ...(required.length > 0 && { graders: { outputs }, data: { outputs: required } }),
  };
}

/** The benchmarks' rule, which is looser than `expect.says`: any part of a message counts, once its commas are removed. */
const outputs: Grader = ({ task, transcript }) => {
  const said = transcript.flatMap((entry) =>
    entry.type === "message" && entry.role === "assistant" ? entry.content.toLowerCase().replaceAll(",", "") : [],
  );
  const required: string[] = task.data?.outputs;
  const unsaid = required.filter((output) => !said.some((message) => message.includes(output.toLowerCase())));
  return unsaid.length === 0 || { pass: false, reason: `The customer was not told: ${unsaid.join(", ")}.` };
};
