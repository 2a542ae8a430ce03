// The tools as an application has them: they call the real shop. No trial runs this code.
import { z } from "zod";

const orderId = z.string().describe("Such as A-1.");

export const shopApi = [
  endpoint("verify_customer", "Check that the order is this customer's.", z.object({ orderId, email: z.string() })),
  endpoint("get_order", "Look up an order.", z.object({ orderId })),
  endpoint("issue_refund", "Pay money back, in dollars.", z.object({ orderId, amount: z.number().positive() })),
  endpoint("cancel_order", "Cancel an order that has not shipped.", z.object({ orderId })),
  endpoint("escalate", "Hand the conversation to a person.", z.object({ summary: z.string() })),
];

interface Endpoint {
  name: string;
  description: string;
  schema: z.ZodObject;
  send(args: unknown): Promise<string>;
}

function endpoint(name: string, description: string, schema: z.ZodObject): Endpoint {
  const send = async (args: unknown): Promise<string> => {
    const response = await fetch(`${process.env.SHOP_URL}/${name}`, { method: "POST", body: JSON.stringify(args) });
    return response.text();
  };
  return { name, description, schema, send };
}
