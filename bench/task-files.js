// How long a task file takes from its bytes to a suite that is ready to run, each time in a fresh process.
// node bench/task-files.js [ROWS] [FILE…]
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { dump } from "js-yaml";
import Papa from "papaparse";
import { workbook } from "../test/task-files-support.js";

const [count = 100_000, ...only] = process.argv.slice(2);
const REPEATS = 3;
const rows = Array.from({ length: Number(count) }, (_, at) => ({
  id: `t${at}`,
  question: `Order A-${at} arrived broken, and I would like my money back.`,
  args: { orderId: `A-${at}`, amount: (at % 400) + 0.5 },
}));
const tasks = () =>
  rows.map(({ id, question, args }) => ({
    id,
    input: question,
    tags: ["refund"],
    expect: { calls: [{ name: "refund", args }] },
  }));
const grid = () => [
  ["id", "question", "tags", "expected_tool", "expected_args"],
  ...rows.map(({ id, question, args }) => [id, question, "refund", "refund", JSON.stringify(args)]),
];
const lines = (values) => values.map((value) => JSON.stringify(value)).join("\n");

const FILES = {
  "tasks.jsonl": () => lines(tasks()),
  "tasks.json": () => JSON.stringify(tasks(), null, 2),
  "tasks.yaml": () => dump(tasks()),
  "tasks.csv": () => Papa.unparse(grid()),
  "tasks.xlsx": () => workbook(grid()),
  "foundry.jsonl": () => lines(rows.map(({ id, question }) => ({ query: question, ground_truth: `Refund ${id}` }))),
  "promptfoo.csv": () => Papa.unparse(rows.map(({ id, question }) => ({ question, __expected: `icontains:${id}` }))),
  "questions.txt": () => rows.map(({ question }) => question).join("\n"),
  "questions.md": () => rows.map(({ question }) => `- ${question}`).join("\n"),
};

const PROGRAM = `
  import { environment, suite } from "./src/index.ts";
  import { prepareSuite } from "./src/suites/prepare.ts";
  const properties = { orderId: { type: "string" }, amount: { type: "number" } };
  const tools = { refund: { input: { type: "object", properties }, run() {} } };
  const [started, cpu] = [performance.now(), process.cpuUsage()];
  const { tasks } = await prepareSuite(suite("bench", {
    environment: environment({ tools }), agent: () => "", tasks: process.argv[2],
    graders: { replies: ({ reply }) => reply !== "" }, judgeModel: "openai/gpt-4.1",
  }));
  const { user, system } = process.cpuUsage(cpu);
  console.log(JSON.stringify({ tasks: tasks.size, wall: performance.now() - started, cpu: (user + system) / 1000 }));`;

const dir = mkdtempSync(join(tmpdir(), "trialgate-bench-"));
try {
  const program = join(dir, "prepare.mjs");
  await build({
    stdin: { contents: PROGRAM, resolveDir: fileURLToPath(new URL("..", import.meta.url)) },
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
    external: ["esbuild", "libsql"],
    ...{ outfile: program, bundle: true, platform: "node", format: "esm", logLevel: "error" },
  });
  console.log(`| File of ${rows.length} rows | MB | Seconds | CPU seconds |\n| --- | --- | --- | --- |`);
  for (const [name, content] of Object.entries(FILES)) {
    if (only.length > 0 && !only.includes(name)) continue;
    const file = join(dir, name);
    writeFileSync(file, content());
    const runs = Array.from({ length: REPEATS }, () => JSON.parse(execFileSync(process.execPath, [program, file])));
    if (runs.some(({ tasks }) => tasks !== rows.length)) throw new Error(`${name} lost rows.`);
    const median = (key) => (runs.map((run) => run[key]).sort((a, b) => a - b)[REPEATS >> 1] / 1000).toFixed(2);
    console.log(`| ${name} | ${(statSync(file).size / 1e6).toFixed(1)} | ${median("wall")} | ${median("cpu")} |`);
  }
} finally {
  rmSync(dir, { recursive: true });
}
