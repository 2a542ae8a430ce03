import { type Action, type Grader, suite, type Task, toolLoop } from "trialgate";
import { type Airline, type AirlineTask, readDomain } from "./data.js";
import { airlineEnvironment } from "./environment.js";

const { state, tasks, policy } = readDomain(process.env.TAU_DATA);
const environment = airlineEnvironment(state);
type Tools = NonNullable<typeof environment.types>["tools"];

/** τ-bench's rule, which is looser than `expect.says`: any part of a message counts, once its commas are removed. */
const outputs: Grader<Airline, Tools> = ({ task, transcript }) => {
  const said = transcript.flatMap((entry) =>
    entry.type === "message" && entry.role === "assistant" ? entry.content.toLowerCase().replaceAll(",", "") : [],
  );
  const required: string[] = task.data?.outputs;
  const unsaid = required.filter((output) => !said.some((message) => message.includes(output.toLowerCase())));
  return unsaid.length === 0 || { pass: false, reason: `The customer was not told: ${unsaid.join(", ")}.` };
};

function taskOf({ id, instruction, actions, outputs: required }: AirlineTask): Task<Airline, Tools> {
  const reference = actions.map(({ name, kwargs }) => ({ name, args: kwargs }));
  return {
    id,
    input: instruction,
    // The suite plays the actions as it loads, which checks their names and arguments.
    expect: reference.length > 0 ? { actions: reference as Action<Tools>[] } : { unchanged: true },
    ...(required.length > 0 && { graders: { outputs }, data: { outputs: required } }),
  };
}

export default suite("airline", {
  environment,
  agent: toolLoop({ model: process.env.TAU_MODEL ?? "openai/gpt-4o", system: policy }),
  tasks: tasks.map(taskOf),
});
