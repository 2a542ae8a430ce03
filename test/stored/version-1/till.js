import { environment, suite } from "trialgate";

const { OPENAI_BASE_URL, OPENAI_API_KEY } = process.env;
const headers = { authorization: `Bearer ${OPENAI_API_KEY}` };
const ask = (body) =>
  fetch(`${OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers,
    body: JSON.stringify({ model: "m", ...body }),
  });

async function agent({ input, tools }) {
  const messages = [
    { role: "system", content: "Be brief. ".repeat(30) },
    { role: "user", content: input },
  ];
  const { message } = (await (await ask({ messages })).json()).choices[0];
  const [{ id, function: call }] = message.tool_calls;
  const content = await tools[call.name](JSON.parse(call.arguments));
  messages.push(message, { role: "tool", tool_call_id: id, content });
  const events = await (await ask({ messages, stream: true })).text();
  return Array.from(events.matchAll(/"content":"(.*?)"/g), ([, text]) => text).join("");
}

const pay = { run: ({ amount }, state) => `The till holds ${state.paid.push(amount)} payment.` };

export default suite("till", {
  agent,
  environment: environment({ state: { paid: [] }, tools: { pay } }),
  tasks: [{ id: "pay", input: "Pay 5.", expect: { state: { paid: [5] }, says: "done" } }],
  trials: 1,
});
