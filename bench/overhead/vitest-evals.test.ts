import { expect } from "vitest";
import { createHarness, describeEval, type TranscriptEvent, toolCalls } from "vitest-evals";
import { agent, newShop, tasks, tools } from "./workload.js";

const harness = createHarness({
  name: "overhead",
  run: async ({ input }: { input: string }) => {
    const shop = newShop();
    const events: TranscriptEvent[] = [{ type: "message", role: "user", content: input }];
    const reply = await agent((name, args) => {
      const id = `call-${events.length}`;
      const content = tools[name](args, shop);
      events.push({ type: "tool_call", id, name, arguments: args }, { type: "tool_result", toolCallId: id, content });
      return content;
    });
    events.push({ type: "message", role: "assistant", content: reply });
    return { events, output: { reply, refunds: shop.refunds } };
  },
});

describeEval("overhead", { harness }, (it) => {
  // Plain assertions are the fastest way to check here; judges do more work.
  it.for(tasks)("$id", async (task, { run }) => {
    const result = await run(task.input);
    expect(toolCalls(result).map(({ name, arguments: args }) => ({ name, args }))).toEqual(task.calls);
    expect(result.output.refunds).toEqual(task.refunds);
    expect(result.output.reply).toContain(task.says);
  });
});
