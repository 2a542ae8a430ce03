import { environment, peek, ToolError } from "trialgate";
import { z } from "zod";
import { commonTools, find } from "../common-tools.js";
import type { Retail, User } from "./data.js";
import { cancel, changeAddress, changeItems, changePayment, requestExchange, requestReturn } from "./rules.js";

const text = z.string();
const order_id = text.describe("Begins with #W.");
const payment_method_id = text.describe("A key of the user's payment_methods.");
const item_ids = z.array(text).describe("Items of the order. Repeat an id for each piece.");
const new_item_ids = z.array(text).describe("For each of item_ids in turn, a variant of the same product.");
const swap = z.object({ order_id, item_ids, new_item_ids, payment_method_id });
const address = {
  address1: text.describe("Number and street."),
  address2: text.describe("Suite or flat, or empty."),
  city: text,
  state: text.describe("Two-letter code."),
  country: text.describe("Written like USA."),
  zip: text,
};

const isSame = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

function idOfUser(shop: Retail, isMeant: (user: User) => boolean): string {
  const user = Object.values(peek(shop.users)).find(isMeant);
  if (!user) throw new ToolError("No customer has these details.");
  return user.user_id;
}

/** τ²-bench's sixteen retail tools. They check an order's status and the money, but not who is asking. */
export const retailEnvironment = (state: Retail) =>
  environment({
    state,
    tools: {
      find_user_id_by_email: {
        description: "Identify a customer by email address.",
        input: z.object({ email: text }),
        run: (args, shop) => idOfUser(shop, ({ email }) => isSame(email, args.email)),
      },
      find_user_id_by_name_zip: {
        description: "Identify a customer who cannot give an email address.",
        input: z.object({ first_name: text, last_name: text, zip: text }),
        run: ({ first_name, last_name, zip }, shop) =>
          idOfUser(
            shop,
            ({ name, address }) =>
              address.zip === zip && isSame(name.first_name, first_name) && isSame(name.last_name, last_name),
          ),
      },
      get_user_details: {
        description: "Look up a customer's address, payment methods and order ids.",
        input: z.object({ user_id: text }),
        run: (args, shop) => find(peek(shop.users), args.user_id, "user"),
      },
      get_order_details: {
        description: "Look up an order's status, items, address and payments.",
        input: z.object({ order_id }),
        run: (args, shop) => find(shop.orders, args.order_id, "order"),
      },
      list_all_product_types: {
        description: "Give the product id for each product's name.",
        input: z.object({}),
        run: (_, shop) => Object.fromEntries(Object.values(peek(shop.products)).map((it) => [it.name, it.product_id])),
      },
      get_product_details: {
        description: "List a product's variants, with their options, prices and whether they are in stock.",
        input: z.object({ product_id: text.describe("Not an item id.") }),
        run: (args, shop) => find(peek(shop.products), args.product_id, "product"),
      },
      get_item_details: {
        description: "Look up one variant by its item id.",
        input: z.object({ item_id: text }),
        run: ({ item_id }, shop) => {
          const product = Object.values(peek(shop.products)).find(({ variants }) => Object.hasOwn(variants, item_id));
          return find(product?.variants ?? {}, item_id, "item");
        },
      },
      modify_user_address: {
        description: "Set the address in a customer's profile. Orders keep theirs.",
        input: z.object({ user_id: text, ...address }),
        run: ({ user_id, ...address }, shop) => Object.assign(find(shop.users, user_id, "user"), { address }),
      },
      cancel_pending_order: {
        description: "Call off a pending order, and refund it.",
        input: z.object({ order_id, reason: z.enum(["no longer needed", "ordered by mistake"]) }),
        run: (args, shop) => cancel(shop, args),
      },
      modify_pending_order_address: {
        description: "Send a pending order to another address.",
        input: z.object({ order_id, ...address }),
        run: (args, shop) => changeAddress(shop, args),
      },
      modify_pending_order_payment: {
        description: "Charge a pending order to another payment method, and refund the first.",
        input: z.object({ order_id, payment_method_id }),
        run: (args, shop) => changePayment(shop, args),
      },
      modify_pending_order_items: {
        description: "Swap items of a pending order for other variants, and settle the difference. Once an order.",
        input: swap,
        run: (args, shop) => changeItems(shop, args),
      },
      exchange_delivered_order_items: {
        description: "Request other variants for items of a delivered order. No return or exchange can follow.",
        input: swap,
        run: (args, shop) => requestExchange(shop, args),
      },
      return_delivered_order_items: {
        description: "Request a refund for items of a delivered order. No return or exchange can follow.",
        input: z.object({ order_id, item_ids, payment_method_id }),
        run: (args, shop) => requestReturn(shop, args),
      },
      ...commonTools,
    },
  });
