import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { agentFile, githubRunner, repository } from "./ci-support.js";

const WORSE = { "src/agent.js": agentFile('return ["t0", "t1"].includes(input) ? "no" : "done";') };
const BASELINE = "main:evals/shop.baseline.json";

async function setUp() {
  const repo = await repository();
  return { repo, ...(await githubRunner(repo)) };
}

describe.skipIf(process.platform === "win32")("the action on the main branch", () => {
  test("pushes the refreshed baseline, and nothing else, on top of what was merged during the run", async () => {
    const { repo, onMain } = await setUp();
    const workspace = repo.checkout("main", 1);
    writeFileSync(join(workspace, "stray.txt"), "");
    const later = repo.merge({ "README.md": "Hello" });
    const job = await onMain("baseline", { workspace });
    expect(job).toMatchObject({ code: 0, summary: expect.stringContaining("Pushed") });
    expect(repo.onOrigin("rev-parse", "main~")).toBe(later);
    expect(repo.onOrigin("diff", "--name-only", "main~", "main")).toBe("evals/shop.baseline.json");
  });

  test("does not overwrite a baseline that was pushed during the run", async () => {
    const { repo, onMain } = await setUp();
    const workspace = repo.checkout("main", 1);
    const later = repo.merge({ "evals/shop.baseline.json": `${repo.onOrigin("show", BASELINE)}\n\n` });
    expect((await onMain("baseline", { workspace })).summary).toContain("left alone");
    expect(repo.onOrigin("rev-parse", "main")).toBe(later);
  });

  test("fails and keeps the baseline when the agent is worse, until a run by hand approves it", async () => {
    const { repo, onMain } = await setUp();
    const worse = repo.merge(WORSE);
    const event = { inputs: { approve: "true" } };
    const refused = await onMain("baseline", { event });
    expect(refused).toMatchObject({ code: 1, summary: expect.stringContaining("To approve") });
    expect(repo.onOrigin("rev-parse", "main")).toBe(worse);

    const approved = await onMain("baseline", { event, env: { GITHUB_EVENT_NAME: "workflow_dispatch" } });
    expect(approved).toMatchObject({ code: 0, summary: expect.stringContaining("Approved by ada") });
    expect(JSON.parse(repo.onOrigin("show", BASELINE)).tasks.t0.passed).toBe(0);
  });

  test("offers the baseline on a branch of its own when main is protected", async () => {
    const { repo, onMain } = await setUp();
    writeFileSync(join(repo.origin, "hooks/update"), '#!/bin/sh\ntest "$1" != refs/heads/main\n', { mode: 0o755 });
    const job = await onMain("baseline");
    expect(job).toMatchObject({ code: 3, summary: expect.stringContaining("open a pull request") });
    expect(repo.onOrigin("diff", "--name-only", "main", "trialgate/baseline-main")).toBe("evals/shop.baseline.json");
  });

  test("sets a failing trial beside a passing one from the kept runs, however many refreshes were refused", async () => {
    const { repo, caches, onMain, onPullRequest } = await setUp();
    const agent = agentFile('await tools.stow({ at: "floor" }); return "no";');
    const forgetful = await onPullRequest(repo.propose({ "src/agent.js": agent }));
    expect(forgetful.summary).not.toContain("shelf");

    await onMain("baseline", { inputs: { keep: "1" } });
    repo.merge(WORSE);
    await onMain("baseline", { inputs: { keep: "1" } });
    expect(readdirSync(caches.at(-1).folder)).toHaveLength(1);
    writeFileSync(join(caches.at(-1).folder, "damaged.jsonl"), "{");
    const job = await onPullRequest(repo.propose({ "src/agent.js": agent }));
    expect(job).toMatchObject({ code: 1, summary: expect.stringContaining("shelf") });
    expect(job.log).toContain("A kept run is dropped");
  });

  test("adds the kept nightly runs of the same agent to the refreshed baseline", async () => {
    const { repo, caches, onMain } = await setUp();
    await onMain("nightly");
    const [night] = readdirSync(caches.at(-1).folder);
    await onMain("baseline");
    expect(JSON.parse(repo.onOrigin("show", BASELINE)).runs).toContain(night.replace(".jsonl", ""));
  });

  test("keeps a bounded history of nightly runs, and alerts without blocking", async () => {
    const { repo, caches, onMain } = await setUp();
    const night = () => onMain("nightly", { inputs: { keep: "2" }, env: { GITHUB_EVENT_NAME: "schedule" } });
    for (let nights = 0; nights < 2; nights++)
      expect((await night()).outputs).toMatchObject({ verdict: "pass", alerts: "0" });
    const before = readdirSync(caches.at(-1).folder);

    repo.merge({ "src/agent.js": agentFile('return "no";') });
    const job = await night();
    expect(job.code).toBe(0);
    expect(Number(job.outputs.alerts)).toBeGreaterThan(0);
    expect(job.commands[0]).toMatch(/^::warning file=evals\/shop\.eval\.js/);
    for (const name of before) expect(job.summary).toContain(name.replace(".jsonl", ""));
    expect(readdirSync(caches.at(-1).folder)).toHaveLength(2);
  });
});
