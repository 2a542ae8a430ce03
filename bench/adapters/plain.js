export const MODEL = "gpt-4.1";
export const INPUT = "Order A-1 arrived broken.";
export const REPLY = "Your order is refunded.";
export const CONCURRENCY = 8;

export const shopTools = {
  verify_customer: () => ({ verified: true }),
  get_order: () => ({ amount: 40 }),
  issue_refund: () => ({ refunded: 40 }),
};

/** The least that an agent can be. With `mcpUrl` its tools are there, and otherwise its own. */
export async function plainLoop(baseUrl, mcpUrl) {
  const messages = [{ role: "user", content: INPUT }];
  for (;;) {
    const { message } = JSON.parse(await post(`${baseUrl}/chat/completions`, { model: MODEL, messages })).choices[0];
    if (!message.tool_calls?.length) return message.content;
    messages.push(message);
    for (const { id, function: call } of message.tool_calls) {
      const params = { name: call.name, arguments: JSON.parse(call.arguments) };
      const result = mcpUrl
        ? await post(mcpUrl, { jsonrpc: "2.0", id, method: "tools/call", params })
        : shopTools[call.name]();
      messages.push({ role: "tool", tool_call_id: id, content: JSON.stringify(result) });
    }
  }
}

async function post(url, body) {
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  return (await fetch(url, { method: "POST", headers, body: JSON.stringify(body) })).text();
}
