import { ToolError } from "trialgate";
import { find } from "../common-tools.js";
import type { Address, Item, Order, PaymentMethod, Retail, Status, Variant } from "./data.js";

// Refusing undoes nothing, so each function checks all that it needs before it changes anything.

interface Paid {
  order_id: string;
  payment_method_id: string;
}

interface Swap extends Paid {
  item_ids: string[];
  new_item_ids: string[];
}

const UNSENT: Status[] = ["pending", "pending (item modified)"];

/** As in τ²-bench, every entry of the history is refunded, even one that is itself a refund. */
export function cancel(shop: Retail, { order_id, reason }: { order_id: string; reason: string }): Order {
  const order = orderThatIs(shop, order_id, ["pending"]);
  for (const { payment_method_id, amount } of [...order.payment_history]) {
    book(order, methodFor(shop, order, payment_method_id), -amount);
  }
  order.status = "cancelled";
  order.cancel_reason = reason;
  return order;
}

export function changeAddress(shop: Retail, { order_id, ...address }: Address & { order_id: string }): Order {
  return Object.assign(orderThatIs(shop, order_id, UNSENT), { address });
}

export function changePayment(shop: Retail, { order_id, payment_method_id }: Paid): Order {
  const order = orderThatIs(shop, order_id, UNSENT);
  const method = methodFor(shop, order, payment_method_id);
  const [paid, ...later] = order.payment_history;
  if (!paid || later.length > 0) throw new ToolError(`${order_id} was not settled in a single payment.`);
  if (paid.payment_method_id === method.id) throw new ToolError(`${order_id} is already paid with ${method.id}.`);
  checkCovers(method, paid.amount);

  book(order, method, paid.amount);
  book(order, methodFor(shop, order, paid.payment_method_id), -paid.amount);
  return order;
}

export function changeItems(shop: Retail, swap: Swap): Order {
  const order = orderThatIs(shop, swap.order_id, ["pending"]);
  const same = swap.item_ids.find((id, at) => id === swap.new_item_ids[at]);
  if (same !== undefined) throw new ToolError(`Item ${same} cannot replace itself.`);
  const { pairs, method, due } = quote(shop, order, swap);

  book(order, method, due);
  // A fault of τ²-bench, kept so that the results are its own: every changed item gets the last one's price and options.
  const last = pairs.at(-1)?.variant;
  for (const { item, variant } of pairs) {
    Object.assign(item, { item_id: variant.item_id, price: last?.price, options: { ...last?.options } });
  }
  order.status = "pending (item modified)";
  return order;
}

/** Only notes the request: no money moves yet. */
export function requestExchange(shop: Retail, swap: Swap): Order {
  const order = orderThatIs(shop, swap.order_id, ["delivered"]);
  const { method, due } = quote(shop, order, swap);
  order.status = "exchange requested";
  order.exchange_items = swap.item_ids.toSorted();
  order.exchange_new_items = swap.new_item_ids.toSorted();
  order.exchange_payment_method_id = method.id;
  order.exchange_price_difference = toCents(due);
  return order;
}

export function requestReturn(shop: Retail, request: Paid & { item_ids: string[] }): Order {
  const order = orderThatIs(shop, request.order_id, ["delivered"]);
  const method = methodFor(shop, order, request.payment_method_id);
  if (method.source !== "gift_card" && method.id !== order.payment_history[0]?.payment_method_id) {
    throw new ToolError("A refund goes to a gift card, or back to where the money came from.");
  }
  const items = itemsOf(order, request.item_ids);
  order.status = "return requested";
  order.return_items = items.map(({ item_id }) => item_id).sort();
  order.return_payment_method_id = method.id;
  return order;
}

function orderThatIs(shop: Retail, id: string, allowed: Status[]): Order {
  const order = find(shop.orders, id, "order");
  if (!allowed.includes(order.status)) throw new ToolError(`${id} is "${order.status}", not "${allowed[0]}".`);
  return order;
}

function methodFor(shop: Retail, { user_id }: Order, id: string): PaymentMethod {
  return find(find(shop.users, user_id, "user").payment_methods, id, "payment method");
}

/** An id that is given twice needs two such items. */
function itemsOf(order: Order, ids: string[]): Item[] {
  const left = [...order.items];
  return ids.flatMap((id) => {
    const at = left.findIndex(({ item_id }) => item_id === id);
    if (at < 0) throw new ToolError(`${order.order_id} has too few of item ${id}.`);
    return left.splice(at, 1);
  });
}

function quote(
  shop: Retail,
  order: Order,
  { item_ids, new_item_ids, payment_method_id }: Swap,
): { pairs: { item: Item; variant: Variant }[]; method: PaymentMethod; due: number } {
  if (item_ids.length !== new_item_ids.length) throw new ToolError("Name one new item for each old one.");
  const pairs = itemsOf(order, item_ids).map((item, at) => {
    const { variants } = find(shop.products, item.product_id, "product");
    const variant = find(variants, new_item_ids[at] as string, `${item.name} with the item id`);
    if (!variant.available) throw new ToolError(`Item ${variant.item_id} is out of stock.`);
    return { item, variant };
  });
  const due = pairs.reduce((sum, { item, variant }) => sum + (variant.price - item.price), 0);
  const method = methodFor(shop, order, payment_method_id);
  checkCovers(method, toCents(due));
  return { pairs, method, due };
}

function checkCovers(method: PaymentMethod, due: number): void {
  if (method.source !== "gift_card" || method.balance >= due) return;
  throw new ToolError(`${method.id} holds ${method.balance}, and ${due} is due.`);
}

/** Takes an amount from the customer, or gives it back if it is negative. */
function book(order: Order, method: PaymentMethod, amount: number): void {
  const transaction_type = amount > 0 ? "payment" : "refund";
  order.payment_history.push({ transaction_type, amount: Math.abs(amount), payment_method_id: method.id });
  if (method.source === "gift_card") method.balance = toCents(method.balance - amount);
}

function toCents(amount: number): number {
  return Number(amount.toFixed(2));
}
