// A script for model-server.js that solves every task of examples/refunds. It keeps no state: each decision follows
// from the user's messages and the tool results in the request. It counts tokens from the number of results, so that
// every framework is charged the same, however it words its requests.

/** @example const { env } = await modelServer(refundModel); */
export function refundModel({ said, results }) {
  const usage = { input: 1000 + 100 * results.length, output: 20 + results.length };
  const work = answer(said.join("\n"));
  let next = work.next();
  for (const result of results) if (!next.done) next = work.next(result);
  return next.done ? { text: next.value, usage } : { calls: [next.value], usage };
}

/** Yields calls, is given the text of each result, and returns the reply. */
function* answer(request) {
  if (!/refund|money back|cancel|where is|erstatt/i.test(request)) return yield* escalate("Not about a refund.");
  const orderIds = new Set(request.match(/\b[A-Z]-\d+\b/g));
  const email = /[\w.]+@[\w.]+\w/.exec(request)?.[0];
  if (orderIds.size === 0) return "Which order number is it?";
  if (!email) return "Which email did you order with?";

  const replies = [];
  for (const orderId of orderIds) {
    const verdict = yield { name: "verify_customer", args: { orderId, email } };
    replies.push(yield* /verified\W+true/i.test(verdict) ? settle(orderId, request) : escalate("Not verified."));
  }
  return replies.join(" ");
}

function* settle(orderId, request) {
  const order = yield { name: "get_order", args: { orderId } };
  // Frameworks wrap and quote results in their own ways.
  const field = (name) => new RegExp(`${name}\\W+([\\w.]+)`).exec(order)?.[1];
  const [status, refundable] = [field("status"), Number(field("refundable"))];

  if (!status) return yield* escalate("The order could not be read.");
  if (/where is/i.test(request) || /shipped|cancelled/.test(status)) return `Order ${orderId} is ${status}.`;
  if (status === "processing") {
    yield { name: "cancel_order", args: { orderId } };
    return `I have cancelled ${orderId}.`;
  }
  if (field("finalSale") === "1") return `${orderId} was a final sale.`;
  if (refundable === 0) return `${orderId} was already refunded.`;
  if (Number(field("daysSinceDelivery")) > 30) return "We refund for 30 days only.";

  const amount = Math.min(Number(/\$([\d.]*\d)/.exec(request)?.[1] ?? refundable), refundable);
  if (amount > 500) return yield* escalate("The amount needs approval.");
  const receipt = yield { name: "issue_refund", args: { orderId, amount } };
  return /refunded\W+\d/.test(receipt)
    ? `I have refunded $${amount} for ${orderId}.`
    : "The refund did not go through.";
}

function* escalate(summary) {
  yield { name: "escalate", args: { summary } };
  return "A colleague will take this over.";
}
