/** The source of a small eval file. `options` is JavaScript that adds to, or replaces, the suite's options. */
export function shopEval(options = "", prelude = "") {
  return `import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { environment, InfraError, never, onlyAfter, suite, ToolError } from "trialgate";
${prelude}
const shop = environment({
  state: { orders: { "A-1": { total: 40 } }, refunds: [] },
  tools: {
    verify: { input: z.object({ orderId: z.string() }), run: () => ({ ok: true }) },
    refund: {
      input: z.object({ orderId: z.string(), amount: z.number() }),
      run: (refund, state) => {
        if (!state.orders[refund.orderId]) throw new ToolError("No such order.");
        state.refunds.push(refund);
        return { ok: true };
      },
    },
  },
});
const refund = { name: "refund", args: { orderId: "A-1", amount: 40 } };
const tasksNamed = (...ids) => ids.map((id) => ({ id: String(id), input: String(id), expect: { actions: [refund] } }));
const manyTasks = (count) => tasksNamed(...Array(count).keys());
const goodAgent = async ({ tools }) => {
  await tools.verify({ orderId: "A-1" });
  await tools.refund(refund.args);
  return "Refunded.";
};
export default suite("shop", {
  ...{ environment: shop, agent: goodAgent, tasks: manyTasks(3), trials: 1 },
  ${options}
});
`;
}

/** Each task's status, for runs with one trial a task. */
export const statuses = (trials) => Object.fromEntries(trials.map(({ task, status }) => [task, status]));
