import { command } from "trialgate";
import { policy } from "../refunds/policy.js";
import { refundSuite } from "../refunds/suite.js";

export default refundSuite("refunds-python", {
  agent: command("python3 agent.py", { format: "jsonl", env: { AGENT_PROMPT: policy } }),
});
