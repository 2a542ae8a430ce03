// Turns a whole reply of model-server.js into the server-sent events that each API would stream for it.

/** In two pieces, so that a client which keeps only one is found out. */
const halves = (text) => (text ? [text.slice(0, text.length >> 1), text.slice(text.length >> 1)] : []);
const named = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);

export const STREAMS = {
  chat({ choices: [{ message, finish_reason }], usage, ...reply }, body) {
    const deltas = [
      { role: "assistant", content: "" },
      ...halves(message.reasoning_content).map((reasoning_content) => ({ reasoning_content })),
      ...halves(message.content).map((content) => ({ content })),
      ...message.tool_calls.flatMap((call, index) => [
        { tool_calls: [{ index, ...call, function: { name: call.function.name, arguments: "" } }] },
        ...halves(call.function.arguments).map((part) => ({ tool_calls: [{ index, function: { arguments: part } }] })),
      ]),
    ];
    const chunks = [
      ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
      { choices: [{ index: 0, delta: {}, finish_reason }] },
      // As with OpenAI, a stream holds usage only if the request asks for it.
      ...(usage && body.stream_options?.include_usage ? [{ choices: [], usage }] : []),
    ];
    const texts = chunks.map((chunk) => JSON.stringify({ ...reply, object: "chat.completion.chunk", ...chunk }));
    return [...texts, "[DONE]"].map((text) => `data: ${text}\n\n`);
  },

  responses(response) {
    const items = response.output.flatMap((item, output_index) => {
      const { empty, events } = ITEMS[item.type](item);
      return [
        { type: "response.output_item.added", output_index, item: { ...item, ...empty } },
        ...events.map(([type, rest]) => ({ type: `response.${type}`, item_id: item.id, output_index, ...rest })),
        { type: "response.output_item.done", output_index, item },
      ];
    });
    const events = [
      { type: "response.created", response: { ...response, status: "in_progress", output: [], usage: null } },
      ...items,
      { type: "response.completed", response },
    ];
    return named(events.map((event, sequence_number) => ({ ...event, sequence_number })));
  },

  messages({ content, stop_reason, usage, ...reply }) {
    const blocks = content.flatMap((block, index) => {
      const { empty, deltas } = BLOCKS[block.type](block);
      return [
        { type: "content_block_start", index, content_block: { ...block, ...empty } },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    });
    const message = { ...reply, content: [], stop_reason: null, usage: usage && { ...usage, output_tokens: 1 } };
    const total = usage && { output_tokens: usage.output_tokens };
    return named([
      { type: "message_start", message },
      ...blocks,
      { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage: total },
      { type: "message_stop" },
    ]);
  },
};

const ITEMS = {
  reasoning: ({ summary: [part] }) => ({
    empty: { summary: [] },
    events: [
      ["reasoning_summary_part.added", { summary_index: 0, part: { ...part, text: "" } }],
      ...halves(part.text).map((delta) => ["reasoning_summary_text.delta", { summary_index: 0, delta }]),
      ["reasoning_summary_part.done", { summary_index: 0, part }],
    ],
  }),
  message: ({ content: [part] }) => ({
    empty: { content: [], status: "in_progress" },
    events: [
      ["content_part.added", { content_index: 0, part: { ...part, text: "" } }],
      ...halves(part.text).map((delta) => ["output_text.delta", { content_index: 0, delta }]),
      ["output_text.done", { content_index: 0, text: part.text }],
      ["content_part.done", { content_index: 0, part }],
    ],
  }),
  function_call: (call) => ({
    empty: { arguments: "", status: "in_progress" },
    events: [
      ...halves(call.arguments).map((delta) => ["function_call_arguments.delta", { delta }]),
      ["function_call_arguments.done", { arguments: call.arguments }],
    ],
  }),
};

const BLOCKS = {
  thinking: ({ thinking, signature }) => ({
    empty: { thinking: "", signature: "" },
    deltas: [
      ...halves(thinking).map((part) => ({ type: "thinking_delta", thinking: part })),
      { type: "signature_delta", signature },
    ],
  }),
  text: ({ text }) => ({ empty: { text: "" }, deltas: halves(text).map((text) => ({ type: "text_delta", text })) }),
  tool_use: ({ input }) => ({
    empty: { input: {} },
    deltas: halves(JSON.stringify(input)).map((partial_json) => ({ type: "input_json_delta", partial_json })),
  }),
};
