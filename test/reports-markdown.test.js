import { Marked } from "marked";
import { expect, test } from "vitest";
import { resultOf } from "../src/gate/result.ts";
import { markdownReport } from "../src/reports/markdown.ts";
import { buildReport } from "../src/reports/report.ts";
import { refundTask, shop } from "./reports-support.js";

/** The report of twelve failed must-pass tasks, with `header` added to the run. */
async function failedReport(header = {}) {
  const tasks = Array.from({ length: 12 }, (_, at) => refundTask(`Rückerstattung-${at}`, { mustPass: true }));
  const { cli, trials: exported } = shop({ tasks, agent: `return "返金しました 🎉".repeat(40);` });
  await cli(["run", "--trials", "1"]);
  const trials = await exported();
  const run = { ...JSON.parse((await cli(["export"])).stdout.split("\n")[0]).run, ...header };
  return buildReport(
    run,
    resultOf(run, trials),
    trials,
    async (key) => trials.find(({ task }) => task === key.task),
    12,
  );
}

test("a nightly run passes, and shows what would have blocked as alerts with their evidence", async () => {
  const text = markdownReport([await failedReport({ tier: "nightly" })]);
  expect(text).toMatch(/^## ✅ Pass.*- Alert: The must-pass task "Rückerstattung-0".*<code>Rückerstattung-0/s);
});

test("a variant is named beside its suite and in the rerun command", async () => {
  const text = markdownReport([await failedReport({ variant: "short prompt" })]);
  expect(text).toContain("Block: shop (short prompt)");
  expect(text).toContain("--variant 'short prompt'");
});

test("Markdown stays within any size in bytes by dropping whole parts, and keeps the verdict longest", async () => {
  const report = await failedReport();
  const failuresShown = new Set();
  for (let size = 20; size < 50_000; size = Math.ceil(size * 1.1)) {
    const text = markdownReport([report, report], size);
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(size);
    expect(text).toMatch(/^(# )?❌ Block/);
    const html = new Marked().parse(text);
    const shown = html.split("<details").length - 1;
    expect(html.split("</details>").length - 1).toBe(shown);
    if (shown > 0 && shown < 24) expect(text).toContain(`Not shown: ${12 - shown / 2} task`);
    failuresShown.add(shown);
  }
  expect([...failuresShown]).toEqual(expect.arrayContaining([0, 2, 24]));
});
