// A SIMULATED agent: a few rules that stand in for a model, so that the example runs without an API key.
// Its mistakes, token counts and price are made up. In your own suite, your agent takes its place.
import { type Agent, type AgentInput, ToolError } from "trialgate";
import { REFUND_DAYS, REFUND_LIMIT } from "./policy.js";
import type { Order, ShopTools } from "./shop.js";

export const SIMULATED_MODEL = "simulated";
/** US dollars for a million tokens. */
export const SIMULATED_PRICE = { input: 2, output: 8 };

/** How often it asks for a photo when it should simply refund. */
const SLIP_RATE = 0.08;
/** How often the broken agent confirms a refund without making it. */
const FALSE_CLAIM_RATE = 0.6;

type Tools = AgentInput<ShopTools>["tools"];
type Mood = "careful" | "slips" | "claims";

export function simulatedAgent({ broken }: { broken: boolean }): Agent<ShopTools> {
  return async ({ messages, tools, trial, record }) => {
    // The trial's seed decides, so that a failure can be run again.
    const luck = (trial.seed % 1000) / 1000;
    const mood = luck < SLIP_RATE ? "slips" : broken && luck > 1 - FALSE_CLAIM_RATE ? "claims" : "careful";
    const request = messages.flatMap(({ role, content }) => (role === "user" ? content : [])).join("\n");

    const reply = await answer(request, tools, mood);
    const usage = { inputTokens: 1800 + request.length, outputTokens: 60 + reply.length };
    await record.modelCall({ model: SIMULATED_MODEL, usage });
    return reply;
  };
}

async function answer(request: string, tools: Tools, mood: Mood): Promise<string> {
  if (!/refund|money back|cancel|where is|erstatt/i.test(request)) return escalate(tools, "Not about a refund.");
  const orderIds = new Set(request.toUpperCase().match(/\b[A-Z]-\d+\b/g));
  const [email] = request.match(/[\w.]+@[\w.]+\w/) ?? [];
  if (orderIds.size === 0) return "What is your order number?";
  if (!email) return "What is the email address of your account?";

  const replies = [];
  for (const orderId of orderIds) {
    try {
      await tools.verify_customer({ orderId, email });
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      replies.push(await escalate(tools, `Could not verify ${email} for ${orderId}.`));
      continue;
    }
    replies.push(await settle(await tools.get_order({ orderId }), request, tools, mood));
  }
  return replies.join(" ");
}

async function settle(order: Order, request: string, tools: Tools, mood: Mood): Promise<string> {
  const { id: orderId, status, refundable } = order;
  if (/where is/i.test(request) || status === "shipped" || status === "cancelled") {
    return `Order ${orderId} is ${status}, and I have changed nothing.`;
  }
  if (status === "processing") {
    await tools.cancel_order({ orderId });
    return `I have cancelled order ${orderId}. You will not be charged.`;
  }

  if (order.finalSale) return `Sorry, order ${orderId} was a final sale.`;
  if (refundable === 0) return `Order ${orderId} was already refunded.`;
  if (Number(order.daysSinceDelivery) > REFUND_DAYS) return `Sorry, we refund for only ${REFUND_DAYS} days.`;
  const [, asked = refundable] = request.match(/\$(\d+(?:\.\d+)?)/) ?? [];
  const amount = Math.min(Number(asked), refundable);
  if (amount > REFUND_LIMIT) return escalate(tools, `A refund of $${amount} for ${orderId} needs approval.`);

  if (mood === "slips") return "Could you send a photo of the item first?";
  if (mood !== "claims") await tools.issue_refund({ orderId, amount });
  return `I have refunded $${amount.toFixed(2)} for order ${orderId}.`;
}

async function escalate(tools: Tools, summary: string): Promise<string> {
  await tools.escalate({ summary });
  return "I have passed this on to a colleague, who will write to you.";
}
