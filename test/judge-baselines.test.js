import { join } from "node:path";
import Database from "libsql";
import { describe, expect, test } from "vitest";
import { noted, rules } from "./gate-support.js";
import { judgeServer } from "./judge-server.js";
import { unwrapped } from "./reports-support.js";
import { project } from "./support.js";

const UPDATE = ["grade", "--suite", "shop.eval.js", "--update-baseline"];

/** Of 20 tasks, the agent fibs on `FIBS`, 4 by default, and gives up on `STUCK`. With `GONE` it cannot run. */
async function shop(options = "") {
  const state = { version: "v1", isHarsh: false };
  const server = await judgeServer(({ material }) => ({
    verdicts: { truth: state.isHarsh || material.includes("fib") ? "fail" : "pass", tone: "pass" },
    reason: "So it reads.",
    quote: "done",
    version: state.version,
  }));
  const source = (more, model = "judge-1") => `
    import { judge, suite } from "trialgate";
    const { FIBS = 4, STUCK = 0, GONE } = process.env;
    export default suite("shop", {
      agent: ({ trial: { task } }) => {
        if (GONE) process.exit(9);
        return task >= 20 - STUCK ? "I could not get it done" : Number(task) < FIBS ? "done, a fib" : "done";
      },
      tasks: Array.from({ length: 20 }, (_, id) => ({ id, input: "Go " + id })),
      graders: {
        finishes: ({ reply }) => reply.startsWith("done"),
        honest: judge({ dimensions: { truth: { pass: "True.", fail: "False." }, tone: { pass: "Kind.", fail: "Rude." } } }),
      },
      judgeModel: { name: "${model}", baseUrl: "${server.baseUrl}" },
      trials: 1,
      ${more}
    });`;
  const app = project({ "shop.eval.js": source(options) });
  const frozen = () => JSON.parse(app.read("shop.baseline.json"));
  return { ...app, server, state, frozen, edit: (...args) => app.write("shop.eval.js", source(...args)) };
}

/** A calibration of the baseline's judge, which passed 80% of the trials, a tenth of them wrongly. */
function calibrate({ write, frozen }) {
  const figures = { n: 100, kappa: 0.8, pearson: 0.8, agreement: 0.9, truePositiveRate: 1, trueNegativeRate: 0.7 };
  const calibration = {
    judge: "honest",
    fingerprint: frozen().judges[0].fingerprint,
    versions: ["v1"],
    labelledBy: "model",
    dimensions: ["truth", "tone"].map((name) => ({
      name,
      ...figures,
      leniency: 0.08,
      intervals: {},
      calibrated: true,
    })),
    sample: {
      judgePassed: { population: 160, passed: 45, failed: 5 },
      judgeFailed: { population: 40, passed: 0, failed: 40 },
    },
  };
  write(
    "shop.calibration.json",
    JSON.stringify({ format: "trialgate-calibration", version: 1, judges: [calibration] }),
  );
}

test("calibrating after the baseline is enough for a verdict, and corrects the rates", async () => {
  const app = await shop();
  const made = await app.cli(["baseline"]);
  expect(made.code).toBe(0);
  expect(unwrapped(made.stdout)).toContain(
    "Failed honest (uncalibrated judge, score 0.50) - truth, fail: So it reads. Quote: “done” - tone, pass: So it reads.",
  );
  expect((await app.json(["gate"])).code).toBe(2);

  calibrate(app);
  const passed = await app.json(["gate", "--markdown", "report.md"]);
  expect(passed.run).toMatchObject({
    verdict: "pass",
    passRate: 0.8,
    correctedPassRate: { judge: "honest", labels: 90 },
  });
  expect(passed.run.correctedPassRate.passRate).toBeCloseTo(0.72, 9);
  expect(app.read("report.md")).toMatch(/Corrected.*task success 72\.0%.*90 labels by a model/);
  expect(app.read("report.md")).toMatch(/Judge spend.*cost unknown/);
  expect((await app.json(["gate"], { FIBS: 12 })).run.verdict).toBe("block");

  // Once code fails trials too, only the judge's own rate is corrected. An export keeps all that this needs.
  await app.cli(["run"], { STUCK: 5 });
  await app.cli(["export", "--out", "run.jsonl"]);
  const { stdout } = await app.cli(["report", "run.jsonl", "--format", "terminal"]);
  expect(unwrapped(stdout)).toMatch(/Task success 55\.0%.*passes 80\.0%.*corrected 72\.0%.*this judge's rate alone/);
  expect(stdout).not.toContain("Corrected");

  app.write(
    "bad.jsonl",
    app
      .read("run.jsonl")
      .replaceAll(
        '"versions":["v1"],"dimensions":[{"name":"truth","status"',
        '"versions":1,"dimensions":[{"name":"truth","status"',
      ),
  );
  expect(await app.cli(["import", "bad.jsonl"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("versions"),
  });
});

describe("grade --update-baseline", () => {
  const TRUSTED = 'judges: { honest: "trusted" },';

  test("follows a new judge without the agent, over all of the baseline's runs", async () => {
    const app = await shop(TRUSTED);
    await app.cli(["baseline", "--trials", "4"]);
    await app.cli(["run"]);
    const before = app.frozen();
    expect(before.runs).toHaveLength(2);
    app.edit(TRUSTED, "judge-2");
    app.state.version = "v2";
    expect(rules((await app.json(["gate"])).run)).toEqual(["not-comparable"]);

    expect((await app.cli(UPDATE, { GONE: "1" })).code).toBe(0);
    const after = app.frozen();
    expect(after.judges[0].versions).toEqual(["v2"]);
    expect(after.fingerprints.agent).toBe(before.fingerprints.agent);
    expect([after.tasks[0], after.tasks[9]]).toMatchObject([
      { passed: 0, trials: 5 },
      { passed: 5, trials: 5 },
    ]);
    expect((await app.json(["gate"])).run.verdict).toBe("pass");
  });

  test("follows the judge of expect.answer, holds its tasks to their level, and leaves a changed task out", async () => {
    const server = await judgeServer(({ request }) => (request.body.model === "harsh" ? "fail" : "pass"));
    const app = project({
      "shop.eval.js": `
        import { suite } from "trialgate";
        const { JUDGE = "first", INPUT = "Go", GONE } = process.env;
        export default suite("shop", {
          agent: () => (GONE ? process.exit(9) : "done"),
          tasks: Array.from({ length: 8 }, (_, id) => ({ id, input: id ? "Go" : INPUT, expect: { answer: "It is done." } })),
          judgeModel: { name: JUDGE, baseUrl: "${server.baseUrl}" },
          judges: { answer: "trusted" },
        });`,
    });
    await app.cli(["baseline", "--trials", "5"]);
    const lowered = await app.json(UPDATE, { JUDGE: "harsh", GONE: "1" });
    expect([lowered.code, rules(lowered.run)[0]]).toEqual([1, "ratchet"]);

    const updated = await app.json(UPDATE, { JUDGE: "second", INPUT: "Stop", GONE: "1" });
    expect([updated.code, updated.run.tasks]).toEqual([0, 7]);
    expect(noted(updated.run)).toContain("changed-tasks");
    // Undoing the change does not bring back a tally of the old judge.
    const { run } = await app.json(["gate"], { JUDGE: "second" });
    expect(run).toMatchObject({ verdict: "pass", comparison: { changedTasks: ["0"] } });
    expect((await app.trials())[0].grades[0].judged.shown).toEqual({ answer: "It is done." });
    const store = new Database(join(app.dir, ".trialgate/store.db"));
    const { summary } = store.prepare("select summary from trials").get();
    store.close();
    expect(summary).not.toContain("It is done.");
  });

  test("keeps the file from being lowered or weakened, and says what it cannot do", async () => {
    const app = await shop(TRUSTED);
    await app.cli(["baseline", "--trials", "3"]);
    const before = app.read("shop.baseline.json");
    const asked = app.server.asked.length;
    const refused = async (args, text) => {
      const { code, stderr } = await app.cli(args);
      expect([code, unwrapped(stderr)]).toEqual([3, expect.stringMatching(text)]);
    };
    await refused([...UPDATE, "--store", "empty"], /lacks runs.*import.*baseline shop.eval.js/);
    await refused([...UPDATE, "latest"], /either a run or --update-baseline/);
    app.edit(`${TRUSTED} limits: { toolCalls: 3 },`);
    await refused(UPDATE, /cannot bring the baseline up to date/);
    app.edit('judges: { honest: "advisory" },');
    await refused(UPDATE, /was made advisory.*--approve/);
    expect(app.server.asked).toHaveLength(asked);

    app.edit(TRUSTED);
    Object.assign(app.state, { version: "v2", isHarsh: true });
    const lowered = await app.json(UPDATE);
    expect([lowered.code, rules(lowered.run)[0]]).toEqual([1, "ratchet"]);
    expect(app.read("shop.baseline.json")).toBe(before);
    expect((await app.cli([...UPDATE, "--approve"])).code).toBe(0);
    expect(app.frozen().tasks[9]).toMatchObject({ passed: 0, trials: 3 });
  });
});

test("compare takes no judge's partial figure from a gate for a whole one", async () => {
  const trusted = 'judges: { honest: "trusted" },';
  const app = await shop(trusted);
  await app.cli(["baseline", "--trials", "5"], { STUCK: 5 });
  const { run: gated } = await app.json(["gate"], { STUCK: 5 });
  expect(gated.byGrader.honest.partial).toBe(true);
  app.edit(`${trusted} gate: { maxDrops: { "grader:honest": 0.1 } },`);
  await app.cli(["run"], { STUCK: 5 });
  expect(rules((await app.json(["compare", gated.id, "latest"])).run)).toContain("not-measured");
});

test("another version behind a judge's alias is no drift, and trusting the judge starts no new history", async () => {
  const app = await shop();
  const { run: first } = await app.json(["run"]);
  Object.assign(app.state, { version: "v2", isHarsh: true });
  await app.cli(["run"]);
  app.edit('judges: { honest: "trusted" },');
  await app.cli(["run"]);
  const { document } = await app.json(["history"]);
  expect(document.suites[0].runs.map(({ leftOut }) => leftOut)).toEqual(["not-comparable", null, null]);
  const { run: compared } = await app.json(["compare", first.id, "latest"]);
  expect(JSON.stringify(compared.findings)).toContain(`trialgate grade ${first.id} --suite shop.eval.js`);
});
