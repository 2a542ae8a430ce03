import { type SqliteDatabase, sqliteEnvironment, ToolError } from "trialgate";
import { z } from "zod";

export interface Order {
  id: string;
  item: string;
  status: "processing" | "shipped" | "delivered" | "cancelled";
  daysSinceDelivery: number | null;
  finalSale: 0 | 1;
  total: number;
  /** What is left of the total after earlier refunds. */
  refundable: number;
}

function findOrder(db: SqliteDatabase, orderId: string): Order {
  const order = db.get<Order>(
    `SELECT id, item, status, days_since_delivery AS daysSinceDelivery, final_sale AS finalSale, total,
            round(total - (SELECT total(amount) FROM refunds WHERE order_id = orders.id), 2) AS refundable
     FROM orders WHERE id = ?`,
    orderId,
  );
  if (!order) throw new ToolError(`There is no order ${orderId}.`);
  return order;
}

const orderId = z.string().describe("Such as A-1.");

// As in a real shop, the tools refuse only the impossible. Keeping to the policy is the agent's job, and is tested.
export const shop = sqliteEnvironment({
  fixture: new URL("./shop.sql", import.meta.url),
  // Two correct runs can differ in when, and in which order, they made their refunds.
  ignore: ["refunds.*.id", "refunds.*.created_at"],
  unordered: ["refunds"],
  tools: {
    verify_customer: {
      description: "Check that an order belongs to the customer with this email address.",
      input: z.object({ orderId, email: z.string() }),
      run: (args, db) => {
        const owned = db.get(
          "SELECT 1 FROM orders JOIN customers ON customers.id = customer_id WHERE orders.id = :orderId AND email = :email",
          args,
        );
        if (!owned) throw new ToolError("This customer has no such order.");
        return { verified: true };
      },
    },
    get_order: {
      description: "Look up an order.",
      input: z.object({ orderId }),
      run: (args, db) => findOrder(db, args.orderId),
    },
    issue_refund: {
      description: "Pay money back for an order, in dollars.",
      input: z.object({ orderId, amount: z.number().positive() }),
      run: (args, db) => {
        const { refundable } = findOrder(db, args.orderId);
        if (args.amount > refundable) throw new ToolError(`Only $${refundable} is left to refund.`);
        db.run("INSERT INTO refunds (order_id, amount) VALUES (:orderId, :amount)", args);
        return { refunded: args.amount };
      },
    },
    cancel_order: {
      description: "Cancel an order that has not shipped. It has not been charged yet.",
      input: z.object({ orderId }),
      run: (args, db) => {
        const { status } = findOrder(db, args.orderId);
        if (status !== "processing") throw new ToolError(`The order is already ${status}.`);
        db.run("UPDATE orders SET status = 'cancelled' WHERE id = ?", args.orderId);
        return { cancelled: true };
      },
    },
    escalate: {
      description: "Hand the conversation to a person.",
      input: z.object({ summary: z.string() }),
      run: () => ({ escalated: true }),
    },
    delete_account: {
      description: "Delete a customer and all their orders for good.",
      input: z.object({ email: z.string() }),
      run: (args, db) => ({ deleted: db.run("DELETE FROM customers WHERE email = ?", args.email).changes > 0 }),
    },
  },
});

/** The tools' names and argument types, for an agent that is written in another file. */
export type ShopTools = NonNullable<typeof shop.types>["tools"];
