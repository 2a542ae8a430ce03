import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { mcpEnvironment } from "trialgate";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { notesServer } from "./mcp-notes-server.js";
import { project, root } from "./support.js";
import { idle, isRunning, play, refusalOf } from "./worlds-support.js";

const command = [process.execPath, join(root, "test/mcp-notes-server.js")];
const snapshot = async (server) => ({ notes: JSON.parse(await server.read("notes://all")) });
const ADD = [{ name: "add", args: { text: "b" } }];
const add = (tools) => tools.add({ text: "b" });

describe("a command", () => {
  test("gives each trial a fresh server, whose errors are refusals and whose processes end", async () => {
    vi.stubEnv("SHOP_DSN", "not-for-the-server");
    onTestFinished(vi.unstubAllEnvs);
    const setup = (server, { state }) => state && server.call("add", { text: state.first });
    const world = mcpEnvironment({
      command,
      env: ({ dir }) => ({ DATA: dir }),
      only: ["add", "about"],
      setup,
      snapshot,
    });
    const offered = [];
    const agent = async (tools, { trial }) => {
      offered.push([Object.keys(tools), tools.add.description]);
      await tools.about();
      await refusalOf(tools.add({ text: "a" }));
      await refusalOf(tools.add({ text: 1 }));
      if (trial.index === 0) await add(tools);
    };
    const { trials, seen } = await play(world, agent, {
      task: { state: { first: "a" }, expect: { actions: ADD } },
      trials: 2,
      concurrency: 1,
    });
    expect(trials.map(({ status }) => status)).toEqual(["passed", "failed"]);
    expect(offered[0]).toEqual([["add", "about"], "Add a note."]);
    expect(seen[0].calls.slice(1)).toMatchObject([
      { status: "refused", error: "It is there already." },
      { status: "invalid" },
      { status: "ok", result: "Note 2" },
    ]);
    const { pids, env } = seen[0].calls[0].result;
    expect(await Promise.all(pids.map(isRunning))).toEqual([false, false]);
    expect([env.SHOP_DSN, typeof env.DATA, existsSync(env.DATA)]).toEqual([undefined, "string", false]);
  });

  test("data that outlives the server passes no later trial", async () => {
    const file = join(project({ "notes.txt": "" }).dir, "notes.txt");
    const world = mcpEnvironment({ command, snapshot: () => ({ notes: readFileSync(file, "utf8") }) });
    const onlyFirst = (_tools, { trial }) => trial.index === 0 && writeFileSync(file, "b");
    const settings = { task: { expect: { state: { notes: "b" } } }, trials: 2, concurrency: 1 };
    const { trials } = await play(world, onlyFirst, settings);
    expect(trials.map(({ status }) => status)).toEqual(["passed", "errored"]);
    expect(trials[1].interruption.message).toContain("keep its data in `dir`");
  });

  test("a server that dies is a broken tool, and one that does not start is bad setup", async () => {
    const { trial } = await play(mcpEnvironment({ command }), (tools) => refusalOf(tools.die()));
    expect(trial).toMatchObject({ status: "errored", interruption: { kind: "broken" } });
    expect(trial.interruption.message).toContain("The MCP server ended with exit code 7. Out of ink.");
    await expect(play(mcpEnvironment({ command: ["no-such-server"] }), idle)).rejects.toThrow(/could not be started/);
    await expect(play(mcpEnvironment({ command: "echo No key. >&2" }), idle)).rejects.toThrow(/exit code 0. No key/);
  });
});

describe("a URL", () => {
  async function served() {
    const [notes, headers] = [[], []];
    const handle = toNodeHandler(createMcpHandler(() => notesServer(notes)));
    const http = createServer(
      (request, response) => headers.push(request.headers.authorization) && handle(request, response),
    );
    await once(http.listen(0, "127.0.0.1"), "listening");
    const stop = () => http.close().closeAllConnections();
    onTestFinished(stop);
    return { options: { url: `http://127.0.0.1:${http.address().port}/mcp`, shared: true }, notes, headers, stop };
  }

  test("must be declared as shared, and never gets reference actions", async () => {
    const { options, notes, headers } = await served();
    await expect(play(mcpEnvironment({ url: options.url }), idle)).rejects.toThrow(/add `shared: true`/);
    expect(headers).toEqual([]);
    const task = { expect: { actions: ADD } };
    await expect(play(mcpEnvironment({ ...options, snapshot }), add, { task })).rejects.toThrow(/Trials share/);
    expect(notes).toEqual([]);
  });

  test("an earlier trial's work passes no check of the state", async () => {
    const { options } = await served();
    const settings = { task: { expect: { state: { notes: ["b"] } } }, trials: 3 };
    const onlyFirst = (tools, { trial }) => trial.index === 0 && add(tools);
    const leaky = await play(mcpEnvironment({ ...options, snapshot }), onlyFirst, settings);
    expect(leaky.result).toMatchObject({ passed: 1, errored: 2 });
    const reset = await play(
      mcpEnvironment({ ...options, snapshot, setup: (server) => server.call("clear") }),
      onlyFirst,
      settings,
    );
    expect(reset.result).toMatchObject({ passed: 1, failed: 2 });
  });

  test("another run does not reset the server under a trial", async () => {
    const { options } = await served();
    const world = mcpEnvironment({ ...options, snapshot, setup: (server) => server.call("clear") });
    let other;
    const agent = async (tools) => {
      await add(tools);
      other = play(world, idle);
      await Promise.race([other, sleep(400)]);
    };
    const { trial } = await play(world, agent, { task: { expect: { unchanged: true } } });
    expect([trial.status, (await other).trial.status]).toEqual(["failed", "passed"]);
  });

  test("without a snapshot, checks of the state are refused", async () => {
    const world = mcpEnvironment((await served()).options);
    for (const check of [{ unchanged: true }, { state: { notes: [] } }, { actions: [] }]) {
      await expect(play(world, idle, { task: { expect: check } })).rejects.toThrow(/There is no state to check/);
    }
    const { trial } = await play(world, add, { graders: { same: ({ after }) => Object.keys(after).length === 0 } });
    expect(trial.status).toBe("errored");
    expect(trial.grades[0].reason).toContain("snapshot()");
  });

  test("headers are sent and kept secret, and a lost server fails no agent", async () => {
    const { options, headers, stop } = await served();
    const world = mcpEnvironment({ ...options, headers: { Authorization: "Token 5ecret-0f-notes" } });
    const { trial } = await play(world, (tools) => tools.add({ text: "5ecret-0f-notes" }));
    expect(new Set(headers)).toEqual(new Set(["Token 5ecret-0f-notes"]));
    expect(JSON.stringify(trial)).not.toContain("5ecret");
    const lost = await play(world, (tools) => refusalOf(stop() ?? add(tools)));
    expect(lost.trial.status).toBe("errored");
  });

  test("mistaken options are named", async () => {
    const { options } = await served();
    await expect(play(mcpEnvironment({ ...options, only: ["ad"] }), idle)).rejects.toThrow(/Did you mean "add"/);
    await expect(play(mcpEnvironment({ ...options, command }), idle)).rejects.toThrow(/exactly one server/);
    await expect(play(mcpEnvironment({ command, env: { KEY: undefined } }), idle)).rejects.toThrow(
      /env.KEY: It is not text/,
    );
  });
});
