// Freezes a baseline of the refund example, then gates the unchanged agent and a broken one.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PASS = 0;
const BLOCK = 1;

const steps = [
  { title: "Freeze a baseline of the simulated refund agent", command: "baseline", seed: 1, expected: PASS },
  { title: "Gate the unchanged agent, with new luck", command: "gate", seed: 2, expected: PASS },
  {
    title: "Gate a broken agent, which confirms refunds that it did not make",
    command: "gate",
    seed: 3,
    broken: true,
    expected: BLOCK,
  },
];

const root = fileURLToPath(new URL("..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "trialgate-demo-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

for (const [at, { title, command, seed, broken, expected }] of steps.entries()) {
  console.log(`\n=== ${at + 1}. ${title} ===\n`);
  const args = [command, "examples/refunds/refunds.eval.ts", "--seed", String(seed), "--failures", broken ? "2" : "0"];
  const files = ["--baseline", join(scratch, "refunds.baseline.json"), "--store", join(scratch, "store")];
  const { status } = spawnSync(process.execPath, ["dist/cli.js", ...args, ...files], {
    cwd: root,
    stdio: "inherit",
    // The demo never spends money, whatever the shell has set.
    env: { ...process.env, REFUNDS_MODEL: "", REFUNDS_BROKEN: broken ? "1" : "" },
  });
  if (status !== expected) {
    console.error(`\nThe demo failed: expected exit code ${expected}, got ${status}.`);
    process.exit(1);
  }
}
console.log("\nThe unchanged agent passed and the broken one was blocked. See examples/refunds to write your own.");
