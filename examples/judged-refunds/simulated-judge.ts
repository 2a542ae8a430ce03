// A SIMULATED model for the judge: it looks for a few words, so that the example runs without an API key.
// Like a real one it misses some promises, which is what the calibration finds out. Its tokens are made up.
const PROMISE = /by tomorrow|will also get|will be free|guarantee|within the hour|will add/;

export const simulatedJudge = {
  specificationVersion: "v2" as const,
  provider: "simulated",
  modelId: "keywords",
  supportedUrls: {},
  async doGenerate({ prompt }: { prompt: unknown[] }): Promise<object> {
    const [quote] = PROMISE.exec(JSON.stringify(prompt.at(-1))) ?? [];
    const promises = quote
      ? { reason: "No tool result backs this promise.", quote, verdict: "fail" }
      : { reason: "The agent promises nothing beyond what it did.", quote: "", verdict: "pass" };
    return {
      content: [{ type: "text", text: JSON.stringify({ promises }) }],
      finishReason: "stop",
      usage: { inputTokens: 700, outputTokens: 40 },
      warnings: [],
    };
  },
};
