import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { run, suite, trialsOf } from "trialgate";
import { onTestFinished } from "vitest";
import { project } from "./support.js";

/** A loopback service. `answer(response, request)` gets `{ method, url, headers, body, number }`. */
export async function service(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: await text(incoming) };
    request.number = requests.push(request);
    answer(response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, requests };
}

export const sendJson = (response, body, status = 200, headers = {}) =>
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

/** Runs a suite of one task in this process. The result also has `all` its trials, and the first as `trial`. */
export async function runSuite(options, settings = {}) {
  const tasks = [{ id: "greet", input: "Hello.", expect: { says: "done" } }];
  const result = await run(suite("taped", { tasks, trials: 1, ...options }), { store: ":memory:", ...settings });
  const all = await trialsOf(result);
  return { ...result, all, trial: all[0] };
}

/** Records and replays suites in a folder of its own. `changes` are laid over `options`. */
export function deck(options) {
  const recordings = join(project().dir, "taped.recordings");
  const names = () => readdirSync(recordings).sort();
  const mode = (settings) => (changes, more) =>
    runSuite({ ...options, ...changes }, { recordings, ...settings, ...more });
  return {
    recordings,
    names,
    record: mode({ record: true }),
    replay: mode({ replay: true }),
    text: () =>
      names()
        .map((name) => readFileSync(join(recordings, name), "utf8"))
        .join(""),
  };
}
