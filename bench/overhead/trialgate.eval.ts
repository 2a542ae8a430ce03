import { environment, suite } from "trialgate";
import { agent, newShop, tasks, tools } from "./workload.js";

export default suite("overhead", {
  environment: environment({
    state: newShop(),
    tools: Object.fromEntries(Object.entries(tools).map(([name, run]) => [name, { run }])),
  }),
  agent: ({ callTool }) => agent(callTool),
  tasks: tasks.map(({ id, input, calls, refunds, says }) => ({
    id,
    input,
    expect: { calls, match: "strict", state: { refunds }, says },
  })),
  trials: 1,
});
