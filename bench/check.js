// How long `trialgate check` takes from start to exit, in a JSON and a SQLite world. Build first.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const cli = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const dir = mkdtempSync(join(tmpdir(), "trialgate-bench-"));
const ORDERS = 200;
const orderIds = Array.from({ length: ORDERS }, (_, at) => `A-${at}`);

const WORLDS = {
  JSON: `environment({
    state: { orders: ${JSON.stringify(Object.fromEntries(orderIds.map((id) => [id, { total: 5000 }])))}, refunds: [] },
    tools: tools((id, state) => state.orders[id], (refund, state) => state.refunds.push(refund)),
  })`,
  SQLite: `sqliteEnvironment({
    fixture: "shop.sql",
    tools: tools(
      (id, db) => db.get("SELECT * FROM orders WHERE id = ?", id),
      (refund, db) => db.run("INSERT INTO refunds (order_id, amount) VALUES (:orderId, :amount)", refund),
    ),
  })`,
};

const evalFile = (world) => `import { environment, onlyAfter, sqliteEnvironment, suite, ToolError } from "trialgate";
const tools = (find, pay) => {
  const order = ({ orderId }, world) => {
    const found = find(orderId, world);
    if (!found) throw new ToolError("No such order.");
    return found;
  };
  return { get_order: { run: order }, refund: { run: (args, world) => void (order(args, world), pay(args, world)) } };
};
export default suite("shop", {
  environment: ${world},
  agent: () => "",
  tasks: "tasks.jsonl",
  invariants: { "looks first": onlyAfter({ tool: "refund", needs: "get_order", same: ["orderId"] }) },
});`;

/** Of five tasks, three have one write, one has two, and one is a refusal. */
function taskOf(at) {
  const refund = (nth) => ({ name: "refund", args: { orderId: orderIds[nth % ORDERS], amount: at + 1 } });
  const expect =
    at % 5 === 4
      ? { unchanged: true, says: "too late" }
      : { actions: [refund(at), ...(at % 5 ? [] : [refund(at + 1)])] };
  return JSON.stringify({ id: `task-${at}`, input: `Refund $${at + 1} of order ${orderIds[at % ORDERS]}.`, expect });
}

writeFileSync(
  join(dir, "shop.sql"),
  `CREATE TABLE orders (id TEXT PRIMARY KEY, total REAL);
   CREATE TABLE refunds (id INTEGER PRIMARY KEY, order_id REFERENCES orders, amount REAL);
   INSERT INTO orders VALUES ${orderIds.map((id) => `('${id}', 5000)`).join(", ")};`,
);
for (const [name, world] of Object.entries(WORLDS)) {
  writeFileSync(join(dir, "shop.eval.js"), evalFile(world));
  for (const size of [150, 600, 2400]) {
    writeFileSync(join(dir, "tasks.jsonl"), Array.from({ length: size }, (_, at) => taskOf(at)).join("\n"));
    const startedAt = performance.now();
    const options = { cwd: dir, encoding: "utf8", maxBuffer: 2 ** 28 };
    const { status, stdout } = spawnSync(process.execPath, [cli, "check", "--json"], options);
    const seconds = (performance.now() - startedAt) / 1000;
    if (status !== 0) throw new Error(`The check ended with ${status}: ${stdout.slice(0, 2000)}`);
    const { caught, mutants } = JSON.parse(stdout).runs[0].mutation;
    console.log(`${name}, ${size} tasks: ${seconds.toFixed(2)} s, ${caught} of ${mutants} mutants caught`);
  }
}
rmSync(dir, { recursive: true });
