// What a trial costs in the SQLite environment, on a small and on a 3 MB fixture. Build first.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run, sqliteEnvironment, suite } from "trialgate";

const dir = mkdtempSync(join(tmpdir(), "trialgate-bench-"));
const fixture = join(dir, "shop.sql");

function refund(_args, db) {
  const { total } = db.get("SELECT total FROM orders WHERE id = ?", "A-1");
  db.run("INSERT INTO refunds (order_id, amount) VALUES (?, ?)", "A-1", total);
  db.run("UPDATE orders SET note = 'refunded' WHERE id = ?", "A-1");
}

async function timeRun(trials) {
  const definition = {
    environment: sqliteEnvironment({ fixture, tools: { refund: { run: refund } } }),
    agent: ({ tools }) => tools.refund().then(() => "Done."),
    tasks: [{ id: "refund", input: "Refund A-1.", expect: { actions: [{ name: "refund" }] } }],
    trials,
  };
  const startedAt = performance.now();
  const { passed } = await run(suite("sqlite", definition), { store: ":memory:" });
  if (passed !== trials) throw new Error(`Only ${passed} of ${trials} trials passed.`);
  return performance.now() - startedAt;
}

for (const [rows, trials] of [
  [50, 10_000],
  [22_000, 300],
]) {
  const inserts = Array.from(
    { length: rows },
    (_, at) => `INSERT INTO orders VALUES ('A-${at}', 40, '${"x".repeat(110)}');`,
  );
  writeFileSync(
    fixture,
    `CREATE TABLE orders (id TEXT PRIMARY KEY, total REAL, note TEXT);
     CREATE TABLE refunds (id INTEGER PRIMARY KEY, order_id REFERENCES orders, amount REAL);
     ${inserts.join("\n")}`,
  );
  await timeRun(1);
  const setupMs = await timeRun(1);
  const trialMs = ((await timeRun(trials)) - setupMs) / (trials - 1);
  const peakMb = Math.round(process.resourceUsage().maxRSS / 1024);
  console.log(`${rows} rows: ${setupMs.toFixed(0)} ms once, ${trialMs.toFixed(2)} ms a trial, peak ${peakMb} MB`);
}
rmSync(dir, { recursive: true });
