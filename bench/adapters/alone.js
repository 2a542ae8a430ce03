import { AGENTS } from "./agents.js";
import { CONCURRENCY, REPLY } from "./plain.js";

const { alone } = await AGENTS[process.env.BENCH_AGENT]();
let left = Number(process.env.BENCH_TRIALS);

await Promise.all(
  Array.from({ length: CONCURRENCY }, async () => {
    while (left-- > 0) if ((await alone()).trim() !== REPLY) throw new Error("The agent gave another reply.");
  }),
);
