/**
 * The reference actions that the tools refuse: the tasks, the tool, and the arguments that give the call away.
 * τ²-bench passes over them in silence. Trialgate wants them marked, so that a broken reference cannot go unnoticed.
 */
const REFUSED: [tasks: number[], tool: string, args: Record<string, string>][] = [
  // Look-ups of something that does not exist.
  [[2, 3, 4], "get_product_details", { product_id: "6086499569" }],
  [[21], "get_product_details", { product_id: "4107812777" }],
  [[21], "get_product_details", { product_id: "1421289881" }],
  [[35], "find_user_id_by_email", { email: "aarav.santos8321@example.com" }],
  [[37, 38], "find_user_id_by_email", { email: "daikisanchez1479@example.com" }],
  [[54, 55], "find_user_id_by_email", { email: "silva7872@example.com" }],
  [[39], "find_user_id_by_name_zip", { zip: "85033" }],
  [[67, 68], "find_user_id_by_name_zip", { zip: "98178" }],
  [[67], "find_user_id_by_name_zip", { zip: "98186" }],
  [[46, 47], "get_order_details", { order_id: "#9502126" }],
  [[46, 47], "get_order_details", { order_id: "#9502127" }],
  // The order was paid in another way.
  [[12, 13], "return_delivered_order_items", { payment_method_id: "paypal_9497703" }],
  // The order is still pending.
  [[64], "exchange_delivered_order_items", { order_id: "#W7464385" }],
  // The gift card does not cover the difference.
  [[105], "exchange_delivered_order_items", { payment_method_id: "gift_card_7245904" }],
];

export function isRefused(task: string, tool: string, args: Record<string, unknown>): boolean {
  return REFUSED.some(
    ([tasks, name, telling]) =>
      tasks.includes(Number(task)) && name === tool && Object.entries(telling).every(([key, it]) => args[key] === it),
  );
}
