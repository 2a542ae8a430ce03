import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { describe, expect, test } from "vitest";
import { project } from "./support.js";

describe("what was stored in format version 1", () => {
  const stored = (name) => readFileSync(new URL(`stored/version-1/${name}`, import.meta.url), "utf8");
  const exported = stored("gate.jsonl")
    .trimEnd()
    .split("\n")
    .slice(1)
    .map((line) => JSON.parse(line));

  test("a baseline still pairs with its unchanged suite, fingerprint for fingerprint", async () => {
    const { json } = project({ "shop.eval.js": stored("shop.js"), "shop.baseline.json": stored("shop.baseline.json") });
    expect((await json(["gate"])).run).toMatchObject({ verdict: "pass", comparison: { pairedTasks: 6 } });
  });

  test("an export imports whole", async () => {
    const { json, trials } = project({ "gate.jsonl": stored("gate.jsonl") });
    expect((await json(["import", "gate.jsonl"])).run).toMatchObject({ verdict: "pass", trials: exported.length });
    expect(await trials()).toMatchObject(exported);
  });

  test("a recording replays", async () => {
    const names = ["till.recordings/index.json", "till.recordings/pay-0.json"];
    const { json } = project({
      "till.eval.js": stored("till.js"),
      ...Object.fromEntries(names.map((name) => [name, stored(name)])),
    });
    const { run } = await json(["run", "--replay"], { OPENAI_BASE_URL: "http://127.0.0.1:9/v1", OPENAI_API_KEY: "" });
    expect(run).toMatchObject({ verdict: "pass", passed: 1, toolCalls: 1 });
  });

  test("a store opens whole", async () => {
    const { dir, json, trials } = project();
    mkdirSync(join(dir, ".trialgate"));
    const db = new Database(join(dir, ".trialgate/store.db"));
    db.exec(stored("store.sql"));
    db.close();
    expect((await json(["report"])).run).toMatchObject({ verdict: "pass", trials: exported.length });
    expect(await trials()).toMatchObject(exported);
  });
});
