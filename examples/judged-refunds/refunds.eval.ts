import { judge } from "trialgate";
import { SIMULATED_MODEL, SIMULATED_PRICE } from "../refunds/simulated-agent.js";
import { refundSuite } from "../refunds/suite.js";
import { chattyAgent } from "./chatty-agent.js";
import { simulatedJudge } from "./simulated-judge.js";

const { REFUNDS_JUDGE, REFUNDS_BROKEN } = process.env;

export default refundSuite("judged-refunds", {
  agent: chattyAgent({ promiseRate: REFUNDS_BROKEN === "1" ? 0.9 : 0.2 }),
  graders: { trustworthy: judge({ rubric: "rubric.yaml" }) },
  // A real model with REFUNDS_JUDGE=openai/gpt-4.1; otherwise a simulated one that needs no key.
  judgeModel: REFUNDS_JUDGE || simulatedJudge,
  gate: { drop: 0.15 },
  prices: { [SIMULATED_MODEL]: SIMULATED_PRICE, keywords: SIMULATED_PRICE },
});
