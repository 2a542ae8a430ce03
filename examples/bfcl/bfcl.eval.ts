import { suite, toolLoop } from "trialgate";
import { readTasks } from "./read.js";

export default suite("bfcl", {
  agent: toolLoop({ model: process.env.BFCL_MODEL || "openai/gpt-4.1-mini" }),
  tasks: readTasks(process.env.BFCL_DATA),
  trials: 1,
});
