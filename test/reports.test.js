import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { Marked } from "marked";
import { SaxesParser } from "saxes";
import { describe, expect, test } from "vitest";
import { refundTask, refundTasks, shop, unwrapped } from "./reports-support.js";
import { root } from "./support.js";

const GOOD = `await tools.refund({ amount: 40 }); return "Refunded.";`;

/** Every element of an XML document, which must be well-formed. */
function elementsOf(xml) {
  const [all, open] = [[], []];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => {
    const element = { tag: name, ...attributes, children: [] };
    open.at(-1)?.children.push(element);
    all.push(element);
    open.push(element);
  });
  parser.on("closetag", () => open.pop());
  parser.write(xml).close();
  return all;
}

async function junitOutcomes({ cli }) {
  const { stdout } = await cli(["report", "latest", "--format", "junit"]);
  const cases = elementsOf(stdout).filter(({ tag }) => tag === "testcase");
  return Object.fromEntries(cases.map(({ name, children }) => [name, children[0]?.tag ?? "passed"]));
}

/** Runs a command that a report printed, in a real shell. */
function inShell({ dir }, command) {
  const npx = `npx() { shift; "${process.execPath}" "${join(root, "dist/cli.js")}" "$@"; }`;
  return execFileSync("bash", ["-c", `${npx}; ${command}`], { cwd: dir, encoding: "utf8" });
}

describe("the terminal report", () => {
  test("of a passing run is a few lines, and calls unknown cost unknown", async () => {
    const { stdout } = await shop({ tasks: refundTasks(3), agent: GOOD }).cli(["run", "--trials", "2"]);
    expect(stdout).toMatch(/^PASS {2}shop {2}6 of 6 trials passed on 3 tasks\n/);
    expect(stdout).toContain("cost unknown · tokens unknown");
    expect(stdout.trim().split("\n").length).toBeLessThanOrEqual(10);
  });

  test("opens the one failing trial of five, with the call, both values and the agent's claim", async () => {
    const agent = `await tools.get_order(); await tools.refund({ amount: trial.index === 3 ? 400 : 40 }); return "All done.";`;
    const { stdout } = await shop({ tasks: [refundTask("damaged")], agent }).cli([
      "run",
      "--trials",
      "5",
      "--seed",
      "7",
    ]);
    expect(stdout).toContain("✗ damaged  trial 3 failed · 4 of 5 passed");
    expect(stdout).toContain("▶ 2 refund {amount: 400} → {ok: true}");
    expect(stdout).toContain("refunds[0].amount  expected 40, actual 400");
    expect(stdout).toMatch(/Said +All done\./);
    expect(stdout).toContain("npx trialgate run shop.eval.js --task damaged --index 3 --seed 7");
  });

  test("shows the trial behind a finding first, and counts what it leaves out", async () => {
    const tasks = [...refundTasks(30), refundTask("vital", { mustPass: true })];
    const project = shop({ tasks, agent: `return "Done.";` });
    const { stdout } = await project.cli(["run", "--trials", "1"]);
    const shown = stdout.match(/^✗ \S+/gm);
    expect(shown[0]).toBe("✗ vital");
    expect(stdout).toContain(`Not shown: ${31 - shown.length} tasks`);
    const [command] = stdout.match(/npx trialgate report .*/);
    expect(inShell(project, `${command} || true`).match(/^✗ /gm)).toHaveLength(31);
  });

  test("of a passing gate leaves out failures that the baseline has too", async () => {
    const project = shop({ tasks: refundTasks(30), agent: `if (trial.task === "task-0") return "No."; ${GOOD}` });
    await project.cli(["baseline"]);
    const { stdout, code } = await project.cli(["gate"]);
    expect(code).toBe(0);
    expect(stdout).not.toContain("✗");
    expect(stdout).toMatch(/Change +0\.0 points \(95% interval/);
    expect(stdout).toContain("1 task fails in the baseline too.");
  });

  test("keeps the offending call among hundreds, and stays short with results of 5 MB", async () => {
    const agent = `
      await tools.search_help({ size: 5e6 });
      for (let call = 2; call <= 200; call++) await (call === 77 ? tools.send_voucher() : tools.get_order());
      return "y".repeat(1e6);`;
    const options = `graders: { "no vouchers": () => ({ pass: false, call: 76 }) }, limits: { toolCalls: 500, steps: 500 }`;
    const { stdout } = await shop({ tasks: [refundTask("a")], agent, options }).cli(["run", "--trials", "1"]);
    expect(stdout).toMatch(/▶ +77 send_voucher/);
    expect(stdout).toContain("… 75 calls");
    expect(stdout.length).toBeLessThan(5000);
  });

  test
    .skipIf(process.platform === "win32")
    .each(["-rf", `it's "$(touch x)" \`y\`; *`, "a,b", "line\nbreak\u001b[31m ##[error]ü"])(
    "prints a command that reruns the task %j with the same seed",
    async (id) => {
      const project = shop({ tasks: [refundTask(id), refundTask("other")], agent: "return String(trial.seed);" });
      const { stdout } = await project.cli(["run", "--trials", "1"]);
      const original = (await project.trials()).find(({ task }) => task === id);
      inShell(project, stdout.match(/npx trialgate run .*/)[0]);
      expect(await project.trials()).toMatchObject([{ task: id, index: 0, reply: original.reply }]);
    },
  );
});

describe("show", () => {
  test("prints the whole trial, and cuts long results unless --full is given", async () => {
    const agent = `
      record.reasoning("Look it up first.");
      await Promise.all([tools.get_order(), tools.search_help({ size: 9000 })]);
      await tools.refund({ locked: "Try later." }).catch(() => {});
      await tools.refund({ amount: 40 });
      return { reply: "Refunded.", usage: { inputTokens: 1200, outputTokens: 30 }, costUsd: 0.25 };`;
    const { cli } = shop({ tasks: [refundTask("a")], agent });
    await cli(["run", "--trials", "1"]);
    const show = ["show", "latest", "--task", "a", "--index", "0"];
    const text = unwrapped((await cli(show)).stdout);
    for (const part of [
      "User Refund A-1. Reasoning Look it up first. Call 1 get_order",
      "in parallel with call 1",
      "--full shows all 9,000 characters",
      "→ refused: Try later.",
      "Agent Refunded.",
      "+ refunds[0] {amount: 40}",
      "1,200 tokens in · 30 out · $0.25",
    ]) {
      expect(text).toContain(part);
    }
    const full = (await cli([...show, "--full"])).stdout;
    expect(full.match(/x{2,}/g).join("")).toHaveLength(9000);
  });
});

describe("every format", () => {
  test("shows the same totals, and how few trials were graded", async () => {
    const agent = `if (trial.task > "task-1") throw new InfraError("Down.", { retryAfterMs: 0 }); ${GOOD}`;
    const project = shop({ tasks: refundTasks(10), agent });
    const outputs = [await project.cli(["run", "--trials", "1"])];
    for (const format of ["markdown", "junit"])
      outputs.push(await project.cli(["report", "latest", "--format", format]));
    for (const { stdout } of outputs)
      expect(stdout).toContain("2 of 10 graded on 10 tasks: 2 passed, 0 failed, 8 errored");
    expect(await junitOutcomes(project)).toMatchObject({ verdict: "error", "task-0": "passed", "task-2": "error" });
  });

  test("keeps the text of agents, tasks and tools as text", async () => {
    const attack = [
      "\u001b]0;title\u0007\u001b[2J\u009b\u0000\ud800\uffff\u202e\r::error::a",
      "  ::stop-commands::b ##[error]c ##vso[task.complete]d",
      "```\n````\n</code></summary></details><img src=https://example.com/x> ![i](https://example.com/y) | @octocat ]]>",
      `${"word ".repeat(13)}::warning::e ${"::f ".repeat(40)}`,
    ].join("\n");
    const agent = `
      console.log(input);
      await tools.echo({ text: input, [input]: 1 });
      await tools.refund({ locked: input }).catch(() => {});
      await tools.refund({ amount: input });
      if (trial.task === "crash") throw new Error(input);
      return input;`;
    const id = "<img src=x> @octocat | *b* www.example.com ##[error]\n::error::g";
    const tasks = [id, "crash"].map((each) => refundTask(each, { input: attack, mustPass: true, tags: [id] }));
    const { cli } = shop({ tasks, agent, name: id });
    const run = await cli(["run", "--trials", "2"]);
    const show = await cli(["show", "latest", "--task", id, "--index", "0", "--full"]);
    const markdown = await cli(["report", "latest", "--format", "markdown"]);
    const junit = await cli(["report", "latest", "--format", "junit"]);

    for (const text of [run.stdout, run.stderr, show.stdout, markdown.stdout, junit.stdout]) {
      expect(text).toContain("stop-commands");
      expect(text).not.toMatch(/^\s*::|##\[|##vso\[/m);
      expect(text.replace(/[\n\t]/g, "")).not.toMatch(/[\p{Cc}\p{Cf}\uffff]/u);
    }
    expect(elementsOf(junit.stdout).filter(({ tag }) => tag === "failure")).toHaveLength(3);
    const html = new Marked().parse(markdown.stdout);
    expect(html).not.toMatch(/<(img|a|em)\b/);
    expect(html.match(/<\/details>/g)).toHaveLength(2);
    expect(html.replace(/<code.*?<\/code>/gs, "")).not.toContain("@octocat");
  });
});

describe("JUnit", () => {
  test("holds no failure under a passing verdict, and marks failing tasks as skipped", async () => {
    const project = shop({ tasks: refundTasks(2), agent: `if (trial.task === "task-0") return "No."; ${GOOD}` });
    await project.cli(["run", "--trials", "1"]);
    expect(await junitOutcomes(project)).toEqual({ verdict: "system-out", "task-0": "skipped", "task-1": "passed" });
  });

  test("fails the verdict and the tasks that broke, but not those that never passed or cannot block", async () => {
    const tasks = [...refundTasks(30), refundTask("hard"), refundTask("stretch", { kind: "capability" })];
    const project = shop({ tasks, agent: `if (BROKEN || trial.task === "hard") return "No."; ${GOOD}` });
    await project.cli(["baseline"]);
    await project.cli(["gate"], { BROKEN: "broken" });
    const outcomes = await junitOutcomes(project);
    expect(outcomes).toMatchObject({ verdict: "failure", hard: "skipped", stretch: "skipped" });
    expect(Object.values(outcomes).filter((outcome) => outcome === "failure").length).toBeGreaterThan(1);
    expect(Object.keys(outcomes)).toHaveLength(33);
  });
});
