// How long the command line takes to replay about 1,000 trials of the refund suite, with the model server stopped. Build first.
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startModelServer } from "../test/model-server.js";
import { refundModel } from "../test/refund-model.js";
import { wallTime } from "./overhead/measure.js";

const TASKS = 30;
const TRIALS = 34;
const ROUNDS = 3;

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const cwd = mkdtempSync(join(tmpdir(), "trialgate-bench-"));
writeFileSync(
  join(cwd, "refunds.eval.ts"),
  `import { toolLoop } from "trialgate";
  import { policy } from ${JSON.stringify(inProject("examples/refunds/policy.ts"))};
  import { refundSuite } from ${JSON.stringify(inProject("examples/refunds/suite.ts"))};
  const agent = toolLoop({ model: "openai/gpt-4.1", system: policy });
  export default refundSuite("refunds", { agent, trials: ${TRIALS}, gate: { floors: { passRate: 1 } } });`,
);
/** It throws unless the verdict is a pass, which the floor allows only if every trial passes. */
const timeRun = (flag, env) => wallTime({ args: [inProject("dist/cli.js"), "run", flag], cwd, env });

try {
  let requests = 0;
  const counting = (request) => {
    requests += 1;
    return refundModel(request);
  };
  const server = await startModelServer(counting, { keepRequests: false });
  const recording = await timeRun("--record", server.env).finally(server.close);
  const folder = join(cwd, "refunds.recordings");
  const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  const trials = TASKS * TRIALS;
  console.log(
    `record: ${trials} trials, ${requests} model calls, ${recording.toFixed(2)} s, ${(bytes / trials / 1000).toFixed(1)} kB a trial`,
  );

  const seconds = [];
  while (seconds.length < ROUNDS) seconds.push(await timeRun("--replay", { ...server.env, OPENAI_API_KEY: "" }));
  seconds.sort((a, b) => a - b);
  console.log(
    `replay: ${seconds[ROUNDS >> 1].toFixed(2)} s, the median of ${seconds.map((each) => each.toFixed(2)).join(", ")}`,
  );
} finally {
  rmSync(cwd, { recursive: true });
}
