import { execFileSync, spawn } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { parse } from "yaml";
import { project, root } from "./support.js";

export const TOKEN = "token-of-the-workflow-1234";
export const PUSHED_AT = "2027-01-01T12:00:00Z";

/** Nothing of the CI system that may be running these tests reaches the jobs under test. */
const CLEAN = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  npm_config_update_notifier: "false",
};

/** An eval file whose agent is `src/agent.js`. Its task "t3" stands on line 10. */
export function evalFile(options = "") {
  const task = (at) => `    { id: "t${at}", input: "t${at}", mustPass: ${at === 3}, expect: { says: "done" } },`;
  return `import { environment, suite } from "trialgate";
import agent from "../src/agent.js";
export default suite("shop", {
  environment: environment({ state: {}, tools: { stow: { input: { type: "object" }, run: () => "t3" } } }),
  agent,
  tasks: [
${[0, 1, 2, 3, 4, 5].map(task).join("\n")}
  ],
  ${options}
});
`;
}

export const agentFile = (body) => `export default async ({ input, tools }) => { ${body} };\n`;
export const GOOD_AGENT = agentFile('await tools.stow({ at: "shelf" }); return "done";');

let usualBaseline;

/** A repository with a frozen baseline on `main`, and a bare `origin` from which each job clones afresh. */
export async function repository(files = {}, { folder = "" } = {}) {
  const { dir, write } = project();
  const [author, origin] = [join(dir, "author"), join(dir, "origin.git")];
  const gitIn = (cwd, ...args) => {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    return execFileSync("git", [...identity, ...args], { cwd, env: CLEAN, encoding: "utf8", stdio: "pipe" }).trim();
  };
  const git = (...args) => gitIn(author, ...args);
  const edit = (changes) => {
    for (const [name, content] of Object.entries(changes)) {
      if (content === null) git("rm", "-q", join(folder, name));
      else write(join("author", folder, name), content);
    }
  };
  const commit = (changes) => {
    edit(changes);
    git("add", "-A");
    git("commit", "-q", "--allow-empty", "-m", "A change");
    return git("rev-parse", "HEAD");
  };

  edit({ ".gitignore": ".trialgate\n", "evals/shop.eval.js": evalFile(), "src/agent.js": GOOD_AGENT, ...files });
  gitIn(dir, "init", "-q", "--bare", "-b", "main", origin);
  git("init", "-q", "-b", "main");
  git("remote", "add", "origin", origin);
  const isUsual = Object.keys(files).length === 0;
  if (isUsual && usualBaseline) edit({ "evals/shop.baseline.json": usualBaseline });
  else await run(process.execPath, [join(root, "dist/cli.js"), "baseline"], join(author, folder));
  if (isUsual) usualBaseline = readFileSync(join(author, "evals/shop.baseline.json"), "utf8");
  commit({});
  git("push", "-q", "origin", "main");

  const toMain = () => {
    git("fetch", "-q", "origin");
    git("checkout", "-q", "--detach", "origin/main");
    return git("rev-parse", "HEAD");
  };
  return {
    dir,
    origin,
    onOrigin: (...args) => gitIn(origin, ...args),
    /** Pushes a commit to `main`. */
    merge(changes) {
      toMain();
      const id = commit(changes);
      git("push", "-q", "origin", "HEAD:main");
      return id;
    },
    /** Pushes a pull request's branch `change`, and its merge with `main` as the branch `merged`. */
    propose(changes = {}) {
      const base = toMain();
      const head = commit(changes);
      const merged = git("commit-tree", `${head}^{tree}`, "-p", base, "-p", head, "-m", "Merge");
      git("push", "-qf", "origin", `${head}:refs/heads/change`, `${merged}:refs/heads/merged`);
      return { base, head, merged };
    },
    checkout(branch, depth = 2) {
      const workspace = mkdtempSync(join(dir, "workspace-"));
      gitIn(dir, "clone", "-q", `--depth=${depth}`, "-b", branch, `file://${origin}`, workspace);
      return workspace;
    },
  };
}

/** Resolves to the exit code, and to both streams in the order in which a runner would read them. */
export function run(command, args, cwd, env = {}, onStart = () => {}) {
  const child = spawn(command, args, { cwd, env: { ...CLEAN, ...env } });
  let log = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      log += text;
    });
  }
  onStart(child);
  return new Promise((resolve) => child.on("close", (code) => resolve({ code, log })));
}

/** The few endpoints of GitHub's API that the action uses, for pull request 7 of acme/shop. */
export async function githubServer() {
  const state = { comments: [], events: [], permissions: {}, head: undefined, isReadOnly: false };
  const answer = async (request) => {
    const url = new URL(request.url, "http://localhost");
    const route = `${request.method} ${url.pathname.replace("/repos/acme/shop/", "")}`;
    const size = Number(url.searchParams.get("per_page") ?? 30);
    const paged = (items) => [200, items.slice((url.searchParams.get("page") - 1) * size).slice(0, size)];
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return [401];
    if (route === "GET /user") return [403];
    if (route === "GET pulls/7") return [200, { head: { sha: state.head } }];
    if (route === "GET issues/7/comments") return paged(state.comments);
    if (route === "GET issues/7/events") return paged(state.events);
    const permission = state.permissions[route.match(/^GET collaborators\/(.+)\/permission$/)?.[1]];
    if (permission) return [200, { permission }];
    if (request.method === "GET") return [404];
    if (state.isReadOnly) return [403];
    const { body } = await json(request);
    if (body.length > 65_536) return [422];
    if (route === "POST issues/7/comments") {
      state.comments.push({ id: state.comments.length + 1, body, user: { login: "github-actions[bot]", type: "Bot" } });
      return [201, state.comments.at(-1)];
    }
    const comment = state.comments.find(({ id }) => route === `PATCH issues/comments/${id}`);
    return comment ? [200, Object.assign(comment, { body })] : [404];
  };
  const server = createServer(async (request, response) => {
    const [status, body = {}] = await answer(request);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close());
  return Object.assign(state, { url: `http://127.0.0.1:${server.address().port}` });
}

const action = parse(readFileSync(join(root, "action.yml"), "utf8"));

/** The action's expressions are also JavaScript, once hyphenated names are quoted. */
function evaluate(expression, contexts) {
  const code = expression.replace(/\.(\w+(?:-\w+)+)/g, '["$1"]');
  return new Function("always", ...Object.keys(contexts), `return ${code}`)(() => true, ...Object.values(contexts));
}

/** Stands in for a runner: it runs the steps of action.yml, with folders in place of the cache service. */
export async function githubRunner(repo) {
  const api = await githubServer();
  const caches = [];
  let runId = 100;

  async function runAction(workspace, { event = {}, inputs = {}, env = {}, onStart }) {
    const temp = mkdtempSync(join(repo.dir, "temp-"));
    const files = { GITHUB_EVENT_PATH: JSON.stringify(event), GITHUB_OUTPUT: "", GITHUB_STEP_SUMMARY: "" };
    for (const [name, content] of Object.entries(files)) writeFileSync(join(temp, name), content);
    const variables = {
      ...Object.fromEntries(Object.keys(files).map((name) => [name, join(temp, name)])),
      GITHUB_ACTIONS: "true",
      GITHUB_ACTION_PATH: root,
      GITHUB_ACTOR: "ada",
      GITHUB_API_URL: api.url,
      GITHUB_SERVER_URL: api.url,
      GITHUB_REPOSITORY: "acme/shop",
      GITHUB_RUN_ID: String(++runId),
      GITHUB_RUN_ATTEMPT: "1",
      RUNNER_TEMP: temp,
      ...env,
    };
    const outputs = Object.fromEntries(Object.keys(action.outputs).map((name) => [name, ""]));
    const github = { token: TOKEN, run_id: runId, run_attempt: variables.GITHUB_RUN_ATTEMPT };
    const contexts = { github, runner: { temp }, inputs: {}, steps: { job: { outputs } } };
    const expand = (text) => text.replace(/\$\{\{(.+?)\}\}/g, (_, expression) => evaluate(expression, contexts));
    const expandAll = (map) => Object.fromEntries(Object.entries(map).map(([name, text]) => [name, expand(text)]));
    for (const [name, input] of Object.entries(action.inputs)) {
      contexts.inputs[name] = inputs[name] ?? expand(input.default ?? "");
    }

    let result = { code: 0 };
    for (const step of action.runs.steps) {
      if (result.code !== 0 && !step.if?.includes("always()")) continue;
      if (step.if && !evaluate(step.if, contexts)) continue;
      if (step.uses) {
        useCache(step.uses, expandAll(step.with));
        continue;
      }
      const cwd = join(workspace, expand(step["working-directory"]));
      const args = ["--noprofile", "--norc", "-eo", "pipefail", "-c", expand(step.run)];
      result = await run("bash", args, cwd, { ...variables, ...expandAll(step.env) }, onStart);
      for (const [, name, value] of readFileSync(variables.GITHUB_OUTPUT, "utf8").matchAll(/^(.+?)=(.*)$/gm)) {
        outputs[name] = value;
      }
    }
    return {
      ...result,
      workspace,
      outputs: Object.fromEntries(Object.entries(action.outputs).map(([name, { value }]) => [name, expand(value)])),
      summary: readFileSync(variables.GITHUB_STEP_SUMMARY, "utf8"),
      commands: result.log.split(/[\r\n]/).filter((line) => /^\s*::|##\[/.test(line)),
    };
  }

  function useCache(name, { path, key, "restore-keys": prefix }) {
    if (name.startsWith("actions/cache/restore@")) {
      const entry = caches.findLast((each) => each.key.startsWith(prefix));
      if (entry) cpSync(entry.folder, path, { recursive: true });
    } else if (existsSync(path)) {
      const folder = join(repo.dir, `cache-${caches.length}`);
      mkdirSync(folder);
      cpSync(path, folder, { recursive: true });
      caches.push({ key, folder });
    }
  }

  return {
    api,
    caches,
    /** Runs the action for what `repo.propose` gave. */
    onPullRequest({ base, head, merged }, { from = "acme/shop", branch = "merged", depth, event, env, ...rest } = {}) {
      api.head = repo.onOrigin("rev-parse", "change");
      const pull = {
        number: 7,
        updated_at: PUSHED_AT,
        head: { sha: head, repo: { full_name: from } },
        base: { sha: base },
      };
      return runAction(repo.checkout(branch, depth), {
        event: { action: "synchronize", pull_request: pull, ...event },
        env: { GITHUB_EVENT_NAME: "pull_request", GITHUB_REF: "refs/pull/7/merge", GITHUB_SHA: merged, ...env },
        ...rest,
      });
    },
    onMain(job, { workspace = repo.checkout("main", 1), inputs, env, ...rest } = {}) {
      const variables = { GITHUB_EVENT_NAME: "push", GITHUB_REF: "refs/heads/main", ...env };
      return runAction(workspace, { inputs: { job, ...inputs }, env: variables, ...rest });
    },
  };
}
