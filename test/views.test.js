import { describe, expect, test } from "vitest";
import { project } from "./support.js";
import { webhook } from "./views-support.js";

/** 30 tasks. `agent(passes, cost)` passes the trials that `passes` picks by task number and index. */
const evalFile = (options) => `import { InfraError, suite } from "trialgate";
  const agent = (passes, cost = () => 0.01) => ({ trial: { task, index } }) => {
    const usd = cost(Number(task), index);
    const reply = passes(Number(task), index) ? "yes" : "no";
    return usd === null ? reply : { reply, model: "m", usage: { inputTokens: usd * 1e5, outputTokens: 0, cacheReadTokens: usd * 25e3 } };
  };
  export default suite("shop", {
    tasks: Array.from({ length: 30 }, (_, at) => ({ id: String(at), input: "", expect: { says: "yes" } })),
    prices: { m: { input: 10, output: 10 } },
    ${options}
  });`;

const near = (value) => expect.closeTo(value, 6);

describe("the table of variants", () => {
  const files = {
    "a.eval.js": evalFile(`
      agent: agent((task) => task >= 6),
      variants: {
        "cheap | <b>@team": agent((task) => task >= 18, () => 0.002),
        silent: agent((task, index) => task >= 6 && (task > 6 || index > 0), () => null),
      },`),
  };

  test("tells a real difference from noise, and an unknown cost from none", async () => {
    const [{ k, variants }] = (await project(files).json(["run"])).document.variants;
    expect(k).toBe(3);
    expect(variants).toMatchObject([
      { passRate: near(0.8), difference: null, costPerTrialUsd: near(0.01), costPerPassUsd: near(0.0125) },
      { difference: { change: near(-0.4), beyondNoise: true }, costPerPassUsd: near(0.005), tokensPerTrial: 200 },
      { difference: { change: near(-1 / 90), beyondNoise: false }, costPerTrialUsd: null, tokensPerTrial: null },
    ]);
    expect(variants[2].passHatK).toEqual(near(23 / 30));
  });

  test("fits the terminal, and keeps a variant's name as text in Markdown", async () => {
    const { cli, read } = project(files);
    const { stdout } = await cli(["run", "--markdown", "out.md"]);
    const table = stdout.slice(stdout.indexOf("VARIANTS"));
    expect(table).toMatch(/cheap .* 40\.0% .* -40\.0 \(-[\d.]+ to -[\d.]+\) +worse/);
    expect(table).toMatch(/silent +unknown +unknown/);
    expect(table.split("\n").filter((line) => line.length > 100)).toEqual([]);
    expect(read("out.md")).toContain(String.raw`| cheap \| \<b\>@&#8288;team | 40.0%`);
  });
});

describe("the cost audit", () => {
  test("names the costliest task and the largest rise, and counts retries and unknown costs", async () => {
    const { cli, json, write } = project({ "a.eval.js": evalFile("agent: agent((task) => task !== 1)") });
    await cli(["baseline", "--trials", "3"]);
    write(
      "a.eval.js",
      evalFile(`agent: ((answer, down) => (input) => {
        if (input.trial.task === "5" && input.trial.index === 0 && down-- > 0) throw new InfraError("Busy.", { retryAfterMs: 1 });
        return answer(input);
      })(agent((task) => task !== 1, (task) => (task === 0 ? null : task === 7 ? 0.12 : 0.01)), 1)`),
    );
    const night = ["run", "--tier", "nightly", "--trials", "3", "--concurrency", "1"];
    expect((await json(night)).document.costAudits).toMatchObject([
      {
        costUsd: null,
        knownCostUsd: near(1.2),
        trialsWithoutCost: 3,
        costPerTrialUsd: near(1.2 / 87),
        costPerPassUsd: near(1.2 / 84),
        notPassedUsd: near(0.03),
        cachedShare: near(0.25),
        retries: { count: 1 },
        costliest: [{ task: "7", share: near(0.3) }, {}, {}, {}, {}],
        sinceBaseline: { pairedTasks: 29, rose: [{ task: "7", baselineUsd: near(0.01), costUsd: near(0.12) }] },
      },
    ]);
    expect((await cli(night)).stdout).toMatch(/Spend +at least \$1\.20 for 90 trials.*cost unknown for 3 trials/s);
  });

  test("of an agent that reports no usage shows no dollars", async () => {
    const { cli } = project({ "a.eval.js": evalFile("agent: agent(() => true, () => null)") });
    const { stdout } = await cli(["run", "--tier", "nightly"]);
    expect(stdout).toMatch(/COST {2}shop\s+Spend +unknown/);
    expect(stdout).not.toContain("$");
  });
});

test("a plan gives the drop and its price, or the problem and its remedy", async () => {
  const { cli, json } = project({ "a.eval.js": evalFile("agent: agent((task, index) => (task + index) % 4 > 0)") });
  await cli(["baseline"]);
  const [{ drop, unchanged, coarser }] = (await json(["plan"])).document.plans;
  const { stdout } = await cli(["plan"]);
  expect(stdout).toContain(`a drop of ${(100 * drop).toFixed(1)} points, at least 90% of the time`);
  expect(stdout).toMatch(new RegExp(`Unchanged agent +${unchanged.trials} +\\$${unchanged.costUsd.toFixed(2)}`));
  expect(stdout).toContain(`gate: { drop: ${coarser[0].drop} }`);

  const tooFine = await cli(["plan", "--drop", "0.01"]);
  expect(tooFine.stdout).toMatch(/Problem .*Remedy +To get a verdict/s);
  expect(tooFine.stdout).not.toContain("Unchanged agent");
});

test("a night with many long alerts sends one message of a size that chats take", async () => {
  const { cli } = project({
    "a.eval.js": evalFile(`agent: agent(() => true),
      invariants: { kept: () => ({ pass: false, reason: "<@界>".repeat(200) }) }`),
  });
  const { url, requests } = await webhook();
  expect((await cli(["run", "--tier", "nightly", "--trials", "1"], { TRIALGATE_WEBHOOK: url })).code).toBe(0);
  const [{ body }] = requests;
  expect([requests.length, body.alerts.length + body.omitted]).toEqual([1, 30]);
  expect(body.text).toContain(`And ${body.omitted} more`);
  expect(Buffer.byteLength(JSON.stringify(body))).toBeLessThanOrEqual(24_000);
});
