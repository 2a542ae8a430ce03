// The suite that the files beside it were made from. Like them, it must stay as it is.
import { environment, everyCall, suite } from "trialgate";

export default suite("stored", {
  environment: environment({
    state: { paid: [] },
    tools: { pay: { run: (payment, state) => state.paid.push(payment) } },
    unordered: ["paid"],
  }),
  agent: async ({ input, tools }) => {
    await tools.pay({ amount: Number(input) });
    return { reply: "Bezahlt: 5 €", usage: { inputTokens: 10, outputTokens: 2 }, costUsd: 0.01 };
  },
  tasks: [1, 2, 3, 4, 5, 6].map((amount) => ({
    id: `pay-${amount}`,
    input: String(amount),
    tags: ["payments"],
    mustPass: amount === 1,
    expect: { actions: [{ name: "pay", args: { amount } }], says: amount === 6 ? "never said" : "bezahlt" },
  })),
  invariants: { small: everyCall("pay", ({ amount }) => amount <= 10 && (amount > 0 || amount === -1)) },
  graders: { once: ({ after }) => after.paid.length === 1 },
  limits: { toolCalls: 3 },
  gate: { drop: 0.4, maxCostIncrease: 0.25 },
});
