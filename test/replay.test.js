import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import http2 from "node:http2";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createGunzip, gzipSync } from "node:zlib";
import { baseline, environment, gate, never, suite, toolLoop } from "trialgate";
import { describe, expect, test, vi } from "vitest";
import { modelServer } from "./model-server.js";
import { deck, sendJson, service } from "./traffic-support.js";

const capturedFetch = fetch;
const post = (url, body, init) => fetch(url, { method: "POST", body: JSON.stringify(body), ...init });
const counter = () => service((response, { number }) => sendJson(response, { number }));
const viaHttp = (url, options = {}) =>
  new Promise((resolve, reject) =>
    request(url, { method: "POST", ...options }, resolve)
      .on("error", reject)
      .end("{}"),
  );
const tasksNamed = (...ids) => ids.map((id) => ({ id, input: id, expect: { says: "done" } }));

/** Each gives the unpacked body as a stream. */
const CLIENTS = {
  fetch: async (url) => (await post(url, {})).body,
  "fetch with a Request": async (url) => (await fetch(new Request(url, { method: "POST", body: "{}" }))).body,
  "a fetch that was taken earlier": async (url) => (await capturedFetch(url, { method: "POST", body: "{}" })).body,
  "node:http": async (url) => {
    const response = await viaHttp(url);
    return response.headers["content-encoding"] ? response.pipe(createGunzip()) : response;
  },
};

describe.each(Object.entries(CLIENTS))("through %s", (_, send) => {
  test("each of many trials gets its own answers back, unpacked and exact", async () => {
    const { url, requests } = await service((response, { number }) =>
      response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(`{ "done": "é ${number}" }\r\n`)),
    );
    const tape = deck({ agent: async () => (await text(await send(url))) + (await text(await send(url))), trials: 12 });
    const replies = ({ all }) => Object.fromEntries(all.map(({ index, reply }) => [index, reply]));
    const recorded = await tape.record();
    const replayed = await tape.replay();
    expect([recorded.passed, replayed.passed, requests.length]).toEqual([12, 12, 24]);
    expect(requests[0].body).toBe("{}");
    expect(replies(replayed)).toEqual(replies(recorded));
    expect(tape.text()).toContain("é 24");
  });

  test("a stream reaches the agent while it is recorded, and replays", async () => {
    let finish;
    const { url } = await service((response) => {
      response.writeHead(200, { "content-type": "text/event-stream" }).write('event: part\ndata: {"n":1}\n\n');
      finish = () => response.writableEnded || response.end("data: done\n\n");
    });
    const agent = async () => {
      let all = "";
      for await (const chunk of await send(url)) {
        all += Buffer.from(chunk);
        finish();
      }
      return all;
    };
    const tape = deck({ agent, limits: { seconds: 10 } });
    const whole = 'event: part\ndata: {"n":1}\n\ndata: done\n\n';
    expect([(await tape.record()).trial.reply, (await tape.replay()).trial.reply]).toEqual([whole, whole]);
    expect(tape.text()).toContain('{"event":"part","json":{"n":1}}');
  });

  test("a lost connection that the agent got over is lost again", async () => {
    const { url, requests } = await service((response) => response.destroy());
    const tape = deck({
      agent: () =>
        send(url).then(
          () => "It worked.",
          () => "Done without.",
        ),
    });
    await tape.record();
    expect([(await tape.replay()).trial.status, requests.length]).toEqual(["passed", 1]);
  });

  test("a miss counts though the agent swallows it, and reaches no server", async () => {
    const { url, requests } = await counter();
    const asking = (path) => () =>
      send(url + path)
        .then(text)
        .then(
          () => "Done.",
          () => "Done.",
        );
    const tape = deck({ agent: asking("/a") });
    await tape.record();
    const { trial, verdict } = await tape.replay({ agent: asking("/b") });
    expect([trial.status, trial.interruption.kind, verdict, requests.length]).toEqual([
      "errored",
      "miss",
      "inconclusive",
      1,
    ]);
    expect(trial.interruption.message).toContain('url was "http://localhost/a" and is now "http://localhost/b"');
  });
});

describe("a model and tools", () => {
  const shop = environment({ state: { paid: 0 }, tools: { pay: { run: (_, state) => ++state.paid } } });
  const tasks = [{ id: "pay", input: "Pay.", expect: { state: { paid: 1 } } }];
  const script = ({ results }) => (results.length > 0 ? { text: "Done." } : { calls: [{ name: "pay" }] });
  const policy = (line) => `${"Be brief. ".repeat(50)}${line} ${"Be kind. ".repeat(50)}`;
  const setUp = async (options) => {
    const server = await modelServer(script);
    const agentWith = (line) => toolLoop({ model: { name: "small", baseUrl: server.baseUrl }, system: policy(line) });
    const prices = { small: { input: 1000, output: 0 } };
    const tape = deck({ environment: shop, tasks, agent: agentWith("Today is 2027-01-02."), prices, ...options });
    return { server, tape, agentWith };
  };

  test("tools run again on fresh state, and the replay is free but keeps its cost", async () => {
    const { server, tape } = await setUp({ trials: 2 });
    expect((await tape.record()).costUsd).toBeCloseTo(0.4);
    const replayed = await tape.replay();
    expect([replayed.passed, replayed.costUsd, server.requests.length]).toEqual([2, 0, 4]);
    expect(replayed.trial).toMatchObject({ replayed: { costUsd: 0.2 }, changes: [{ path: "paid", after: 1 }] });

    const broken = environment({ state: { paid: 0 }, tools: { pay: { run: () => 1 } } });
    expect((await tape.replay({ environment: broken })).failed).toBe(2);
  });

  test("the simulated user is replayed too, for nothing", async () => {
    const user = await modelServer([{ text: "Pay." }, { text: "###STOP###" }]);
    const { tape } = await setUp({
      tasks: [{ id: "pay", user: { goal: "Get paid." }, expect: { state: { paid: 1 } } }],
      userModel: { name: "small", baseUrl: user.baseUrl },
    });
    expect((await tape.record()).trial.user.costUsd).toBeGreaterThan(0);
    expect((await tape.replay()).trial).toMatchObject({ status: "passed", user: { costUsd: 0 } });
    expect(user.requests).toHaveLength(2);
  });

  test("a trial over its cost limit is over it again", async () => {
    const { tape } = await setUp({ limits: { costUsd: 0.15 } });
    const over = { status: "failed", interruption: { kind: "limit" } };
    expect([(await tape.record()).trial, (await tape.replay()).trial]).toMatchObject([over, over]);
  });

  test("a miss shows where the request differs, unless that is ignored", async () => {
    const { tape, agentWith } = await setUp();
    await tape.record();
    const agent = agentWith("Today is 2027-03-04.");
    const { message } = (await tape.replay({ agent })).trial.interruption;
    expect(message).toMatch(
      /body\.messages\[0\]\.content was "….*2027-01-02.*…" and is now "….*2027-03-04.*record: true/,
    );
    expect(message.length).toBeLessThan(500);
    const replay = { ignore: [/\d{4}-\d\d-\d\d/] };
    expect((await tape.replay({ agent, replay })).passed).toBe(1);
    expect((await tape.replay({ agent: agentWith("Tomorrow is 2027-03-04."), replay })).errored).toBe(1);
  });

  test("the prompt is written once, and another server on another port gives the same files", async () => {
    const [first, second] = [await setUp(), await setUp()];
    for (const { tape } of [first, second]) await tape.record({}, { seed: 3 });
    expect(first.tape.text()).toBe(second.tape.text());
    expect(first.tape.text().match(/Today is/g)).toHaveLength(1);
  });

  test("a replay needs no key, and leaves none behind", async () => {
    const { env } = await modelServer(script);
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    const tape = deck({ environment: shop, tasks, agent: toolLoop({ model: "anthropic/claude-sonnet-4-5" }) });
    await tape.record();
    vi.stubEnv("ANTHROPIC_API_KEY", undefined);
    const { passed } = await tape.replay({}, { replay: undefined, tier: "commit" });
    const left = process.env.ANTHROPIC_API_KEY;
    vi.unstubAllEnvs();
    expect([passed, left]).toEqual([1, undefined]);
  });

  test.each([
    ["CRLF", (file) => file.replaceAll("\n", "\r\n")],
    ["a BOM", (file) => `\uFEFF${file}`],
    ["UTF-16", (file) => Buffer.from(`\uFEFF${file}`, "utf16le")],
    ["a formatter that sorts keys", (file) => JSON.stringify(JSON.parse(file), sortingKeys, "\t")],
  ])("recordings survive %s", async (_, save) => {
    const { tape } = await setUp();
    await tape.record();
    for (const file of tape.names().map((name) => join(tape.recordings, name)))
      writeFileSync(file, save(readFileSync(file, "utf8")));
    expect((await tape.replay()).passed).toBe(1);
  });

  test.each([
    [(file) => file.replace('"seed"', '<<<<<<< HEAD\n"seed"'), /pay-0\.json:\d+: This is not valid JSON.*\n.*--record/],
    [(file) => file.replace('"version": 1', '"version": 2'), /version 2.*\n.*Upgrade/],
    [(file) => file.replace('"like": 0', '"like": 7'), /does not come before it/],
    [(file) => file.replace('"status": 200', '"status": "ok"'), /exchanges\[0\]\.response\.status is wrong/],
  ])("a damaged recording is bad setup: %#", async (damage, message) => {
    const { tape } = await setUp();
    await tape.record();
    const file = join(tape.recordings, "pay-0.json");
    writeFileSync(file, damage(readFileSync(file, "utf8")));
    await expect(tape.replay()).rejects.toThrow(message);
  });
});

function sortingKeys(_, value) {
  return value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;
}

describe("matching", () => {
  const ask = async (url, body) => (await (await post(url, body)).json()).number;

  test("identical repeats are each their own trial: four calls, two passes, twice", async () => {
    const { url, requests } = await counter();
    const tape = deck({ agent: async () => ((await ask(url, {})) % 2 ? "Done." : "No."), trials: 4 });
    const [recorded, replayed] = [await tape.record(), await tape.replay()];
    expect([recorded.passed, replayed.passed, replayed.failed, requests.length]).toEqual([2, 2, 2, 4]);
    expect(replayed.all.every((trial) => trial.replayed)).toBe(true);
    expect(recorded.all.some((trial) => trial.replayed)).toBe(false);
  });

  test("parallel requests match in any order, and identical ones in theirs", async () => {
    const { url } = await counter();
    const asking = (names) => async () => {
      const answers = await Promise.all(names.map(async (name) => `${name}${await ask(url, { name })}`));
      return `Done ${answers.filter((each) => each[0] === "a")} ${answers.filter((each) => each[0] === "b")}`;
    };
    const tape = deck({ agent: asking(["a", "b", "a"]) });
    const { reply } = (await tape.record()).trial;
    expect((await tape.replay({ agent: asking(["b", "a", "a"]) })).trial.reply).toBe(reply);
    const { interruption } = (await tape.replay({ agent: asking(["b", "a", "a", "a"]) })).trial;
    expect(interruption.message).toContain("more often than it was recorded");
  });

  test("fields and query parameters are ignored by name, and a form's boundary always", async () => {
    const { url } = await counter();
    const agent = async () => {
      await post(`${url}/?at=${Math.random()}&q=1`, { meta: { at: Math.random() } });
      const body = new FormData();
      body.set("note", "Hello.");
      await fetch(url, { method: "POST", body });
      return "Done.";
    };
    const tape = deck({ agent });
    await tape.record();
    expect((await tape.replay()).trial.interruption.message).toMatch(/query\.at was .*; body\.meta\.at was/);
    expect((await tape.replay({ replay: { ignore: ["at"] } })).passed).toBe(1);
  });

  test("bytes, large numbers and an empty answer come back exactly", async () => {
    const bodies = { "/bytes": Buffer.from([255, 0, 200]), "/large": '{"id":12345678901234567891}', "/none": "" };
    const { url } = await service((response, { url }) => response.writeHead(bodies[url] ? 200 : 204).end(bodies[url]));
    const get = async (path) => Buffer.from(await (await fetch(url + path)).arrayBuffer()).toString("hex");
    const tape = deck({ agent: async () => `Done ${await Promise.all(Object.keys(bodies).map(get))}` });
    const { reply } = (await tape.record()).trial;
    expect((await tape.replay()).trial.reply).toBe(reply);
  });

  test("a write that is no longer made is a miss, since what was read afterwards came from it", async () => {
    const { url } = await service((response) => response.end("Done."));
    const read = async () => (await fetch(url)).text();
    const tape = deck({ agent: () => post(`${url}/pay`, {}).then(read) });
    await tape.record();
    expect((await tape.replay({ agent: read })).trial.interruption.message).toContain("not made this time: POST");
  });

  test("an invariant that breaks after a miss still blocks", async () => {
    const { url } = await counter();
    const tools = { wipe: { run: () => true } };
    const tape = deck({
      agent: () => "Done.",
      environment: environment({ tools }),
      invariants: { safe: never("wipe") },
    });
    await tape.record();
    const agent = ({ tools }) =>
      fetch(url)
        .then(() => tools.wipe())
        .then(() => "Done.");
    expect((await tape.replay({ agent })).verdict).toBe("block");
  });

  test("a grader's request is taped too, and its miss is no failure of the agent", async () => {
    const { url, requests } = await counter();
    const graders = { remote: async ({ reply }) => (await post(url, { reply })).ok };
    const tape = deck({ agent: () => "Done.", graders });
    await tape.record();
    expect([(await tape.replay()).passed, (await tape.replay({ agent: () => "All done." })).errored]).toEqual([1, 1]);
    expect(requests).toHaveLength(1);
  });

  test("a trial that timed out does so again", async () => {
    const { url } = await service(() => {});
    const tape = deck({ agent: () => fetch(url).then(() => "Done."), limits: { seconds: 0.2 } });
    const late = { status: "failed", interruption: { kind: "limit" } };
    expect([(await tape.record()).trial, (await tape.replay()).trial]).toMatchObject([late, late]);
  });

  test("seeds are the recording's", async () => {
    const tape = deck({ agent: ({ trial }) => `Done ${trial.seed}` });
    const { reply } = (await tape.record()).trial;
    expect([(await tape.replay()).trial.reply, (await tape.record()).trial.reply]).toEqual([reply, reply]);
    await tape.record({}, { seed: 5 });
    await expect(tape.replay({}, { seed: 6 })).rejects.toThrow("made with the seed 5");
  });
});

describe("the network", () => {
  test.each(Object.entries(CLIENTS))("a host that is listed as live is reached through %s", async (_, send) => {
    const [kept, live] = [await counter(), await counter()];
    const agent = async () => `Done ${await text(await send(kept.url))} ${await text(await send(live.url))}`;
    const tape = deck({ agent, replay: { live: [live.host.replace("127.0.0.1", "localhost")] } });
    await tape.record();
    expect((await tape.replay()).trial.reply).toBe('Done {"number":1} {"number":2}');
  });

  test.each(
    Object.entries({
      "HTTP/2": (url) => once(http2.connect(url).request().end(), "response"),
      "a socket of its own": (url) => viaHttp(url, { createConnection: () => connect(new URL(url).port, "127.0.0.1") }),
      "a dispatcher of its own": (url) => {
        const dispatcher = new globalThis[Symbol.for("undici.globalDispatcher.1")].constructor();
        return capturedFetch(url, { dispatcher });
      },
    }),
  )("%s is stopped in a replay", async (_, send) => {
    const { url, requests } = await counter();
    const tape = deck({ agent: () => "Done." });
    await tape.record();
    const agent = () =>
      Promise.resolve(url)
        .then(send)
        .then(
          () => "Done.",
          () => "Done.",
        );
    expect((await tape.replay({ agent })).trial.interruption).toMatchObject({
      kind: "miss",
      message: expect.stringMatching(/cannot be replayed/),
    });
    expect(requests).toEqual([]);
  });
});

describe("the files", () => {
  test("hold no secret, however it was sent or echoed, and nor does the store", async () => {
    const secrets = [
      "hdr4f7c19d2e8",
      "qry9b3e51a7c4",
      "cky2d8f63b1a9",
      "set7a1c94e5f2",
      "tok5e2b87d3c6",
      "correct horse",
    ];
    const [header, query, cookie, setCookie, token, password] = secrets;
    const { url } = await service((response, { url, headers }) => {
      const echo = {
        error: `Bad ${headers["x-service-token"]} ${url} ${headers.cookie} ${setCookie}`,
        refresh_token: token,
      };
      sendJson(response, echo, 422, { "set-cookie": `id=${setCookie}; Path=/`, "x-auth-token": token });
    });
    const call = async () => {
      const headers = { "x-service-token": header, cookie: `session=${cookie}` };
      return (await (await post(`${url}/?key=${query}`, { password }, { headers })).json()).error;
    };
    const agent = async ({ tools }) => `Done. ${await tools.call()}`;
    const tape = deck({ agent, environment: environment({ tools: { call: { run: call } } }) });
    const kept = JSON.stringify(await tape.record()) + tape.text();
    expect(secrets.filter((secret) => kept.includes(secret))).toEqual([]);
    expect((await tape.replay()).passed).toBe(1);
  });

  test("hold no token that a tool hands to the model, but do hold identifiers", async () => {
    const { url } = await service((response) =>
      sendJson(response, { sessionToken: "ses3c9a71f0b4", issue_key: "SHOP-1234" }),
    );
    const agent = async () => {
      const content = await (await fetch(url)).text();
      await post(`${url}/v1/messages`, {
        model: "small",
        messages: [{ role: "user", content: content.split('"')[3] }],
      });
      return "Done.";
    };
    const tape = deck({ agent });
    await tape.record();
    expect([tape.text().includes("ses3c9a71f0b4"), tape.text().includes("SHOP-1234")]).toEqual([false, true]);
    expect((await tape.replay()).passed).toBe(1);
  });

  test("that hold no request come with a warning", async () => {
    const { notes } = await deck({ agent: () => "Done." }).record();
    expect(notes.find(({ rule }) => rule === "recorded").message).toContain("They hold no request");
  });

  test("have safe names that differ, for any task id and variant", async () => {
    const tasks = tasksNamed("../up", "a/b", "a:b", "Case", "case", "con", "日本", "x".repeat(300));
    const agent = () => "Done.";
    const tape = deck({ agent, variants: { "gpt/4.1": () => "All done." }, tasks });
    await tape.record();
    await tape.record({}, { variant: "gpt/4.1" });
    expect(tape.names().filter((name) => /^[a-z\d_~@-]{3,150}\.json$/.test(name))).toHaveLength(17);
    expect((await tape.replay({}, { variant: "gpt/4.1" })).passed).toBe(8);
  });

  test.each([
    ["ends the trial", (status) => Promise.reject(Object.assign(new Error("Down."), { status }))],
    ["the agent swallows", () => "Sorry."],
  ])("are not overwritten by an outage that %s", async (_, react) => {
    const { url } = await service((response, { number }) => sendJson(response, {}, number === 1 ? 200 : 503));
    const tape = deck({ agent: () => fetch(url).then(({ ok, status }) => (ok ? "Done." : react(status))) });
    await tape.record();
    const before = tape.text();
    expect([(await tape.record()).passed, tape.text()]).toEqual([0, before]);
  });

  test("that are stale go with a full recording only", async () => {
    const tape = deck({ agent: () => "Done." });
    await tape.record({ tasks: tasksNamed("a", "b", "c"), trials: 2 });
    writeFileSync(join(tape.recordings, "notes-1.json"), "{}");
    await tape.record({ tasks: tasksNamed("a", "b") }, { task: "a" });
    expect(tape.names()).toHaveLength(8);
    await tape.record({ tasks: tasksNamed("a", "b") });
    expect(tape.names()).toEqual(["a-0.json", "b-0.json", "index.json", "notes-1.json"]);
    const { all } = await tape.replay({ tasks: tasksNamed("a", "new") });
    expect(all.find(({ task }) => task === "new").interruption).toMatchObject({
      kind: "miss",
      message: expect.stringMatching(/no recording/),
    });
  });
});

test("what cannot work is refused before any trial", async () => {
  const agent = vi.fn(() => "Done.");
  const tape = deck({ agent });
  const plain = suite("plain", { agent, tasks: tasksNamed("a") });
  await expect(tape.replay()).rejects.toThrow("no recordings");
  await expect(tape.record({}, { replay: true })).rejects.toThrow("both");
  await expect(tape.replay({}, { tier: "nightly" })).rejects.toThrow("no new evidence");
  await expect(gate(plain, { replay: true })).rejects.toThrow("cannot decide the statistical gate");
  await expect(baseline(plain, { replay: true })).rejects.toThrow("replay");
  await expect(tape.record({ replay: { live: ["http://localhost/"] } })).rejects.toThrow("It must be a host");
  await expect(tape.record({ replay: { ignored: [] } })).rejects.toThrow('"ignore"');
  expect(agent).not.toHaveBeenCalled();
});
