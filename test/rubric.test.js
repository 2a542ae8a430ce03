import { join } from "node:path";
import { judge } from "trialgate";
import { expect, test } from "vitest";
import { judged, judgeServer } from "./judge-server.js";
import { modelServer } from "./model-server.js";
import { shopEval } from "./shop.js";
import { project } from "./support.js";

const dimensions = [
  { name: "says: amount", pass: "It names the amount # in €.", fail: "It does not.", weight: 3 },
  { name: "no", pass: "It is polite.", fail: "It is rude.", weight: 1 },
];
const evalFile = (server, more = "") =>
  shopEval(
    `judgeModel: { name: "writer", baseUrl: "${server.baseUrl}" }, invariants: { "no deleting": never("delete_all") }, ${more}`,
    'import { judge, toolLoop } from "trialgate";',
  );

test("a drafted rubric grades nothing until a person has reviewed it", async () => {
  const writer = await modelServer([{ text: "Sure!" }, { text: `Here:\n${JSON.stringify({ dimensions })}` }]);
  const agent = 'agent: toolLoop({ model: "openai/gpt-4.1", system: "Refund at most $500." })';
  const { cli, json, read, write, trials } = project({ "shop.eval.js": evalFile(writer, agent) });

  expect(await json(["rubric"], { OPENAI_API_KEY: "" })).toMatchObject({
    code: 0,
    document: { file: "shop.rubric.yaml", dimensions },
  });
  expect(JSON.parse(writer.requests[0].body.messages[1].content)).toMatchObject({
    instructions: "Refund at most $500.",
    tools: [{ name: "verify" }, { name: "refund", inputSchema: { required: ["orderId", "amount"] } }],
    checks: ["no deleting"],
  });
  expect(await cli(["rubric"])).toMatchObject({ code: 3, stderr: expect.stringContaining("there already") });

  const server = await judgeServer({ verdicts: { "says: amount": "pass", no: "fail" } });
  write("shop.eval.js", evalFile(server, 'graders: { policy: judge({ rubric: "shop.rubric.yaml" }) }'));
  expect(await cli(["run"])).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/shop.rubric.yaml:\d+: reviewed: .*draft/),
  });
  expect(server.asked).toEqual([]);

  write("shop.rubric.yaml", read("shop.rubric.yaml").replace("reviewed: false", "reviewed: true"));
  expect((await json(["run"])).run).toMatchObject({ failed: 3 });
  expect((await trials())[0].grades).toContainEqual(expect.objectContaining({ grader: "policy", score: 0.75 }));
  expect(server.asked[0].system).toContain("It names the amount # in €.");
});

test("without instructions, or without a usable draft, no file is written", async () => {
  const writer = await modelServer([{ text: '{"dimensions": []}' }]);
  const { cli, read } = project({ "shop.eval.js": evalFile(writer), "prompt.md": "Be kind." });
  expect(await cli(["rubric"])).toMatchObject({ code: 3, stderr: expect.stringContaining("--instructions") });
  expect(await cli(["rubric", "--instructions", "prompt.md"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("no usable draft"),
  });
  expect(writer.requests).toHaveLength(3);
  expect(() => read("shop.rubric.yaml")).toThrow();
});

const RUBRIC =
  "reviewed: yes\ndimensions:\n  höflich:\n    pass: It is polite.\n    fail: It is rude.\n    weight: 1,5\n";
const gradeBy = async (server, content) => {
  const rubric = join(project({ "r.yaml": content }).dir, "r.yaml");
  return (await judged(server, { graders: { it: judge({ rubric }) } })).grade;
};

test("a rubric is the same judge however it was saved, and another once its words change", async () => {
  const server = await judgeServer();
  const fingerprintOf = async (content) => (await gradeBy(server, content)).judged.fingerprint;
  const clean = await fingerprintOf(RUBRIC);
  const folded = RUBRIC.replace("It is polite.", "|\n      It is\n      polite.");
  for (const saved of [`\uFEFF${RUBRIC.replaceAll("\n", "\r\n")}`, Buffer.from(RUBRIC, "latin1"), folded]) {
    expect(await fingerprintOf(saved)).toBe(clean);
  }
  expect(await fingerprintOf(RUBRIC.replace("rude", "curt"))).not.toBe(clean);
});

test.each([
  ["", /not valid here/],
  [RUBRIC.replace("reviewed: yes\n", ""), /reviewed: It is missing/],
  [RUBRIC.replace("fail:", "fial:"), /r.yaml:5: .*\n.*Did you mean "fail"/],
  [RUBRIC.replace("It is rude.", "Says: no"), /r.yaml:5: .*\n.*in quotes/],
  [RUBRIC.replace("It is rude.", "It omits the order #, or the amount."), /r.yaml:5: .*\n.*in quotes/],
  [`${RUBRIC}  höflich: { pass: a, fail: b }\n`, /r.yaml:7: .*unique/],
])("case %#: a faulty rubric is refused with its place", async (content, message) => {
  await expect(gradeBy(await judgeServer(), content)).rejects.toThrow(message);
});
