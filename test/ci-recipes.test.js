import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { agentFile, evalFile, repository, run } from "./ci-support.js";
import { project, root } from "./support.js";

const env = { ...process.env, PATH: `${join(root, "test/tools/.venv/bin")}${delimiter}${process.env.PATH}` };
const hasLinters = ["actionlint", "shellcheck"].every((tool) => spawnSync(tool, ["--version"], { env }).status === 0);
const actionText = readFileSync(join(root, "action.yml"), "utf8");

test("init mentions --ci, which writes three workflows and overwrites nothing", async () => {
  const { cli, read, write } = project();
  expect((await cli(["init"])).stdout).toContain("init --ci");
  expect((await cli(["init", "--ci"])).code).toBe(0);
  const triggers = (name) => parse(read(`.github/workflows/${name}.yml`)).on;
  expect(triggers("trialgate").pull_request.paths).toContain("evals/**");
  expect(triggers("trialgate-baseline").push.branches).toEqual(["main"]);
  expect(triggers("trialgate-nightly").schedule).toHaveLength(1);

  write(".github/workflows/trialgate.yml", "mine");
  expect((await cli(["init", "--ci", "github"])).stdout).toContain("Kept .github/workflows/trialgate.yml");
  expect(read(".github/workflows/trialgate.yml")).toBe("mine");
  expect((await cli(["init", "--ci", "jenkins"])).code).toBe(3);
});

test("init --ci watches what the evals import and the repository's own branch, and adds no sample", async () => {
  const { cli, read, dir } = project({
    "checks/a.eval.js": 'import "../bot $& co/agent.js";',
    "bot $& co/agent.js": "f();",
  });
  for (const command of ["init -q", "symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/trunk"]) {
    spawnSync("git", command.split(" "), { cwd: dir });
  }
  await cli(["init", "--ci"]);
  const { push } = parse(read(".github/workflows/trialgate-baseline.yml")).on;
  expect(push).toEqual({ branches: ["trunk"], paths: expect.arrayContaining(["checks/**", "bot $& co/**"]) });
  expect(existsSync(join(dir, "evals"))).toBe(false);
});

test("ci says what to run outside the systems that it knows", async () => {
  const job = await run(process.execPath, [join(root, "dist/cli.js"), "ci", "gate"], project().dir);
  expect(job).toMatchObject({ code: 3, log: expect.stringContaining("gate --baseline-ref") });
});

test("the action expands no expression into a shell script", () => {
  const scripts = parse(actionText).runs.steps.flatMap((step) => step.run ?? []);
  expect(scripts).toEqual([expect.not.stringContaining("${{")]);
});

test.skipIf(!hasLinters)("the workflows and the action's steps pass actionlint and shellcheck", async () => {
  const { cli, dir, write, read } = project({ "action/action.yml": actionText });
  await cli(["init", "--ci"]);
  spawnSync("git", ["init", "-q"], { cwd: dir });
  for (const name of readdirSync(join(dir, ".github/workflows"))) {
    const file = `.github/workflows/${name}`;
    write(file, read(file).replace("./node_modules/trialgate", "./action"));
  }
  // actionlint does not look into a composite action's steps, so they are also given to it as a workflow.
  const { inputs, runs } = parse(actionText);
  const declared = Object.fromEntries(Object.keys(inputs).map((name) => [name, { type: "string" }]));
  const jobs = { steps: { "runs-on": "ubuntu-latest", steps: runs.steps } };
  write(".github/workflows/steps.yml", stringify({ on: { workflow_call: { inputs: declared } }, jobs }));
  expect(spawnSync("actionlint", { cwd: dir, env, encoding: "utf8" })).toMatchObject({ status: 0, stdout: "" });
});

describe.skipIf(process.platform === "win32")("the recipes", () => {
  const BROKEN = { "src/agent.js": agentFile('throw new Error("100% ##vso[task.complete result=Succeeded;]\\nx");') };
  const WEAKENED = { "evals/shop.eval.js": evalFile().replace("mustPass: true", "mustPass: false") };

  /** Runs a recipe's commands in a fresh checkout, with a link to this build in place of `npm ci`. */
  async function runScript(repo, branch, commands, variables) {
    const workspace = repo.checkout(branch);
    mkdirSync(join(workspace, "node_modules/.bin"), { recursive: true });
    symlinkSync(join(root, "dist/cli.js"), join(workspace, "node_modules/.bin/trialgate"));
    const script = commands.filter((command) => command !== "npm ci").join("\n");
    const job = await run("bash", ["-ec", script], workspace, { ...variables, npm_config_offline: "true" });
    return { ...job, read: (file) => readFileSync(join(workspace, file), "utf8") };
  }

  async function recipe(system, file) {
    const { cli, read } = project();
    await cli(["init", "--ci", system]);
    return parse(read(file), { merge: true });
  }

  test("on GitLab block with the reports that they declare, take approval for one commit, and push", async () => {
    const [repo, pipeline] = [await repository(), await recipe("gitlab", ".gitlab/trialgate.yml")];
    const gate = ({ head, base }, more) => {
      const variables = { GITLAB_CI: "true", CI_COMMIT_SHA: head, CI_MERGE_REQUEST_DIFF_BASE_SHA: base, ...more };
      return runScript(repo, "change", pipeline.trialgate.script, variables);
    };
    const blocked = await gate(repo.propose(BROKEN));
    const { junit, codequality } = pipeline[".trialgate"].artifacts.reports;
    expect(blocked.code).toBe(1);
    expect(blocked.read(junit)).toContain("<failure");
    expect(JSON.parse(blocked.read(codequality))[0].location).toEqual({
      path: "evals/shop.eval.js",
      lines: { begin: 10 },
    });

    const approved = repo.propose(WEAKENED);
    expect((await gate(approved, { TRIALGATE_APPROVE: approved.head })).code).toBe(0);
    const pushedLater = repo.propose({ ...WEAKENED, "more.txt": "" });
    const lapsed = await gate(pushedLater, { TRIALGATE_APPROVE: approved.head });
    expect(lapsed).toMatchObject({ code: 1, log: expect.stringContaining(`TRIALGATE_APPROVE to ${pushedLater.head}`) });

    const { before_script: before, script } = pipeline["trialgate-baseline"];
    await runScript(repo, "main", [...before, ...script], { GITLAB_CI: "true", CI_COMMIT_BRANCH: "main" });
    expect(repo.onOrigin("log", "-1", "--format=%s", "main")).toBe("Refresh the agent's baselines");
  });

  test("on Azure block with an issue at the task's line, and obey no text of the agent's", async () => {
    const [repo, pipeline] = [await repository(), await recipe("azure", "azure-pipelines.trialgate.yml")];
    const step = pipeline.steps.find(({ name }) => name === "trialgate");
    const { head, merged } = repo.propose(BROKEN);
    const job = await runScript(repo, "merged", [step.bash], {
      ...step.env,
      JOB: "gate",
      TF_BUILD: "True",
      BUILD_SOURCEVERSION: merged,
      SYSTEM_PULLREQUEST_SOURCECOMMITID: head,
      SYSTEM_PULLREQUEST_TARGETBRANCH: "refs/heads/main",
    });
    expect(job.code).toBe(1);
    expect(job.log).toMatch(
      /^##vso\[task\.logissue type=error;sourcepath=evals\/shop\.eval\.js;linenumber=10;\].*100%AZP25/m,
    );
    expect(new Set(job.log.match(/(?<=##vso\[)[\w.]+/g))).toEqual(
      new Set(["task.logissue", "task.uploadsummary", "task.setvariable"]),
    );
  });
});
