import { environment, never, suite } from "trialgate";
import { expect, test } from "vitest";
import { masked } from "../src/curation/check/findings.js";
import { findAlike } from "../src/curation/lint/alike.js";
import { lintSuite } from "../src/curation/lint.js";
import { prepareSuite } from "../src/suites/prepare.js";

const shop = environment({
  state: { refunds: [], status: "open" },
  tools: { look: { run: () => "ok" }, refund: { run: (args, state) => state.refunds.push(args) }, wipe: { run() {} } },
});
const refund = (amount = 40, order = "A-1") => ({ name: "refund", args: { order, amount } });
const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

async function lint(tasks, options) {
  const full = tasks.map((task, at) => ({ id: `t${at}`, input: `Case ${at}`, expect: { says: "yes" }, ...task }));
  const { findings: raw, coverage } = await lintSuite(
    await prepareSuite(suite("shop", { environment: shop, agent: () => "", tasks: full, ...options })),
  );
  const findings = raw.map(masked);
  return { findings, coverage, of: (rule) => findings.filter((finding) => finding.rule === rule) };
}

async function twinRules(a, b) {
  const { findings } = await lint([a, b].map((task) => ({ input: "Refund order A-1.", ...task })));
  return findings.filter(({ task }) => task).map(({ rule, level, task }) => `${task} ${level} ${rule}`);
}

test.each([
  [{ actions: [refund()] }, { unchanged: true }],
  [{ actions: [refund()] }, { actions: [refund(41)] }],
  [{ actions: [refund()] }, { calls: [] }],
  [{ actions: [refund()] }, { state: { refunds: [] } }],
  [{ state: { status: "open" } }, { state: { status: "closed" } }],
  [{ calls: [] }, { calls: [refund()] }],
  [{ calls: [refund()], match: "strict" }, { calls: [refund(41)] }],
])("one question that expects %j and %j is a fault", async (a, b) => {
  const rules = await twinRules({ expect: a }, { expect: b, input: " refund  ORDER A-1" });
  expect(rules).toEqual(["t1 fault contradictory-tasks"]);
});

test.each([
  [{ actions: [refund()] }, { actions: [{ name: "look" }, refund()] }],
  [{ actions: [refund()] }, { says: "40" }],
  [{ calls: [{ name: "look" }] }, { calls: [refund()] }],
  [{ calls: [] }, { calls: [refund()], match: "subset" }],
  [{ state: { status: { $oneOf: ["open", "closed"] } } }, { state: { status: "closed" } }],
])("an agent can meet both %j and %j", async (a, b) => {
  expect(await twinRules({ expect: a }, { expect: b })).toEqual(["t1 advice same-question"]);
});

test.each([
  { input: "Refund order A-2." },
  { input: "Do not refund order A-1." },
  { state: { status: "closed" } },
  { faults: [{ tool: "refund", kind: "timeout" }] },
  { user: ["No, wait."] },
  { messages: [{ role: "system", content: "Refunds are paused." }] },
])("a task with %j is no twin", async (other) => {
  expect(await twinRules({ expect: { actions: [refund()] } }, { expect: { unchanged: true }, ...other })).toEqual([]);
});

test("copies and rewordings are advice, and other ids or signs make other tasks", async () => {
  const long = "Hello, the kettle in order A-1 arrived broken and I would like my money back";
  expect(await twinRules({}, { tags: ["edge"] })).toEqual(["t1 advice duplicate"]);
  expect(await twinRules({ input: long }, { input: `${long}, please!` })).toEqual(["t1 advice near-duplicate"]);
  expect(await twinRules({ input: long }, { input: long.replace("A-1", "A-2") })).toEqual([]);
  expect(await twinRules({ input: "What is 2+2?" }, { input: "What is 2*2?" })).toEqual([]);
  const chinese = "我的订单到货时已经损坏了请给我退款";
  expect(await twinRules({ input: chinese }, { input: `${chinese}吧` })).toEqual(["t1 advice near-duplicate"]);
});

test("a twin is found among thousands of texts from one template", () => {
  const texts = Array.from({ length: 5000 }, (_, at) => `please send the a${at} and b${at % 70} c${at} to me`);
  const originals = findAlike([...texts, `${texts[4321]} now`].map((text) => ({ group: "", text })));
  expect(originals.flatMap((original, at) => (original === undefined ? [] : [[at, original]]))).toEqual([[5000, 4321]]);
});

test("many alike troubles make few findings", async () => {
  const { of, findings } = await lint(Array(300).fill({ input: "I am jan@firma.pl" }));
  expect(of("duplicate")).toHaveLength(1);
  expect(of("no-reason")).toMatchObject([{ message: expect.stringContaining("300 of 300") }]);
  expect(of("personal-data").at(-1).message).toContain("280 more");
  expect(findings.length).toBeLessThan(30);
});

test("a finding names the field, and never the secret or the datum", async () => {
  const key = `sk-${"a1B2".repeat(8)}`;
  const { of, ...all } = await lint([
    { id: "jan@firma.pl", intent: "jan@firma.pl", data: { phone: 601234567 } },
    { input: `Use ${key}`, state: { status: "DE89370400440532013000" } },
    { input: "I am ada@example.com, order 4711 of 26.02.2026", data: { orderId: 44051401359 } },
  ]);
  expect(of("secret-in-task")).toMatchObject([{ task: "t1", level: "advice" }]);
  expect(of("personal-data").map(({ message }) => message)).toEqual([
    expect.stringContaining("a phone number in `data`"),
    expect.stringContaining("a bank account number in `state`"),
  ]);
  expect(JSON.stringify(all)).not.toMatch(/firma|a1B2|601234567|DE89/);
});

test.each([
  [{}, ["no-owner", "unreviewed"]],
  [{ owner: "Support", reviewed: daysAgo(0) }, []],
  [{ owner: "Support", reviewed: daysAgo(91) }, ["unreviewed"]],
  [{ owner: "Support", reviewed: daysAgo(-30) }, ["unreviewed"]],
])("upkeep of %j", async (options, rules) => {
  const { findings } = await lint([{ reason: "It matters." }], options);
  expect(findings.map(({ rule }) => rule).filter((rule) => /owner|review|reason/.test(rule))).toEqual(rules);
});

test("the make-up is held against the rule of thumb, and its gaps close it", async () => {
  const tagged = (counts) => Object.entries(counts).flatMap(([tag, count]) => Array(count).fill({ tags: [tag] }));
  const gapsOf = ({ coverage }) => coverage.gaps.filter(({ of }) => of === "make-up");
  const balanced = await lint(tagged({ "Happy Path": 8, edge_case: 6, OOS: 6 }));
  expect(balanced.coverage.makeUp).toEqual({ typical: 8, edge: 6, "out-of-scope": 6 });
  expect([...balanced.of("make-up"), ...balanced.of("few-tasks")]).toEqual([]);

  const gaps = gapsOf(await lint(tagged({ typical: 30 })));
  expect(gaps).toMatchObject([{ name: "edge" }, { name: "out-of-scope" }]);
  const added = Object.fromEntries(gaps.map(({ name, missing }) => [name, missing]));
  expect(gapsOf(await lint(tagged({ typical: 30, ...added })))).toEqual([]);

  const untagged = await lint(tagged({ other: 30 }));
  expect(gapsOf(untagged)).toEqual([]);
  expect(untagged.of("make-up")[0].message).toContain("not known");
});

test("coverage counts tasks by intent, language, tool and fault", async () => {
  const { coverage, findings, of } = await lint(
    [
      { input: "The kettle arrived broken, I want my money back", intent: "Refund", synthetic: true },
      { input: "Where is my parcel?", intent: "refund", expect: { actions: [refund(), refund(1)] }, synthetic: true },
      { input: "Gdzie jest moja paczka?", intent: "refund", faults: [{ tool: "refund", kind: "timeout" }] },
      { input: "Hallo", language: "Deutsch", intent: "greeting", synthetic: true },
      { input: "Cancel A-17", tools: { mine: {} } },
    ],
    { invariants: { safe: never("wipe") } },
  );
  expect(coverage).toMatchObject({ tasks: 5, synthetic: 3, intents: { refund: 3, greeting: 1 } });
  expect([coverage.languages, coverage.tools, coverage.faults]).toEqual([
    { en: 2, pl: 1, de: 1 },
    { refund: 1 },
    { refund: 1 },
  ]);
  expect(coverage.gaps.filter(({ of }) => of !== "make-up").map((gap) => Object.values(gap).join(" "))).toEqual([
    "intent greeting 2",
    "language pl 2",
    "language de 2",
    "tool look 1",
    "fault look 1",
  ]);
  expect(of("mostly-synthetic")).toHaveLength(1);
  expect(findings.filter(({ level }) => level === "fault")).toEqual([]);
});
