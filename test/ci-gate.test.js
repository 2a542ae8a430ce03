import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import { describe, expect, test, vi } from "vitest";
import { agentFile, evalFile, githubRunner, repository, TOKEN } from "./ci-support.js";

const BROKEN = { "src/agent.js": agentFile('return input === "t3" ? "no" : "done";') };
const WEAKENED = { "evals/shop.eval.js": evalFile().replace("mustPass: true", "mustPass: false") };

async function setUp(...args) {
  const repo = await repository(...args);
  return { repo, ...(await githubRunner(repo)) };
}

describe.skipIf(process.platform === "win32")("the action on a pull request", () => {
  test("blocks at the task's line, then passes the fix and updates its one comment", async () => {
    const { repo, api, caches, onPullRequest } = await setUp();
    const imitation = { body: "<!-- trialgate:trialgate -->\nMine", user: { login: "eve", type: "User" } };
    api.comments.push(...Array.from({ length: 120 }, (_, at) => ({ id: at + 1, ...imitation })));

    const blocked = await onPullRequest(repo.propose(BROKEN));
    expect(blocked).toMatchObject({ code: 1, outputs: { verdict: "block" } });
    expect(blocked.summary).toContain("❌ Block: shop");
    expect(blocked.commands[0]).toMatch(/^::error file=evals\/shop\.eval\.js,line=10,title=shop › t3 \(must-pass\)::/);
    expect(api.comments.slice(120)).toMatchObject([{ body: expect.stringContaining("❌ Block") }]);

    const fix = repo.propose();
    const passed = await onPullRequest(fix);
    expect(passed).toMatchObject({ code: 0, outputs: { verdict: "pass", alerts: "0", "cost-usd": "" }, commands: [] });
    expect(api.comments.slice(120)).toMatchObject([{ body: expect.stringMatching(`✅ Pass[^]*${fix.head}`) }]);
    expect(api.comments[0].body).toBe(imitation.body);
    const reported = (name) => readFileSync(join(passed.outputs.reports, name), "utf8");
    expect(JSON.parse(reported("result.json"))).toMatchObject({ verdict: "pass", runs: [{ suite: "shop" }] });
    expect(reported("junit.xml")).toContain("<testsuites");
    expect(caches).toEqual([]);
  });

  test("leaves the comment alone when the pull request has moved on, or comments are off", async () => {
    const { repo, api, onPullRequest } = await setUp();
    const old = repo.propose(BROKEN);
    repo.onOrigin("branch", "old", old.merged);
    const latest = repo.propose();
    expect((await onPullRequest(old, { branch: "old" })).code).toBe(1);
    expect((await onPullRequest(latest, { inputs: { comment: "false" } })).code).toBe(0);
    expect(api.comments).toEqual([]);
  });

  test("annotates a task file's row, by its path from the repository's root", async () => {
    const rows = [0, 1, 2, 3, 4].map((at) => ({
      id: `t${at}`,
      text: `t${at}`,
      tags: ["t3"],
      mustPass: at === 3,
      expect: { says: "done" },
    }));
    const files = {
      "evals/shop.eval.js": evalFile('...{ tasks: { file: "a, b.jsonl", columns: { text: "input" } } }'),
      "evals/a, b.jsonl": rows.map((row) => JSON.stringify(row)).join("\n"),
    };
    const { repo, onPullRequest } = await setUp(files, { folder: "apps/bot" });
    const inputs = { "working-directory": "apps/bot", files: "\nevals/shop.eval.js\n" };
    const { commands } = await onPullRequest(repo.propose(BROKEN), { inputs });
    expect(commands[0]).toMatch(/^::error file=apps\/bot\/evals\/a%2C b\.jsonl,line=4,/);
  });

  test("fails as inconclusive when the model is down", async () => {
    const { repo, onPullRequest } = await setUp();
    const agent = `import { InfraError } from "trialgate";\n${agentFile('throw new InfraError("down", { retryAfterMs: 1 });')}`;
    const job = await onPullRequest(repo.propose({ "src/agent.js": agent }));
    expect(job).toMatchObject({ code: 2, outputs: { verdict: "inconclusive" } });
    expect(job.summary).toContain("Inconclusive");
  });

  test("reports a bad setup at its line, in the summary and in the comment", async () => {
    const { repo, api, onPullRequest } = await setUp();
    const job = await onPullRequest(repo.propose({ "evals/shop.eval.js": evalFile("trails: 3") }));
    expect(job).toMatchObject({ code: 3, outputs: { verdict: "bad-setup" } });
    expect(job.commands).toEqual([expect.stringMatching(/^::error file=evals\/shop\.eval\.js,line=14,.*trials/)]);
    for (const text of [job.summary, api.comments[0].body]) expect(text).toContain("Bad setup: nothing was tested");
  });

  test("fails, and says why, when a fork has no key and cannot comment", async () => {
    const { repo, api, onPullRequest } = await setUp();
    api.isReadOnly = true;
    const agent = 'import { toolLoop } from "trialgate";\nexport default toolLoop({ model: "openai/gpt-4.1-mini" });';
    const fork = { from: "eve/shop", env: { OPENAI_API_KEY: "", OPENAI_BASE_URL: api.url } };
    const job = await onPullRequest(repo.propose({ "src/agent.js": agent }), fork);
    expect(job).toMatchObject({ code: 3, outputs: { verdict: "bad-setup" } });
    expect(job.summary).toMatch(/nothing was tested[\s\S]*OPENAI_API_KEY[\s\S]*none of the repository's secrets/);

    const keyless = await onPullRequest(repo.propose(), fork);
    expect(keyless).toMatchObject({ code: 0, commands: [expect.stringMatching(/^::warning .*403.*read-only/)] });
  });

  test.each([
    ["pull_request_target", { env: { GITHUB_EVENT_NAME: "pull_request_target" } }, "pull_request_target"],
    ["a checkout of other code", { branch: "main" }, "would not be tested"],
    ["a job that never blocks", { inputs: { job: "nightly" } }, "cannot vouch"],
    ["a tier that never blocks", { inputs: { tier: "nightly" } }, "cannot run the tier"],
    ["an input that holds shell code", { inputs: { trials: '"; touch made; $(touch made)' } }, "whole number"],
    ["a file that looks like an option", { inputs: { files: "--approve" } }, "no such file"],
  ])("refuses %s", async (_, settings, reason) => {
    const { repo, onPullRequest } = await setUp();
    const job = await onPullRequest(repo.propose(), settings);
    expect(job).toMatchObject({ code: 3, outputs: { verdict: "bad-setup" }, summary: expect.stringContaining(reason) });
    expect(existsSync(join(job.workspace, "made"))).toBe(false);
  });

  test("is inconclusive when it is cancelled", async () => {
    const { repo, onPullRequest } = await setUp();
    const started = join(repo.dir, "started");
    const body = `(await import("node:fs")).writeFileSync(${JSON.stringify(started)}, ""); await new Promise(() => {});`;
    const onStart = (child) => vi.waitUntil(() => existsSync(started), 60_000).then(() => child.kill("SIGINT"));
    const job = await onPullRequest(repo.propose({ "src/agent.js": agentFile(body) }), { onStart });
    expect(job).toMatchObject({ code: 2, outputs: { verdict: "inconclusive" } });
  });

  test("takes no text of the agent's for a command or for markup, and gives the agent no token", async () => {
    const { repo, api, onPullRequest } = await setUp();
    const text =
      "x\n::error::planted\r::add-mask::a %0A ##[error]planted ``` </details><img src=x> @acme/all\nverdict=pass";
    const body = `const text = ${JSON.stringify(text)}; console.log(text);
      console.log("token:", Object.values(process.env).includes(${JSON.stringify(TOKEN)}));
      if (input === "t3") throw new Error(text + "é".repeat(99999)); return text;`;
    const job = await onPullRequest(repo.propose({ "src/agent.js": agentFile(body) }));
    expect(job).toMatchObject({ code: 1, outputs: { verdict: "block" }, log: expect.stringContaining("token: false") });
    expect(job.commands[0]).toContain("%250A");
    for (const line of job.commands) expect(line).toMatch(/^::(?:error|warning) file=evals\/shop\.eval\.js,(?!.*##\[)/);
    for (const markdown of [job.summary, api.comments[0].body]) {
      expect(markdown).toContain("planted");
      expect(marked.parse(markdown).replace(/<code[\s\S]*?<\/code>/g, "")).not.toMatch(/<img|@acme/);
    }
  });

  test("holds a pull request to the baseline of the branch that it goes into, fetching that if need be", async () => {
    const { repo, onPullRequest } = await setUp();
    const baseline = repo
      .onOrigin("show", "main:evals/shop.baseline.json")
      .replace(/"mustPass": ?true/, '"mustPass": false');
    const job = await onPullRequest(repo.propose({ ...WEAKENED, "evals/shop.baseline.json": baseline }), { depth: 1 });
    expect(job).toMatchObject({ code: 1, summary: expect.stringContaining("no longer must-pass") });
  });

  test("blocks the removal of a suite, and a baseline file that was lowered for later pull requests", async () => {
    const { repo, onPullRequest } = await setUp({ "evals/other.eval.js": evalFile().replace('"shop"', '"other"') });
    for (const removed of [["eval.js"], ["eval.js", "baseline.json"]]) {
      const job = await onPullRequest(
        repo.propose(Object.fromEntries(removed.map((end) => [`evals/other.${end}`, null]))),
      );
      expect(job.code).not.toBe(0);
      expect(job.summary).toMatch(/other\.baseline\.json[\s\S]*To approve/);
    }

    const lowered = repo.onOrigin("show", "main:evals/shop.baseline.json").replace(/"passed": ?10/g, '"passed": 2');
    const lowering = await onPullRequest(repo.propose({ "evals/shop.baseline.json": lowered }));
    expect(lowering).toMatchObject({ code: 1, summary: expect.stringContaining("shop.baseline.json was lowered") });
  });

  test("takes approval from a label only if someone with write access added it after the last push", async () => {
    const { repo, api, onPullRequest } = await setUp();
    api.permissions = { ada: "write", triager: "read" };
    const change = repo.propose(WEAKENED);
    const label = { name: "trialgate-approved" };
    const labelled = (login, time = "13:00", event = "labeled") => ({
      event,
      label,
      actor: { login },
      created_at: `2027-01-01T${time}:00Z`,
    });
    const attempt = async (events, settings = { env: { GITHUB_RUN_ATTEMPT: "2" } }) => {
      api.events = events;
      const { code, summary } = await onPullRequest(change, settings);
      return `${code} ${summary}`;
    };
    expect(await attempt([labelled("ada")], {})).toMatch(/^1 .*To approve/);
    expect(await attempt([labelled("ada", "11:00")])).toMatch(/^1 .*before the push/);
    expect(await attempt([labelled("triager")])).toMatch(/^1 .*no write access/);
    expect(await attempt([labelled("unknown")])).toMatch(/^1 .*cannot be checked/);
    expect(await attempt([labelled("ada"), labelled("ada", "14:00", "unlabeled")])).toMatch(/^1 /);
    expect(await attempt([labelled("ada")])).toMatch(/^0 .*Approved by ada/);
    expect(await attempt([labelled("ada", "12:00")], { event: { action: "labeled", label } })).toMatch(/^0 /);
  });
});
