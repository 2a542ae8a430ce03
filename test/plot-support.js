import { environment, run, suite, ToolError, trialsOf } from "trialgate";
import { z } from "zod";

export const shop = () =>
  environment({
    state: { refunds: [], phone: "off" },
    tools: {
      verify: { input: z.object({ orderId: z.string() }), run: () => ({ ok: true }) },
      issue_refund: {
        input: z.object({ orderId: z.string(), amount: z.number() }),
        run: (refund, state) => {
          if (refund.orderId === "none") throw new ToolError("No such order.");
          return { number: state.refunds.push(refund) };
        },
      },
    },
    userTools: {
      restart_phone: {
        run: (_args, state) => {
          state.phone = "on";
          return "It shows a signal.";
        },
      },
    },
  });

export const refund = { name: "issue_refund", args: { orderId: "A-1", amount: 40 } };

/** Runs one task in the shop; `trial` is the first of its trials. */
export async function play(task, agent, options = {}, runOptions = {}) {
  const tasks = [{ id: "task", ...task }];
  const definition = suite("plot", { environment: shop(), agent, tasks, trials: 1, ...options });
  const result = await run(definition, { store: ":memory:", ...runOptions });
  const trials = await trialsOf(result);
  return { result, trials, trial: trials[0] };
}

export const spoken = ({ transcript }) =>
  transcript.map((entry) =>
    entry.type === "call" ? `${entry.by ?? "agent"} calls ${entry.name}` : `${entry.role}: ${entry.content}`,
  );
