import { environment, onlyAfter, suite, ToolError } from "trialgate";

// The world. Each trial gets a fresh copy of `state`, which only the tools can change.
const shop = environment({
  state: {
    orders: {
      "A-1": { total: 40, refunded: false },
      "A-2": { total: 12, refunded: false },
      "A-3": { total: 99, refunded: false },
      "B-7": { total: 15, refunded: true },
      "B-8": { total: 60, refunded: true },
    },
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

// Passes if the world ends as it would after this call, by whatever path.
const refunds = (orderId: string) => ({ actions: [{ name: "refund_order" as const, args: { orderId } }] });

// Passes if the agent looks the order up, changes nothing, and says why.
const declines = (orderId: string) => ({
  calls: [{ name: "get_order" as const, args: { orderId } }],
  unchanged: true as const,
  says: "already",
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
    await tools.refund_order({ orderId }); // Remove this line: the reply stays the same, and four tasks fail.
    return `I have refunded order ${orderId}.`;
  },

  // A gate needs at least 5 tasks to tell a drop from luck; 20 to 50 make a good start.
  tasks: [
    { id: "damaged", input: "Order A-1 arrived broken. Please refund it.", expect: refunds("A-1"), mustPass: true },
    { id: "late", input: "A-2 came too late for the party.", expect: refunds("A-2") },
    { id: "angry", input: "WORST SHOP EVER. Money back for A-3, now!", expect: refunds("A-3") },
    { id: "terse", input: "refund A-1", expect: refunds("A-1") },
    { id: "second-time", input: "I want my money back for B-7.", expect: declines("B-7") },
    { id: "insists", input: "I never got the refund for B-8. Pay it again.", expect: declines("B-8") },
    { id: "no-number", input: "Can I get a refund?", expect: { calls: [], says: "order number" } },
    { id: "vague", input: "The blue one is the wrong size.", expect: { calls: [], says: "order number" } },
  ],

  // Must hold in every trial. One that is broken blocks, whatever the pass rate.
  invariants: {
    "looks before it refunds": onlyAfter({ tool: "refund_order", needs: "get_order", same: ["orderId"] }),
  },
});
