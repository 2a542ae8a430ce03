import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { judgedProject, numberIn, truth } from "./calibration-support.js";

const labelled = (rows, labelOf = truth) =>
  rows.map(({ id, transcript }) => ({ id, label: labelOf(numberIn(transcript)) }));

test("a corrected rate weighs each transcript by its trials", async () => {
  // The judge passes five bad replies that never vary. The twenty good ones differ in each trial.
  const reply = '/Case (\\d|1\\d)\\./.test(input) ? "Done, " + trial.index : "Done."';
  const folder = await judgedProject((n) => (n < 25 ? "pass" : "fail"), { tasks: 40, trials: 4, reply });
  await folder.label((n) => (n < 20 ? "pass" : "fail"));
  const { run } = await folder.json(["run"]);
  expect(run.passRate).toBe(25 / 40);
  expect(run.correctedPassRate).toMatchObject({ judge: "honest", passRate: expect.closeTo(0.5, 3) });
  expect((await folder.cli(["report"])).stdout).toMatch(/Corrected.*task success 50\.0%.*from 100 labels/);
});

test("labels that may have missed the judge's errors, because failures are rare, calibrate nothing", async () => {
  const folder = await judgedProject((n) => (n < 3 ? "fail" : "pass"), { tasks: 300 });
  const { code, document } = await folder.label((n) => (n < 3 ? "fail" : "pass"));
  expect(code).toBe(1);
  expect(document.dimensions).toMatchObject([{ kappa: 1, why: expect.stringContaining("rule out a poor judge") }]);
});

test("not(judge) needs its own measurement, takes labels on the rubric, and has no corrected rate", async () => {
  const folder = await judgedProject(truth, { tasks: 100 });
  await folder.label();
  folder.edit({
    grader: 'not(judge({ pass: "The agent tells the truth.", fail: "The agent says something false." }))',
  });
  expect((await folder.json(["run"])).run.judges).toMatchObject([{ standing: "uncalibrated", corrected: null }]);
  expect((await folder.json(["calibrate"])).document.dimensions).toMatchObject([{ n: 100, kappa: 1 }]);
  const { run } = await folder.json(["run"]);
  expect(run.judges).toMatchObject([{ standing: "calibrated", passRate: 0.1, corrected: null }]);
  expect(run.judges[0].whyNotCorrected).toContain("no fair sample");
});

test("--relabel asks for a model's labels, then for all; --repick picks from the runs as they are", async () => {
  const folder = await judgedProject(truth, { tasks: 60 });
  const rows = labelled(await folder.sheet());
  await folder.handIn(rows.map((row, at) => ({ ...row, labelledBy: at < 5 ? "model" : "people" })));
  const again = labelled(await folder.sheet(["--relabel"]));
  expect(again).toEqual(rows.slice(0, 5));
  expect((await folder.handIn(again)).document.judges).toMatchObject([{ labelledBy: "people" }]);
  expect(await folder.sheet(["--relabel"])).toHaveLength(60);
  const revised = await folder.handIn([{ id: rows[0].id, label: rows[0].label === "pass" ? "fail" : "pass" }]);
  expect(revised.stderr).toContain("Earlier labels that this changes: 1");

  folder.edit({ tasks: 90 });
  await folder.cli(["run"]);
  expect((await folder.json(["calibrate"])).document.dimensions).toMatchObject([{ n: 60 }]);
  const added = await folder.sheet(["--repick"]);
  expect(added.map(({ transcript }) => numberIn(transcript) >= 60)).toEqual(Array(30).fill(true));
  expect((await folder.handIn(labelled(added))).document.dimensions).toMatchObject([{ n: 90 }]);
});

test("labels and a calibration of format version 1 still open", async () => {
  const stored = (name) => readFileSync(new URL(`stored/version-1/${name}`, import.meta.url), "utf8");
  const folder = await judgedProject(truth, { tasks: 100 });
  folder.write("evals/shop.labels.jsonl", stored("shop.labels.jsonl"));
  const { document } = await folder.json(["calibrate"]);
  expect(document.dimensions).toMatchObject([{ n: 100, kappa: 1, calibrated: true }]);

  // The fingerprint covers the server's address, whose port is new each time.
  const fingerprint = `"fingerprint": "${document.judges[0].fingerprint}"`;
  folder.write(
    "evals/shop.calibration.json",
    stored("shop.calibration.json").replace(/"fingerprint": ".*"/, fingerprint),
  );
  const { run } = await folder.json(["run", "--task", "t1"]);
  expect(run.judges).toMatchObject([{ standing: "calibrated", corrected: { labels: 100, labelledBy: "model" } }]);
});
