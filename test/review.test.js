import { chmodSync, readFileSync, renameSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addDrafts, readDrafts, readRejectedDrafts } from "../src/curation/drafts.ts";
import { project } from "./support.js";
import { hasPty, inTerminal } from "./terminal.js";

const EVAL = `import { environment, suite } from "trialgate";
const shop = environment({ state: {}, tools: { refund: { run: () => "done" } } });
export default suite("shop", { environment: shop, agent: () => "yes", tasks: "tasks.jsonl" });`;
const FIRST = '{"id":"first","input":"Hello","expect":{"says":"yes"}}\n';

const draft = (id, more) => ({
  task: { id, input: `About ${id}?`, expect: { says: "yes" }, ...more },
  origin: { kind: "generated", model: "openai/writer" },
});
const lineOf = ({ task }) => `${JSON.stringify({ ...task, synthetic: true })}\n`;
const idsOf = (drafts) => drafts.map(({ task }) => task.id);

async function shop(drafts) {
  const folder = project({ "shop.eval.js": EVAL, "tasks.jsonl": FIRST });
  await addDrafts(folder.dir, "shop", drafts);
  return folder;
}

test("only an accepted draft reaches a run, and a rejected one is not drafted again", async () => {
  const { dir, json, read } = await shop([draft("a"), draft("b"), draft("c")]);
  expect((await json(["run"])).run.tasks).toBe(1);
  const { code, document } = await json(["review", "--accept", "a", "--reject", "b"]);
  expect([code, document.accepted, document.rejected, idsOf(document.drafts)]).toEqual([0, ["a"], ["b"], ["c"]]);
  expect(read("tasks.jsonl")).toBe(FIRST + lineOf(draft("a")));

  const again = [draft("other-name", { input: "about  B" }), draft("b", { input: "Something new" })];
  expect(idsOf(await addDrafts(dir, "shop", again))).toEqual(["b-2"]);
});

test("a draft is checked like any task, and a mistyped id changes nothing", async () => {
  const wrong = [draft("tool", { expect: { calls: [{ name: "refnd" }] } }), draft("first"), draft("fine")];
  wrong.push(draft("idle", { expect: { unchanged: true } }));
  const { dir, cli, read } = await shop(wrong);
  expect((await cli(["review", "--accept", "fine", "--reject", "tol"])).stderr).toContain('Did you mean "tool"?');
  expect(read("tasks.jsonl")).toBe(FIRST);

  const { code, stderr } = await cli(["review", ...idsOf(wrong).flatMap((id) => ["--accept", id])]);
  expect(code).toBe(3);
  expect(stderr).toMatch(/shop.drafts.json: task "tool"[\s\S]*Did you mean "refund"[\s\S]*Duplicate id/);
  expect(stderr).toContain('task "idle": An agent that does and says nothing passes.');
  expect(read("tasks.jsonl")).toBe(FIRST + lineOf(draft("fine")));
  expect(idsOf(await readDrafts(dir, "shop"))).toEqual(["tool", "first", "idle"]);
});

test("after a kill between the two files, the draft counts as accepted and is not doubled", async () => {
  const { dir, json, read, write } = await shop([draft("a")]);
  write("tasks.jsonl", FIRST + lineOf(draft("a")));
  expect((await json(["review"])).document.drafts).toEqual([]);
  expect((await json(["review", "--accept", "a"])).code).toBe(0);
  expect(read("tasks.jsonl")).toBe(FIRST + lineOf(draft("a")));
  expect(await readDrafts(dir, "shop")).toEqual([]);
});

test("two reviews at once lose nothing", async () => {
  const { dir, cli, read } = await shop([draft("a"), draft("b")]);
  await Promise.all(["a", "b"].map((id) => cli(["review", "--accept", id])));
  expect(
    read("tasks.jsonl")
      .match(/(?<="id":")\w+/g)
      .sort(),
  ).toEqual(["a", "b", "first"]);
  expect(await readDrafts(dir, "shop")).toEqual([]);
});

test("a drafts file keeps its link and its mode", async () => {
  const { dir } = await shop([draft("a")]);
  const [link, kept] = [join(dir, "shop.drafts.json"), join(dir, "kept.json")];
  renameSync(link, kept);
  symlinkSync(kept, link);
  chmodSync(kept, 0o600);
  await addDrafts(dir, "shop", [draft("b")]);
  expect(JSON.parse(readFileSync(kept)).drafts).toHaveLength(2);
  expect(statSync(kept).mode & 0o777).toBe(0o600);
});

test("drafts of format version 1 open", async () => {
  const stored = readFileSync(new URL("stored/version-1/shop.drafts.json", import.meta.url));
  const { dir } = project({ "shop.drafts.json": stored });
  expect(idsOf(await readDrafts(dir, "shop"))).toEqual(["weather"]);
  expect(idsOf(await readRejectedDrafts(dir, "shop"))).toEqual(["joke"]);
});

test.skipIf(!hasPty)("in a terminal: edit, accept, reject, skip, quit", async () => {
  const folder = await shop(["a", "b", "c", "d"].map((id) => draft(id)));
  // The first edit breaks the JSON, and the second goes on from there.
  folder.write(
    "editor.cjs",
    `const [fs, file] = [require("fs"), process.argv[2]];
    const text = fs.readFileSync(file, "utf8");
    fs.writeFileSync(file, text.includes("!") ? text.replace("!", "") : "!" + text.replace("About a", "Edited"));`,
  );
  const keys = ["e\r", "e\r", "a\r", "r\r", "s\r", "q\r"];
  const { code, screen } = await inTerminal(folder, ["review"], keys, { VISUAL: "", EDITOR: "node editor.cjs" });
  expect(code).toBe(0);
  expect(screen).toMatch(/not valid JSON[\s\S]*Edited\?[\s\S]*draft 4 of 4[\s\S]*2 drafts left/);
  expect(folder.read("tasks.jsonl")).toBe(FIRST + lineOf(draft("a", { input: "Edited?" })));
  expect(idsOf(await readRejectedDrafts(folder.dir, "shop"))).toEqual(["b"]);
});
