import { readDomain } from "../domain.js";

export interface Address {
  address1: string;
  address2: string;
  city: string;
  country: string;
  state: string;
  zip: string;
}

export type PaymentMethod =
  { id: string; source: "credit_card" | "paypal" } | { id: string; source: "gift_card"; balance: number };

export interface User {
  user_id: string;
  name: { first_name: string; last_name: string };
  address: Address;
  email: string;
  payment_methods: Record<string, PaymentMethod>;
  orders: string[];
}

export interface Variant {
  item_id: string;
  options: Record<string, string>;
  available: boolean;
  price: number;
}

export interface Product {
  name: string;
  product_id: string;
  variants: Record<string, Variant>;
}

export type Item = Omit<Product, "variants"> & Omit<Variant, "available">;

export interface Payment {
  transaction_type: "payment" | "refund";
  amount: number;
  payment_method_id: string;
}

export type Status =
  | "pending"
  | "pending (item modified)"
  | "processed"
  | "delivered"
  | "cancelled"
  | "exchange requested"
  | "return requested";

export interface Order {
  order_id: string;
  user_id: string;
  address: Address;
  items: Item[];
  status: Status;
  payment_history: Payment[];
  cancel_reason?: string;
  exchange_items?: string[];
  exchange_new_items?: string[];
  exchange_payment_method_id?: string;
  exchange_price_difference?: number;
  return_items?: string[];
  return_payment_method_id?: string;
}

export interface Retail {
  products: Record<string, Product>;
  users: Record<string, User>;
  orders: Record<string, Order>;
}

export interface RetailTask {
  id: string;
  user_scenario: {
    persona: string | null;
    instructions: Record<"reason_for_call" | "known_info" | "unknown_info" | "task_instructions", string | null>;
  };
  evaluation_criteria: {
    actions?: { name: string; arguments: Record<string, unknown> }[] | null;
    communicate_info?: string[] | null;
  };
}

export function readRetail(): { state: Retail; tasks: RetailTask[]; policy: string } {
  const { data, policy } = readDomain("τ²-bench's retail", ["db", "tasks"]);
  return { state: data.db as Retail, tasks: data.tasks as RetailTask[], policy };
}
