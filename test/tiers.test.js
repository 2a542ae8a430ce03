import { once } from "node:events";
import { createServer } from "node:http";
import { json as readJson } from "node:stream/consumers";
import { runVariants, suite } from "trialgate";
import { describe, expect, onTestFinished, test } from "vitest";
import { ratedEval, takeCalls } from "./rated.js";
import { project } from "./support.js";

const VARIANTS = 'variants: { cheap: agentWith("cheap", 0.5, 0.001), twin: agentWith("twin", 1) }';
const rated = (parts) => project({ "rated.eval.js": ratedEval(parts), "calls.log": "" });

describe("variants", () => {
  test("run interleaved, and are compared in one table", async () => {
    const shop = rated({ options: VARIANTS });
    const { document } = await shop.json(["run", "--seed", "1", "--concurrency", "1", "--markdown", "report.md"]);

    expect(takeCalls(shop).slice(0, 4)).toEqual(["own t0", "cheap t0", "twin t0", "own t1"]);
    expect(document.runs.map(({ variant, trials }) => [variant, trials])).toEqual([
      ["agent", 60],
      ["cheap", 60],
      ["twin", 60],
    ]);
    expect(document.variants).toHaveLength(1);
    expect(shop.read("report.md")).toMatch(/\|.*cheap.*\|/);
    expect((await shop.json(["report", "latest"])).run.variant).toBe("agent");
  });

  test("are left out of baselines and gates, unless one is asked for", async () => {
    const shop = rated({ options: VARIANTS });
    await shop.cli(["baseline"]);
    expect((await shop.cli(["gate"])).code).toBe(0);
    expect(takeCalls(shop).filter((call) => !call.startsWith("own"))).toEqual([]);

    const { code, stdout } = await shop.cli(["gate", "--variant", "cheap", "--seed", "1"]);
    expect(code).toBe(1);
    expect(stdout).toMatch(/npx trialgate run .* --variant cheap/);
    expect((await shop.cli(["run", "--variant", "chaep"])).stderr).toContain('Did you mean "cheap"?');
  });

  test("never top up the baseline, and share the spending cap", async () => {
    const shop = rated({ options: VARIANTS });
    await shop.cli(["baseline"]);
    const before = shop.read("rated.baseline.json");
    await shop.cli(["run", "--variant", "twin"]);
    expect(shop.read("rated.baseline.json")).toBe(before);

    const { document } = await shop.json(["run", "--max-spend", "0.6"]);
    expect(document.runs.reduce((sum, { costUsd }) => sum + costUsd, 0)).toBeLessThanOrEqual(0.6);
  });

  test("run in the library too, where the first stands in for a missing agent", async () => {
    const tasks = [{ id: "a", input: "", expect: { says: "yes" } }];
    const { runs } = await runVariants(suite("s", { variants: { b: () => "yes", a: () => "no" }, tasks }), {
      store: ":memory:",
    });
    expect(runs.map(({ variant, passed }) => [variant, passed])).toEqual([
      ["b", 3],
      ["a", 0],
    ]);
  });
});

describe("tiers", () => {
  test("commit runs its tasks once, needs no baseline, and blocks on any failure", async () => {
    const shop = rated({
      tasks: 'tasksUpTo(20).map((task, at) => ({ ...task, tags: at < 8 ? ["smoke"] : [] }))',
      options: `tiers: { commit: { tags: ["smoke"] } }, ${VARIANTS}`,
    });
    expect((await shop.cli(["gate", "--tier", "commit"])).code).toBe(0);
    expect(takeCalls(shop)).toHaveLength(8);
    expect((await shop.cli(["run", "--tier", "commit", "--seed", "1"], { RATE: "0.6" })).code).toBe(1);
  });

  test("commit holds a trial to its cost ceiling", async () => {
    const shop = rated({ options: "limits: { costUsd: 0.05 }" });
    expect((await shop.cli(["gate", "--tier", "commit"], { COST: "0.06" })).code).toBe(1);
  });

  test("merge is the gate, whichever command asks for it", async () => {
    const shop = rated();
    expect((await shop.cli(["run", "--tier", "merge"])).code).toBe(3);
    await shop.cli(["baseline"]);
    expect((await shop.json(["run", "--tier", "merge", "--seed", "1"], { RATE: "0.5" })).run).toMatchObject({
      kind: "gate",
      verdict: "block",
    });
  });

  test("nightly runs all variants, audits cost, sends what would have blocked, and exits 0", async () => {
    const posts = [];
    const server = createServer(async (request, response) => response.end(String(posts.push(await readJson(request)))));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close());
    const env = { TRIALGATE_WEBHOOK: `http://127.0.0.1:${server.address().port}/hook` };

    const shop = rated({ options: `variants: { twin: agentWith("twin", 1) }` });
    await shop.cli(["baseline"]);
    expect((await shop.cli(["run", "--tier", "nightly"], env)).code).toBe(0);
    expect(posts).toEqual([]);

    const { code, document } = await shop.json(["run", "--tier", "nightly", "--seed", "1"], { ...env, RATE: "0.4" });
    expect([code, document.runs.length, document.costAudits.length]).toEqual([0, 2, 1]);
    expect(document.runs[0].alerts).not.toEqual([]);
    expect(posts).toEqual([expect.objectContaining({ text: expect.stringContaining("rated") })]);
  });

  test("a tag that no task has is a bad setup", async () => {
    const { code, stderr } = await rated({ options: 'tiers: { commit: { tags: ["smoke"] } }' }).cli(["run"]);
    expect(code).toBe(3);
    expect(stderr).toContain("tiers.commit.tags");
  });
});

describe("spending", () => {
  test("a cap ends the run as inconclusive, and a resume with a higher one finishes it", async () => {
    const shop = rated();
    const capped = await shop.json(["run", "--max-spend", "0.20", "--concurrency", "32"]);
    expect([capped.code, capped.run.findings[0].rule]).toEqual([2, "spend-cap"]);
    expect(capped.run.costUsd).toBeLessThanOrEqual(0.2 + 1e-9);

    const resumed = await shop.json(["run", "--resume", "--max-spend", "5"]);
    expect([resumed.code, resumed.run.id, takeCalls(shop).length]).toEqual([0, capped.run.id, 60]);
  });

  test("plan gives trials and money without running the agent, and the gate keeps to it", async () => {
    const shop = rated({ tasks: "tasksUpTo(60)" });
    await shop.cli(["baseline", "--seed", "1"], { RATE: "0.9" });
    takeCalls(shop);
    const [plan] = (await shop.json(["plan"])).document.plans;
    expect(takeCalls(shop)).toEqual([]);
    expect(plan.unchanged.costUsd).toBeCloseTo(plan.unchanged.trials * 0.01, 1);

    const { run } = await shop.json(["gate", "--seed", "2"], { RATE: "0.9" });
    expect(run.verdict).toBe("pass");
    expect(run.trials).toBeLessThanOrEqual(plan.budget.trials);
  });

  test("a drop that cannot be resolved is said before any spending", async () => {
    const shop = rated({ options: "gate: { drop: 0.01 }" });
    await shop.cli(["baseline", "--seed", "1"], { RATE: "0.5" });
    takeCalls(shop);
    expect((await shop.cli(["plan"])).code).toBe(2);
    const { code, run } = await shop.json(["gate"], { RATE: "0.5" });
    expect([code, run.findings[0].rule, takeCalls(shop)]).toEqual([2, "unresolvable", []]);
  });
});
