import { setTimeout as sleep } from "node:timers/promises";

// The tasks, tools and agent that both sides run.

export interface Shop {
  orders: Record<string, { amount: number }>;
  refunds: { orderId: string; amount: number }[];
}

export const newShop = (): Shop => ({ orders: { "A-1": { amount: 40 } }, refunds: [] });

export const tools = {
  verify_customer: ({ email }: { email: string }) => ({ verified: email.includes("@") }),
  get_order: ({ orderId }: { orderId: string }, shop: Shop) => shop.orders[orderId],
  issue_refund: (refund: Shop["refunds"][number], shop: Shop) => ({ refunds: shop.refunds.push(refund) }),
};

const delayMs = Number(process.env.BENCH_DELAY_MS);

export async function agent(call: (name: keyof typeof tools, args: object) => unknown): Promise<string> {
  if (delayMs > 0) await sleep(delayMs);
  await call("verify_customer", { email: "ada@example.com" });
  await call("get_order", { orderId: "A-1" });
  await call("issue_refund", { orderId: "A-1", amount: 40 });
  return "Your order is refunded.";
}

export const tasks = Array.from({ length: Number(process.env.BENCH_TASKS ?? 1) }, (_, at) => ({
  id: `task-${at}`,
  input: `Request ${at}: order A-1 arrived broken. I am ada@example.com.`,
  calls: [
    { name: "verify_customer", args: { email: "ada@example.com" } },
    { name: "get_order", args: { orderId: "A-1" } },
    { name: "issue_refund", args: { orderId: "A-1", amount: 40 } },
  ],
  refunds: [{ orderId: "A-1", amount: 40 }],
  says: "refunded",
}));
