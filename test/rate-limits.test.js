import { setTimeout as sleep } from "node:timers/promises";
import { toolLoop } from "trialgate";
import { expect, test } from "vitest";
import { modelServer } from "./model-server.js";
import { play } from "./plot-support.js";
import { shopEval } from "./shop.js";
import { project } from "./support.js";

const task = { input: "Hello", expect: { says: "Hi" } };
const tooMany = (headers) => ({ status: 429, headers });

/** A model that serves three requests at a time, and refuses the rest. */
async function narrowModel(headers) {
  let busy = 0;
  let refused = 0;
  const server = await modelServer(async () => {
    if (busy === 3) {
      refused += 1;
      return tooMany(headers);
    }
    busy += 1;
    await sleep(10);
    busy -= 1;
    return { text: "Hi" };
  });
  return { ...server, refused: () => refused };
}

const fetching = `async ({ signal }) => {
  const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body: '{"messages":[]}', signal });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status, headers: response.headers });
  return response.text();
}`;

test("the tool loop slows down under a rate limit, and loses no trial", async () => {
  const server = await narrowModel({ "retry-after-ms": "20" });
  const agent = toolLoop({ model: { name: "m", baseUrl: server.baseUrl } });
  const { result, trials } = await play(task, agent, { trials: 200, concurrency: 20 });
  expect(result).toMatchObject({ verdict: "pass", passed: 200 });
  expect(trials.filter(({ retries }) => retries)).toEqual([]);
  // At full concurrency, some 17 would be refused for every 6 that get through.
  expect(server.refused()).toBeLessThan(250);
});

test.each([
  ["with Retry-After", { "retry-after-ms": "20" }, 150],
  ["without it", {}, 12],
])("your own agent starts again after each 429 %s, more slowly", async (_how, headers, trials) => {
  const server = await narrowModel(headers);
  const { json } = project({
    "shop.eval.js": shopEval(`agent: ${fetching}, tasks: [{ id: "a", ...${JSON.stringify(task)} }], concurrency: 12`),
  });
  const { run, code } = await json(["run", "--trials", String(trials)], server.env);
  expect({ code, ...run }).toMatchObject({ code: 0, passed: trials, errored: 0 });
  expect(server.refused()).toBeGreaterThan(0);
  expect(server.refused()).toBeLessThan(Math.max(trials, 40));
});

test("a rate limit that never lifts stops the run, and is charged to no one", async () => {
  const server = await modelServer([tooMany({ "retry-after-ms": "1" })]);
  const agent = toolLoop({ model: { name: "m", baseUrl: server.baseUrl } });
  const { result } = await play(task, agent, { trials: 100, concurrency: 4 });
  expect(result).toMatchObject({ verdict: "inconclusive", passed: 0, failed: 0 });
  expect(result.trials).toBeLessThanOrEqual(4);
});

/** Repeats a refused request after `waitMs`, as a vendor's SDK does, and tells no one. */
const retrying = (waitMs) => `async () => {
  const ask = () => fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body: '{"messages":[]}' });
  let response = await ask();
  if (!response.ok) response = await new Promise((resolve) => setTimeout(resolve, ${waitMs})).then(ask);
  return response.text();
}`;

test("the wait of an agent that repeats a request by itself is not its time", async () => {
  const server = await modelServer([tooMany({ "retry-after-ms": "20" }), { text: "Hi" }]);
  const { json } = project({
    "shop.eval.js": shopEval(
      `agent: ${retrying(1500)}, tasks: [{ id: "a", ...${JSON.stringify(task)} }], limits: { seconds: 1 }`,
    ),
  });
  expect((await json(["run", "--trials", "1"], server.env)).run).toMatchObject({ passed: 1 });
  expect(server.requests).toHaveLength(2);
});

test.each([
  ["apologises", async (response) => (response.ok ? "Hi" : "Sorry.")],
  ["stumbles", async (response) => (await response.json()).choices[0].message.content],
])("an agent that %s after a 429 starts again", async (_how, read) => {
  const { baseUrl } = await modelServer([tooMany({ "retry-after-ms": "1" }), { text: "Hi" }]);
  const agent = () => fetch(`${baseUrl}/chat/completions`, { method: "POST", body: '{"messages":[]}' }).then(read);
  expect((await play(task, agent)).trial).toMatchObject({ status: "passed", retries: [expect.anything()] });
});

test("an agent that hangs once its request has got through still times out", async () => {
  const { baseUrl } = await modelServer([tooMany({ "retry-after-ms": "1" }), { text: "Hi" }]);
  const ask = () => fetch(`${baseUrl}/chat/completions`, { method: "POST", body: '{"messages":[]}' });
  const agent = () =>
    ask()
      .then(ask)
      .then(() => new Promise(() => {}));
  const { trial } = await play(task, agent, { limits: { seconds: 0.3 } });
  expect(trial).toMatchObject({ status: "failed", interruption: { kind: "limit" } });
});
