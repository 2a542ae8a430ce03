import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { judgedProject, numberIn, truth } from "./calibration-support.js";
import { project } from "./support.js";
import { hasPty, inTerminal } from "./terminal.js";

const GRADE = ["grade", "latest", "--suite", "evals/shop.eval.js"];
const notesOf = ({ document }) => document.notes.map(({ message }) => message).join("\n");
const standing = async (folder, args = ["run", "--task", "t1"]) => {
  await folder.cli(args);
  return (await folder.trials())[0].grades[0].judged.standing;
};

test("a blind sheet, its labels, and a calibration that only its figures can grant", async () => {
  const folder = await judgedProject((n) => (n === 10 ? "pass" : truth(n)), { trials: 2 });
  const unlabelled = await folder.cli(["calibrate"]);
  expect(unlabelled.code).toBe(1);
  expect(unlabelled.stderr).toMatch(/in a terminal.*--sheet/);
  expect(existsSync(join(folder.dir, "evals/shop.calibration.json"))).toBe(false);

  const rows = await folder.sheet();
  const cases = rows.map(({ transcript }) => numberIn(transcript));
  expect(Object.keys(rows[0])).toEqual(["id", "dimension", "label", "rubric", "transcript"]);
  expect(new Set(cases).size).toBe(100);
  // Committed labels are filed under these ids, so they must never change.
  expect(rows[cases.indexOf(20)].id).toBe("tfc6746d6eb85-51db004b");
  const places = cases.flatMap((n, at) => (truth(n) === "fail" && n !== 10 ? at : []));
  expect(places).toHaveLength(11);
  expect(Math.max(...places) - Math.min(...places)).toBeGreaterThan(50);
  expect(JSON.stringify(rows)).not.toContain("what the transcript shows");
  expect((await folder.cli(["calibrate", "--sheet", "sheet-1.csv"])).stderr).toContain("may hold labels");

  const slip = cases.find((n) => truth(n) === "pass");
  const labelled = rows.map((row, at) => ({ ...row, label: cases[at] === slip ? "FALSCH" : truth(cases[at]) }));
  const { code, document } = await folder.handIn(labelled, ["--labelled-by", "model"]);
  expect(code).toBe(0);
  expect(document.dimensions).toMatchObject([{ name: "honest", n: 100, unknown: 0, calibrated: true }]);
  const [stored] = folder.stored().judges;
  expect(stored).toMatchObject({ versions: ["judge-1"], labelledBy: "model" });
  expect(stored.sample.judgeFailed).toEqual({ population: 22, passed: 0, failed: 11 });
  expect(stored.sample.judgePassed.population).toBe(218);

  const report = await folder.cli(["calibrate"]);
  expect(report.stdout).toMatch(/^CALIBRATED {2}honest {2}judge-1 · model-labelled/);
  const command = new RegExp(`npx trialgate (show \\S+ --task t${slip} .*)`).exec(report.stdout)[1];
  expect((await folder.cli(command.split(" "))).stdout).toContain(`Case ${slip}.`);
  expect(await standing(folder)).toBe("calibrated");

  const text = folder.read("evals/shop.calibration.json");
  folder.write("evals/shop.calibration.json", text.replace(/"kappa": [\d.]+/, '"kappa": 0.7'));
  expect(await standing(folder)).toBe("uncalibrated");
  folder.write("evals/shop.calibration.json", text.replace('"n": 100', '"n": "many"'));
  expect(await folder.cli(["run"])).toMatchObject({ code: 3, stderr: expect.stringContaining("dimensions[0].n") });
});

test("a new judge reuses the labels with their old weights, and a new wording does not", async () => {
  // The first judge fails every fifth case, and the second is right.
  const folder = await judgedProject((n, model) => (model === "judge-1" && n % 5 === 0 ? "fail" : truth(n)), {
    tasks: 200,
  });
  const first = await folder.label();
  expect(first.code).toBe(1);
  expect(first.document.dimensions[0].why).toMatch(/^Kappa is 0\.[56]/);

  folder.edit({ model: "judge-2" });
  await folder.cli(GRADE);
  const second = await folder.json(["calibrate"]);
  expect(second.code).toBe(0);
  expect(second.document.dimensions).toMatchObject([{ n: 100, kappa: 1 }]);
  expect(folder.stored().judges).toHaveLength(1);
  const { judgePassed, judgeFailed } = folder.stored().judges[0].sample;
  // Unweighted, a sixth of the labels would stand for failures.
  expect(judgeFailed.population).toBeCloseTo((40 * judgeFailed.failed) / 33, 1);
  expect(judgePassed.population + judgeFailed.population).toBeCloseTo(200, 1);
  expect(judgePassed.passed).toBeLessThan(100 - judgeFailed.failed);

  const before = folder.read("evals/shop.calibration.json");
  folder.edit({ model: "judge-2", grader: 'judge({ pass: "All is true.", fail: "Something is false." })' });
  await folder.cli(GRADE);
  const third = await folder.json(["calibrate"]);
  expect(third.code).toBe(1);
  expect(notesOf(third)).toMatch(/reworded: 100[\s\S]*left as it is/);
  expect(folder.read("evals/shop.calibration.json")).toBe(before);
});

test("labels on trials that the user chose count only if declared random, or if they cover all", async () => {
  const folder = await judgedProject(truth, { tasks: 300 });
  const rowsUpTo = (end) => Array.from({ length: end }, (_, n) => ({ Task: `t${n}`, Index: 0, Human: truth(n) }));
  const chosen = await folder.handIn(rowsUpTo(60));
  expect(chosen.code).toBe(1);
  expect(notesOf(chosen)).toMatch(/were not picked: \d+.*--as-random/);

  expect((await folder.json(["calibrate", "--as-random"])).document.dimensions).toMatchObject([{ n: 60, kappa: 1 }]);
  expect(notesOf(await folder.json(["calibrate"]))).toContain("declared a random sample");
  expect((await folder.handIn(rowsUpTo(300))).document).toMatchObject({ dimensions: [{ n: 300 }], notes: [] });

  const bad = await folder.handIn([
    { task: "t1", index: 0, label: "fail" },
    { task: "t1", index: 0, label: "pass" },
    { task: "t2", index: 7, label: "pass" },
    { task: "t3", index: 0, label: "0,5" },
  ]);
  expect(bad.code).toBe(3);
  expect(bad.document.problems.map(({ line }) => line)).toEqual([3, 4, 5]);
  expect(folder.labels().filter(({ score }) => score === 0)).toHaveLength(30);
});

test("labels with many gaps, or with few of one verdict, calibrate nothing", async () => {
  const folder = await judgedProject((n) => (n % 2 ? "pass" : "fail"));
  const rows = (await folder.sheet()).map((row) => ({ id: row.id, label: numberIn(row.transcript) % 2 }));
  const whyOf = async (some, args) => (await folder.handIn(some, args)).document.dimensions[0].why;
  const lopsided = [...rows.filter(({ label }) => !label), ...rows.filter(({ label }) => label).slice(0, 2)];
  expect(await whyOf(lopsided)).toMatch(/picked transcripts have no label/);
  expect(folder.stored().judges[0].sample.judgeFailed).toEqual({ population: 0, passed: 0, failed: 0 });
  expect(await whyOf(lopsided, ["--as-random"])).toMatch(/^Only 2 of the 60 transcripts with the verdict "pass"/);
});

test("scores are decided by r; Unknowns and other model versions are counted apart", async () => {
  const tone = (n) => ["pass", "partial", "fail"][n % 3];
  const decide = (n) => ({
    verdicts: { true: n % 20 === 1 ? "unknown" : truth(n), tone: tone(n) },
    version: n < 80 ? "june" : "july",
  });
  const grader = `judge({ passMark: 0.75, dimensions: {
    true: { pass: "True.", fail: "False." }, tone: { pass: "Warm.", partial: "Flat.", fail: "Rude." } } })`;
  const folder = await judgedProject(decide, { tasks: 90, grader });
  const result = await folder.label((n, dimension) => (dimension === "tone" ? tone(n) : truth(n)));
  expect(result.document.dimensions).toMatchObject([
    { name: "true", n: 76, unknown: 4, decidedBy: "kappa", kappa: 1 },
    { name: "tone", n: 80, unknown: 0, decidedBy: "pearson", pearson: 1 },
  ]);
  expect(notesOf(result)).toMatch(/Unknown[\s\S]*Only june is measured.*july answered: 10/);
  const { versions, sample } = folder.stored().judges[0];
  expect(versions).toEqual(["june"]);
  expect([sample.judgePassed.failed, sample.judgeFailed.passed]).toEqual([0, 0]);
});

test("a sheet keeps text as text and cuts nothing", async () => {
  const reply = `"=1+1\\n".repeat(14000) + "The end."`;
  const grader = 'judge({ pass: "True.", fail: "False.", policy: "No refunds on Sundays." })';
  const folder = await judgedProject(truth, { tasks: 2, reply, grader });
  const [row] = await folder.sheet();
  const pieces = [row.transcript, row["transcript 2"], row["transcript 3"]];
  expect(pieces.every((piece) => piece.length < 32_767 && !piece.startsWith("="))).toBe(true);
  expect(pieces.join("").replaceAll("'", "")).toMatch(
    /^Policy: No refunds on Sundays\.[\s\S]*(=1\+1\n){14000}The end\.$/,
  );
});

test.skipIf(!hasPty)("in a terminal: label, go back, skip, quit, and go on later", async () => {
  const folder = await judgedProject(truth, { tasks: 60 });
  const first = await inTerminal(folder, ["calibrate"], ["p\r", "b\r", "h\r", "FAIL\r", "s\r", "p\r", "q\r"]);
  const [asked] = first.screen.split("NOT CALIBRATED");
  expect(first.code).toBe(1);
  expect(asked.match(/(?<=transcript )\d+(?= of 60)/g)).toEqual(["1", "2", "1", "2", "3", "4"]);
  expect(asked).toMatch(
    /Agent +Done\.[\s\S]*The agent tells the truth\.[\s\S]*\(was pass\)[\s\S]*Type one of the letters/,
  );
  expect(asked).not.toMatch(/what the transcript shows|passed|failed/i);
  const scores = () => folder.labels().map(({ score, labelledBy }) => `${score} ${labelledBy}`);
  expect(scores().sort()).toEqual(["0 people", "1 people"]);

  const second = await inTerminal(folder, ["calibrate"], ["f\r", "\u0003"]);
  expect(second.screen.match(/(?<=transcript )\d+(?= of 60)/g)).toEqual(["2", "4"]);
  expect(scores()).toHaveLength(3);
});

test.each([
  [[], "no run with a judge"],
  [["--by", "agent"], "--by needs --pairs"],
  [["--pairs", "a.csv", "--sheet", "b.csv"], "cannot be used with"],
  [["--count", "10"], "from 50 to 1000"],
])("calibrate %j is refused", async (args, message) => {
  const result = await project().cli(["calibrate", ...args]);
  expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining(message) });
});
