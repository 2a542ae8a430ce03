import * as trialgate from "trialgate";
import { AGENTS } from "./agents.js";
import { CONCURRENCY, INPUT, shopTools } from "./plain.js";

const { attached } = await AGENTS[process.env.BENCH_AGENT]();
const names = Object.keys(shopTools);
const input = { type: "object", properties: { orderId: { type: "string" } } };

export default trialgate.suite("adapters", {
  environment: trialgate.environment({
    tools: Object.fromEntries(names.map((name) => [name, { input, run: shopTools[name] }])),
  }),
  agent: attached(trialgate),
  // Must-pass, so that the command fails unless every trial made its calls; and the limit needs its tokens.
  tasks: [
    {
      id: "refund",
      input: INPUT,
      mustPass: true,
      expect: { calls: names.map((name) => ({ name })), match: "strict", says: "refunded" },
    },
  ],
  limits: { tokens: 10_000 },
  trials: Number(process.env.BENCH_TRIALS),
  concurrency: CONCURRENCY,
});
