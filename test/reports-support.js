import { project } from "./support.js";

/**
 * A project with a small shop. `agent` is the body of the agent function, which can read `process.env.BROKEN`,
 * and `options` is source text that is added to the suite's options.
 */
export function shop({ tasks, agent, options = "", name = "shop" }) {
  const source = `
    import { environment, InfraError, suite, ToolError } from "trialgate";
    const tool = (run) => ({ description: "A tool.", input: { type: "object" }, run });
    export default suite(${JSON.stringify(name)}, {
      environment: environment({
        state: { refunds: [], vouchers: [] },
        tools: {
          get_order: tool(() => ({ id: "A-1", paid: 40, listPrice: 55 })),
          search_help: tool(({ size = 1 }) => "x".repeat(size)),
          add_note: tool(() => "noted"),
          echo: tool(({ text }) => text),
          send_voucher: tool((voucher, state) => state.vouchers.push(voucher)),
          refund: tool((refund, state) => {
            if (refund.locked) throw new ToolError(refund.locked);
            state.refunds.push(refund);
            return { ok: true };
          }),
        },
      }),
      agent: async ({ input, tools, trial, record }) => { const { BROKEN } = process.env; ${agent} },
      tasks: ${JSON.stringify(tasks)},
      ${options}
    });`;
  return project({ "shop.eval.js": source });
}

/** A task that passes when exactly 40 is refunded. */
export function refundTask(id, more = {}) {
  return { id, input: "Refund A-1.", expect: { actions: [{ name: "refund", args: { amount: 40 } }] }, ...more };
}

export function refundTasks(count) {
  return Array.from({ length: count }, (_, at) => refundTask(`task-${at}`));
}

/** Terminal output with its wrapping and alignment undone. */
export function unwrapped(text) {
  return text.replace(/\s+/g, " ");
}
