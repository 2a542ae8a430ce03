// What each adapter adds to a trial, beside the same agent running alone: npm run bench:adapters -- [NAME…]
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { startModelServer } from "../../test/model-server.js";
import { median, wallTime } from "../overhead/measure.js";
import { plainLoop, REPLY, shopTools } from "./plain.js";

const ROUNDS = 3;
/** A trial's time is the slope between two sizes, which leaves out start-up. */
const SIZES = {
  toolLoop: [200, 1000],
  chatEndpoint: [200, 1000],
  aiSdk: [200, 800],
  langChain: [100, 400],
  openaiAgents: [100, 400],
  http: [200, 800],
  command: [8, 56],
};

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "trialgate-bench-"));
process.on("exit", () => rmSync(cwd, { recursive: true }));
cpSync(inProject("bench/adapters"), cwd, { recursive: true });
symlinkSync(inProject("examples/frameworks/node_modules"), join(cwd, "node_modules"), "junction");
writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');

const model = await startModelServer(
  ({ results }) => {
    const name = Object.keys(shopTools)[results.length];
    return name ? { calls: [{ name, args: { orderId: "A-1" } }] } : { text: REPLY };
  },
  { keepRequests: false },
);
const service = createServer(async (request, response) => {
  const { env, mcpUrl } = await json(request);
  const reply = await plainLoop(env?.OPENAI_BASE_URL ?? model.baseUrl, mcpUrl);
  response.writeHead(200, { "content-type": "text/plain" }).end(reply);
});
await once(service.listen(0, "127.0.0.1"), "listening");

const SIDES = [["alone.js"], [inProject("dist/cli.js"), "run", "attached.eval.js"]];
const env = {
  ...model.env,
  SERVICE_URL: `http://127.0.0.1:${service.address().port}`,
  OPENAI_AGENTS_DISABLE_TRACING: "1",
  LANGSMITH_TRACING: "false",
  LANGCHAIN_TRACING_V2: "false",
};

async function millisecondsATrial(name, args) {
  const [few, many] = SIZES[name];
  const seconds = (trials) => wallTime({ args, cwd, env: { ...env, BENCH_AGENT: name, BENCH_TRIALS: trials } });
  return (((await seconds(many)) - (await seconds(few))) / (many - few)) * 1000;
}

console.log("| Adapter | Alone | Under Trialgate | Added | Ratio |\n| --- | --: | --: | --: | --: |");
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SIZES)) {
  const times = SIDES.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, args] of SIDES.entries()) times[at].push(await millisecondsATrial(name, args));
  }
  const [alone, attached] = times.map(median);
  const cells = [alone, attached, attached - alone].map((time) => `${time.toFixed(1)} ms`);
  console.log(`| \`${name}\` | ${cells.join(" | ")} | ${(attached / alone).toFixed(2)}x |`);
}
model.close();
service.close().closeAllConnections();
