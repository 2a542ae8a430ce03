import { once } from "node:events";
import { createServer, request } from "node:http";
import { command } from "trialgate";
import { expect, onTestFinished, test } from "vitest";
import { modelServer } from "./model-server.js";
import { deck, runSuite } from "./traffic-support.js";

const ASK = `fetch(process.env.OPENAI_BASE_URL + "/chat/completions", {
  method: "POST", body: JSON.stringify({ model: "gpt-4.1", messages: [] }),
}).then((answer) => answer.json()).then(({ choices }) => console.log(choices[0].message.content))`;
/** 127.0.0.1 by another name, so that it counts as a distant host. */
const DISTANT = "[::ffff:7f00:1]";
const names = ["http_proxy", "https_proxy", "all_proxy", "no_proxy"].flatMap((name) => [name, name.toUpperCase()]);
const unset = Object.fromEntries(names.map((name) => [name, undefined]));

/** A model, and a proxy that passes plain requests on to it and refuses tunnels. */
async function network() {
  const model = await modelServer([{ text: "Done." }]);
  const seen = [];
  const proxy = createServer((incoming, response) => {
    const { method, url, headers } = incoming;
    seen.push({ method, url, login: headers["proxy-authorization"] });
    const passBack = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request(`${model.baseUrl}/chat/completions`, { method }, passBack));
  }).on("connect", ({ method, url }, socket) => {
    seen.push({ method, url });
    socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close().closeAllConnections());
  const distant = model.baseUrl.replace("127.0.0.1", DISTANT);
  const agent = (env) => command(["node", "-e", ASK], { env: { ...unset, OPENAI_BASE_URL: distant, ...env } });
  return { model, seen, distant, agent, host: `127.0.0.1:${proxy.address().port}` };
}

test("model calls go through the agent's proxy, and are counted, recorded and replayed", async () => {
  const { seen, distant, agent, host } = await network();
  const tape = deck({ agent: agent({ HTTP_PROXY: `http://ada:open-sesame@${host}` }) });
  expect((await tape.record()).trial).toMatchObject({ status: "passed", usage: { inputTokens: 100 } });
  expect((await tape.replay()).trial.status).toBe("passed");
  const login = `Basic ${btoa("ada:open-sesame")}`;
  expect(seen).toEqual([{ method: "POST", url: `${distant}/chat/completions`, login }]);
  expect(tape.text()).not.toMatch(/open-sesame|Basic/);
});

test("loopback and the hosts of NO_PROXY are reached directly", async () => {
  const { model, seen, agent, host } = await network();
  for (const env of [
    { NO_PROXY: DISTANT },
    { no_proxy: "a.example,1.2.3.4/99,127.0.0.0/8" },
    { OPENAI_BASE_URL: model.baseUrl },
  ])
    expect((await runSuite({ agent: agent({ http_proxy: host, ...env }) })).trial.status).toBe("passed");
  expect(seen).toEqual([]);
});

test("a proxy that refuses the tunnel is an outage, and no fault of the agent", async () => {
  const { seen, distant, agent, host } = await network();
  const { trial } = await runSuite({
    agent: agent({ HTTPS_PROXY: host, OPENAI_BASE_URL: distant.replace("http", "https") }),
  });
  expect(trial).toMatchObject({ status: "errored", interruption: { message: expect.stringContaining("407") } });
  expect(seen[0]).toEqual({ method: "CONNECT", url: new URL(distant).host });
});

test("a proxy of an unknown kind is bad setup, and its address is not shown", async () => {
  const { agent, host } = await network();
  const error = await runSuite({ agent: agent({ ALL_PROXY: `ftp://ada:open-sesame@${host}` }) }).catch((e) => e);
  expect(error.message).toMatch(/ALL_PROXY is no http/);
  expect(error.message).not.toContain("open-sesame");
});
