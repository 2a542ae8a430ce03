import { expect, test } from "vitest";
import { MAX_OFFER, offerOf } from "../src/curation/generate/state-offer.js";
import { modelServer } from "./model-server.js";
import { shopEval } from "./shop.js";
import { project } from "./support.js";

const refund = (orderId, amount) => ({ actions: [{ name: "refund", args: { orderId, amount } }] });
const reply = (...tasks) => ({ text: JSON.stringify({ tasks }) });
const materialOf = ({ said }) => JSON.parse(said[0]);
const shopWith = (writer, more = "") =>
  project({
    "shop.eval.js": shopEval(`judgeModel: { name: "writer", baseUrl: "${writer.baseUrl}" }, ${more}`),
    "prompt.md": "Refund at most $500.",
  });
const GENERATE = ["generate", "--instructions", "prompt.md"];

test("drafts are checked, marked synthetic, and kept out of runs", async () => {
  const good = { for: 1, id: "0", input: "Give me 5 back for A-1", expect: refund("A-1", 5), tags: ["typical"] };
  const writer = await modelServer([
    reply(
      { ...good, mustPass: true, synthetic: false, reason: null },
      { id: "shape", input: "a", expect: { sayz: "x" } },
      "a sentence",
      { id: "no-tool", input: "b", expect: { calls: [{ name: "teleport" }] } },
      { id: "no-order", input: "c", expect: refund("Z-9", 5) },
      { id: "no-such-call", input: "i", expect: { calls: refund("Z-9", 5).actions } },
      { id: "torn", input: "d", expect: { ...refund("A-1", 5), unchanged: true } },
      { id: "forbidden", input: "h", expect: refund("A-1", 900) },
      { id: "down", input: "j", expect: refund("A-1", 5), faults: [{ tool: "refund", kind: "timeout" }] },
      { id: "idle", input: "e", expect: { unchanged: true } },
      { id: "only-reads", input: "f", expect: { actions: [{ name: "verify", args: { orderId: "A-1" } }] } },
      { id: "masked", input: "I am [email]", expect: { says: "40" } },
      { id: "old", input: "1", expect: { says: "40" } },
      { ...good, id: "again", input: "give me 5 back for A-1!" },
    ),
    reply(
      { for: 1, id: "looks", input: "Is A-1 mine?", expect: { unchanged: true, calls: [{ name: "verify" }] } },
      { id: "extra", input: "g", expect: { says: "40" } },
    ),
  ]);
  const { json, read } = shopWith(writer, 'invariants: { limit: never("refund", ({ amount }) => amount > 500) }');
  const { code, document, stderr } = await json([...GENERATE, "--count", "2"]);

  expect(code).toBe(0);
  expect(document.dropped.map(({ id, reason }) => `${id} ${reason}`)).toEqual([
    "shape shape",
    "undefined shape",
    "no-tool invalid",
    "no-order reference",
    "no-such-call reference",
    "torn reference",
    "forbidden reference",
    "down reference",
    "idle idle-agent-passes",
    "only-reads idle-agent-passes",
    "masked removed-data",
    "old twin",
    "again twin",
    "extra unasked",
  ]);
  expect(stderr).toContain("Dropped 2 (twin)");
  expect(document.usage).toMatchObject({ inputTokens: 200 });
  const { drafts } = JSON.parse(read("shop.drafts.json"));
  expect(drafts.map(({ task }) => task)).toEqual([
    { id: "0-2", input: good.input, expect: good.expect, tags: ["typical"], synthetic: true },
    expect.objectContaining({ id: "looks", synthetic: true }),
  ]);
  expect(drafts.map(({ origin }) => origin.gap?.name)).toEqual(["typical", "verify"]);
  expect(materialOf(writer.requests[0])).toMatchObject({
    instructions: "Refund at most $500.",
    world: { state: { orders: { "A-1": { total: 40 } } }, isPart: false },
  });
  expect(materialOf(writer.requests[1])).toMatchObject({ wanted: [{ number: 1 }], refused: { length: 10 } });
  expect((await json(["run"])).run).toMatchObject({ passed: 3, failed: 0 });
});

test("gaps for which drafts wait are not paid for again", async () => {
  let made = 0;
  const writer = await modelServer((request) =>
    reply(
      ...materialOf(request).wanted.map(({ number, task }) => {
        const tool = /the tool (\w+)/.exec(task)?.[1] ?? "refund";
        const faults = task.includes("fault") ? [{ tool, kind: "timeout", call: 1 }] : undefined;
        const tags = [/typical|edge/.exec(task)?.[0] ?? "out-of-scope"];
        return { for: number, id: "draft", input: `Case ${++made}`, tags, faults, expect: { calls: [{ name: tool }] } };
      }),
    ),
  );
  const { json } = shopWith(writer);
  expect((await json([...GENERATE, "--no-state"])).document).toMatchObject({ drafts: { length: 20 }, dropped: [] });
  expect(materialOf(writer.requests[0]).world).toBeUndefined();
  expect(await json(GENERATE)).toMatchObject({ code: 0, document: { wanted: 0 } });
  expect(writer.requests).toHaveLength(2);
});

test("a model that fails midway loses no draft, and one that gives nothing usable is an error", async () => {
  const writer = await modelServer([
    reply({ id: "kept", input: "Refund 7", expect: refund("A-1", 7) }),
    { status: 401 },
    reply({ id: "idle", input: "Hi", expect: { calls: [] } }),
  ]);
  const { json, cli, read } = shopWith(writer);
  expect((await json(GENERATE)).document).toMatchObject({ stopped: expect.stringContaining("401"), costUsd: null });
  const saved = read("shop.drafts.json");
  expect(saved).toContain('"kept"');
  expect(await cli([...GENERATE, "--count", "1"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("No draft could be used"),
  });
  expect(read("shop.drafts.json")).toBe(saved);
});

test("the offer of a large state is small, hangs together, and holds nothing private", () => {
  const many = (make) => Object.fromEntries(Array.from({ length: 3000 }, (_, at) => make(at)));
  const { state, isPart } = offerOf({
    users: many((at) => [
      `u${at}`,
      { email: `u${at}@firma.pl`, password: "hunter", phone: 601234567, orders: [`o${2999 - at}`] },
    ]),
    orders: many((at) => [`o${at}`, { total: at }]),
    byMail: { "jan@firma.pl": { apiKey: "a1b2c3d4e5" } },
    currency: "EUR",
  });
  expect(isPart).toBe(true);
  expect(JSON.stringify(state).length).toBeLessThanOrEqual(MAX_OFFER);
  expect(JSON.stringify(state)).not.toMatch(/firma|hunter|601234567|a1b2/);
  expect(state).toMatchObject({
    users: { u0: { orders: ["o2999"] } },
    orders: { o2999: { total: 2999 } },
    currency: "EUR",
  });
  expect(JSON.stringify(offerOf(many((at) => [`order-${at}`, { total: at }])).state).length).toBeLessThanOrEqual(
    MAX_OFFER,
  );
});
