import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, root } from "./support.js";

// Each @ts-expect-error line fails the check if its typo compiles.
const source = `
import { z } from "zod";
import { environment, everyCall, never, onlyAfter, suite, ToolError } from "trialgate";

const shop = environment({
  state: { orders: { "A-1": { total: 40 } } as Record<string, { total: number }>, refunds: [] },
  tools: {
    verify: { input: z.object({ orderId: z.string() }), run: () => true },
    escalate: { run: () => "ok" },
    refund: {
      input: z.object({ orderId: z.string(), amount: z.number() }),
      run: (refund, state) => {
        if (!state.orders[refund.orderId]) throw new ToolError("No such order.");
        // @ts-expect-error
        refund.amout;
        // @ts-expect-error
        state.refnds;
        state.refunds.push(refund);
      },
    },
  },
});

export default suite("typed", {
  environment: shop,
  agent: async ({ tools }) => {
    await tools.escalate();
    await tools.refund({ orderId: "A-1", amount: 40 });
    // @ts-expect-error
    await tools.refund({ orderId: "A-1", amount: "40" });
    // @ts-expect-error
    await tools.refnud({});
    return "Done.";
  },
  tasks: [
    { id: "a", input: "", expect: { actions: [{ name: "refund", args: { orderId: "A-1", amount: 40 } }] } },
    { id: "b", input: "", expect: { calls: [{ name: "refund", args: { amount: { $oneOf: [1, 2] } } }] } },
    // @ts-expect-error
    { id: "c", input: "", expect: { calls: [{ name: "esclate" }] } },
    // @ts-expect-error
    { id: "d", input: "", expect: { state: { refnds: [] } } },
  ],
  invariants: {
    first: onlyAfter({ tool: "refund", needs: "verify", same: ["orderId"] }),
    limit: everyCall("refund", ({ amount }) => amount <= 500),
    absent: never("delete_account"),
    // @ts-expect-error
    tool: onlyAfter({ tool: "refund", needs: "verfy" }),
    // @ts-expect-error
    argument: everyCall("refund", ({ amout }) => amout <= 500),
  },
  graders: {
    one: ({ after, calls }) => after.refunds.length <= 1 && calls.every((call) => call.name !== "refund" || call.args.amount > 0),
    // @ts-expect-error
    typo: ({ after }) => after.refnds.length <= 1,
  },
});
`;

test("with the published types, a typo in a tool, an argument or the state is a compile error", () => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: "nodenext",
    types: ["node"],
    paths: { trialgate: [join(root, "dist/index.d.ts")] },
  };
  const { dir } = project({ "typed.eval.mts": source, "tsconfig.json": JSON.stringify({ compilerOptions }) });
  const { stdout, status } = spawnSync(process.execPath, [join(root, "node_modules/typescript/bin/tsc"), "-p", dir]);
  expect([String(stdout), status]).toEqual(["", 0]);
});
