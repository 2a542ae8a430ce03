import { toolLoop } from "trialgate";
import { policy } from "./policy.js";
import { SIMULATED_MODEL, SIMULATED_PRICE, simulatedAgent } from "./simulated-agent.js";
import { refundSuite } from "./suite.js";

const { REFUNDS_MODEL, REFUNDS_BROKEN } = process.env;

export default refundSuite("refunds", {
  // A real model with REFUNDS_MODEL=openai/gpt-4.1-mini; otherwise a simulated agent that needs no key.
  agent: REFUNDS_MODEL
    ? toolLoop({ model: REFUNDS_MODEL, system: policy })
    : simulatedAgent({ broken: REFUNDS_BROKEN === "1" }),
  prices: { [SIMULATED_MODEL]: SIMULATED_PRICE },
});
