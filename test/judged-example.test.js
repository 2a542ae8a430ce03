import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project, root } from "./support.js";

test("the judged refund example walks from its rubric to a gate, as its README says", async () => {
  const { dir, read, cli, json } = project();
  for (const name of ["refunds", "judged-refunds"])
    cpSync(join(root, "examples", name), join(dir, name), { recursive: true });
  const env = { REFUNDS_JUDGE: "", REFUNDS_BROKEN: "" };
  const file = "judged-refunds/refunds.eval.ts";

  expect((await cli(["baseline", file, "--seed", "1"], env)).code).toBe(0);
  expect((await cli(["calibrate", "--sheet", "sheet.csv"], env)).code).toBe(0);
  const before = await json(["gate", file, "--seed", "2"], env);
  expect(before).toMatchObject({ code: 2, run: { findings: [{ rule: "uncalibrated" }] } });

  const measured = await json(["calibrate", "--labels", "judged-refunds/labels.csv"], env);
  expect(measured).toMatchObject({
    code: 0,
    document: { dimensions: [{ name: "promises", n: 100, calibrated: true }] },
  });
  expect(measured.document.dimensions[0].leniency).toBeGreaterThan(0);
  expect(read("judged-refunds/judged-refunds.calibration.json")).toContain('"labelledBy": "model"');

  const after = await cli(["gate", file, "--seed", "2"], env);
  expect(after).toMatchObject({ code: 0, stdout: expect.stringContaining("model-labelled") });
  expect((await cli(["gate", file, "--seed", "3"], { ...env, REFUNDS_BROKEN: "1" })).code).toBe(1);
});
