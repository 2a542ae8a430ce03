import { suite } from "trialgate";
import { type AirlineTask, readAirline } from "./airline/data.js";
import { airlineEnvironment } from "./airline/environment.js";
import { type TauTask, tauOptions } from "./tau-suite.js";

const { state, tasks, policy } = readAirline();

function taskOf({ id, instruction, actions, outputs }: AirlineTask): TauTask {
  return {
    id,
    user: { goal: instruction },
    actions: actions.map(({ name, kwargs }) => ({ name, args: kwargs })),
    outputs,
  };
}

export default suite("airline", tauOptions(airlineEnvironment(state), policy, tasks.map(taskOf)));
