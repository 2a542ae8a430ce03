// Times whole processes of Trialgate and vitest-evals on the same work: npm run bench -- [--repeats 7] [--only NAME]
import { execFileSync, execSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { median, peakMemory, wallTime } from "./measure.js";

const here = fileURLToPath(new URL(".", import.meta.url));
const cli = join(here, "../../dist/cli.js");

const SCENARIOS = [
  { name: "one", title: "1 task", tasks: 1, delayMs: 0 },
  { name: "many", title: "10,000 tasks", tasks: 10_000, delayMs: 0 },
  { name: "slow", title: "1,000 trials of 200 ms, 100 at once", tasks: 1000, delayMs: 200, concurrency: 100 },
];

/** For each side, the arguments that store a run in a folder, and the number of complete, passed trials found there. */
const SIDES = [
  {
    args: (folder, { concurrency }) => [
      ...[cli, "run", "trialgate.eval.ts", "--store", folder],
      ...(concurrency ? ["--concurrency", String(concurrency)] : []),
    ],
    stored(folder) {
      const text = execFileSync(process.execPath, [cli, "export", "latest", "--store", folder], { maxBuffer: 2 ** 30 });
      const [, ...trials] = String(text).trim().split("\n");
      return trials
        .map((line) => JSON.parse(line))
        .filter(({ status, calls, grades }) => status === "passed" && calls.length === 3 && grades.length === 3).length;
    },
  },
  {
    args: (folder) => ["node_modules/vitest/vitest.mjs", "run", `--outputFile=${join(folder, "results.json")}`],
    stored(folder) {
      const { testResults } = JSON.parse(readFileSync(join(folder, "results.json"), "utf8"));
      const callsOf = ({ harness }) => harness.run.session.events.filter(({ type }) => type === "tool_call");
      return testResults
        .flatMap(({ assertionResults }) => assertionResults)
        .filter(({ status, meta }) => status === "passed" && callsOf(meta).length === 3).length;
    },
  },
];

async function measureOnce(measure, side, scenario) {
  const folder = mkdtempSync(join(tmpdir(), "trialgate-bench-"));
  try {
    const { tasks, delayMs, concurrency } = scenario;
    const env = { BENCH_TASKS: tasks, BENCH_DELAY_MS: delayMs, BENCH_CONCURRENCY: concurrency };
    const args = side.args(folder, scenario);
    const figure = await measure({ args, cwd: here, env });
    const stored = side.stored(folder);
    if (stored !== tasks) throw new Error(`node ${args.join(" ")} stored ${stored} of ${tasks} trials.`);
    return figure;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** One list of figures a side. The sides take turns, so that a change in the machine's load falls on both. */
async function interleaved(measure, scenario, repeats) {
  const figures = SIDES.map(() => []);
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const at of repeat % 2 ? [1, 0] : [0, 1]) figures[at].push(await measureOnce(measure, SIDES[at], scenario));
  }
  return figures;
}

function describeTimes(times, { tasks, delayMs, concurrency }) {
  const range = `${Math.min(...times).toFixed(2)}-${Math.max(...times).toFixed(2)}`;
  const ideal = ((tasks / concurrency) * delayMs) / 1000;
  return `${median(times).toFixed(2)} s (${range})${ideal ? `, ${(median(times) / ideal).toFixed(2)}x ideal` : ""}`;
}

function describeMemory(peaks) {
  if (peaks.includes(null)) return "not measured";
  return ["rss", "pss"].map((kind) => median(peaks.map((peak) => peak[kind])).toFixed(0)).join(" / ");
}

function installPeer() {
  const changedAt = (file) => statSync(join(here, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json")) return;
  execSync("npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier", { cwd: here, stdio: ["ignore", 2, 2] });
}

const { values } = parseArgs({ options: { repeats: { type: "string", default: "7" }, only: { type: "string" } } });
const repeats = Number(values.repeats);
const scenarios = SCENARIOS.filter(({ name }) => name === (values.only ?? name));
if (!Number.isInteger(repeats) || repeats < 1 || scenarios.length === 0) {
  console.error(`Usage: npm run bench -- [--repeats N] [--only ${SCENARIOS.map(({ name }) => name).join("|")}]`);
  process.exit(3);
}

installPeer();
const peer = JSON.parse(readFileSync(join(here, "package.json"), "utf8")).dependencies;
const memoryRepeats = Math.min(repeats, 3);
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}, ${process.platform}.`);
console.log(`vitest-evals ${peer["vitest-evals"]} on vitest ${peer.vitest}.`);
if (process.env.NODE_EXTRA_CA_CERTS)
  console.log("NODE_EXTRA_CA_CERTS is set, which slows the start of every Node process.");
console.log(`Time: the median (and range) of ${repeats} interleaved runs, after one to warm up.`);
console.log(`Memory: the peak RSS / PSS in MB of all processes together, the median of ${memoryRepeats} more runs.\n`);
row("Scenario", "Trialgate", "vitest-evals", "Speed ratio", "Trialgate memory", "vitest-evals memory");
row(...Array(6).fill("---"));
await interleaved(wallTime, SCENARIOS[0], 1);
for (const scenario of scenarios) {
  const times = await interleaved(wallTime, scenario, repeats);
  const peaks = await interleaved(peakMemory, scenario, memoryRepeats);
  const ratio = `${(median(times[1]) / median(times[0])).toFixed(1)}x`;
  row(scenario.title, ...times.map((side) => describeTimes(side, scenario)), ratio, ...peaks.map(describeMemory));
}
