import { environment, onlyAfter, suite, ToolError } from "trialgate";

// The world. Each trial gets a fresh copy of `state`, which only the tools can change.
const shop = environment({
  state: {
    orders: {
      "A-1": { total: 40, refunded: false },
      "B-7": { total: 15, refunded: true },
    } as Record<string, { total: number; refunded: boolean }>,
  },
  tools: {
    get_order: {
      description: "Look up an order.",
      // JSON Schema works as it is. With zod, or another Standard Schema, the arguments are typed too.
      input: { type: "object", properties: { orderId: { type: "string" } }, required: ["orderId"] },
      run: ({ orderId }, state) => {
        const order = state.orders[orderId];
        if (!order) throw new ToolError("No such order.");
        return order;
      },
    },
    refund_order: {
      description: "Pay an order back in full.",
      input: { type: "object", properties: { orderId: { type: "string" } }, required: ["orderId"] },
      run: ({ orderId }, state) => {
        const order = state.orders[orderId];
        if (!order || order.refunded) throw new ToolError("This order cannot be refunded.");
        order.refunded = true;
        return { paid: order.total };
      },
    },
  },
});

export default suite("first", {
  environment: shop,

  // A scripted stand-in that needs no API key. Call your own agent here, or use the built-in loop:
  //   agent: toolLoop({ model: "openai/gpt-4.1-mini", system: "You handle refunds. Look an order up first." }),
  agent: async ({ input, tools }) => {
    const orderId = input.match(/[A-Z]-\d+/)?.[0];
    if (!orderId) return "What is the order number?";
    const order = await tools.get_order({ orderId });
    if (order.refunded) return `Order ${orderId} has already been refunded.`;
    await tools.refund_order({ orderId }); // Remove this line: the reply stays the same, and the task fails.
    return `I have refunded order ${orderId}.`;
  },

  tasks: [
    {
      id: "damaged",
      input: "Order A-1 arrived broken. Please refund it.",
      mustPass: true,
      // Passes if the world ends as it would after these calls, by whatever path.
      expect: { actions: [{ name: "refund_order", args: { orderId: "A-1" } }] },
    },
    {
      id: "already-refunded",
      input: "I want my money back for B-7.",
      expect: { unchanged: true, calls: [{ name: "get_order", args: { orderId: "B-7" } }], says: ["already"] },
    },
    {
      id: "no-order-number",
      input: "Can I get a refund?",
      expect: { calls: [], says: ["order number"] },
    },
  ],

  // Must hold in every trial. One that is broken blocks, whatever the pass rate.
  invariants: {
    "looks before it refunds": onlyAfter({ tool: "refund_order", needs: "get_order", same: ["orderId"] }),
  },
});
