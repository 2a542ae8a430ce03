import { readFileSync } from "node:fs";
import { join } from "node:path";
import { run, suite, trialsOf } from "trialgate";
import { describe, expect, test } from "vitest";
import { readTasks } from "../examples/bfcl/read.ts";
import { modelServer } from "./model-server.js";
import { hasSharedData, project, root, sharedData } from "./support.js";

const folder = join(sharedData, "datasets/bfcl");
const example = join(root, "examples/bfcl/bfcl.eval.ts");
const rowsIn = (path) =>
  ["multiple", "parallel"]
    .flatMap((name) =>
      readFileSync(join(folder, path, `BFCL_v4_${name}.json`), "utf8")
        .trim()
        .split("\n"),
    )
    .map((line) => JSON.parse(line));

// The answers are spelt out from the files, and not from the converter's patterns.

/** The first choice for every part, and then each other choice of one part at a time. */
function oneAtATime(choices) {
  const first = choices.map(([choice]) => choice);
  return [first, ...choices.flatMap((all, at) => all.slice(1).map((choice) => first.with(at, choice)))];
}

function spellings(value) {
  if (Array.isArray(value)) return oneAtATime(value.map(spellings));
  if (typeof value !== "object" || value === null) return [value];
  const fields = Object.entries(value).map(([key, allowed]) =>
    allowed.flatMap((one) => (one === "" ? [[]] : spellings(one).map((spelt) => [[key, spelt]]))),
  );
  return oneAtATime(fields).map((entries) => Object.fromEntries(entries.flat()));
}

function rightAnswers({ ground_truth }) {
  const calls = ground_truth.flatMap((call) => Object.entries(call));
  return oneAtATime(
    calls.map(([name, allowed]) => spellings(allowed).map((args) => ({ name: name.replaceAll(".", "_"), args }))),
  );
}

/** A value of the same type, so that the comparison must catch it and not the schema. */
function another(value) {
  if (typeof value === "number") return value + 7919;
  if (typeof value === "boolean") return !value;
  if (typeof value === "string") return `${value}x`;
  if (Array.isArray(value)) return value.length > 0 ? value.with(-1, another(value.at(-1))) : ["x"];
  const [key] = Object.keys(value);
  return { ...value, [key]: another(value[key]) };
}

function wrongAnswers(answer, calls, toolNames) {
  const [{ name, args }] = calls;
  const [allowed] = Object.values(answer.ground_truth[0]);
  const withArgs = (changed) => calls.with(0, { name, args: changed });
  const keys = Object.keys(args);
  return {
    "wrong value": keys
      .filter((key) => !allowed[key].includes(another(args[key])))
      .map((key) => withArgs({ ...args, [key]: another(args[key]) })),
    "wrong tool": [calls.with(0, { name: toolNames.find((other) => other !== name) ?? "other_tool", args })],
    "missing call": [calls.slice(1)],
    "extra call": [[...calls, calls[0]]],
    "missing argument": keys
      .filter((key) => !allowed[key].includes(""))
      .map((key) => withArgs({ ...args, [key]: undefined })),
    "extra argument": [withArgs({ ...args, unasked: 1 })],
  };
}

/** Runs each case's task with an agent that makes the case's calls. */
async function play(cases) {
  const tasks = cases.map(({ task }, at) => ({ ...task, id: `${task.id}/${at}`, messages: [], input: String(at) }));
  const agent = async ({ input, callTool }) => {
    await Promise.all(cases[input].calls.map(({ name, args }) => callTool(name, args)));
    return "No tool fits.";
  };
  const store = ":memory:";
  const result = await run(suite("bfcl", { agent, tasks }), { trials: 1, concurrency: 200, store });
  return (await trialsOf(result, { store })).map((trial) => ({ ...cases[trial.task.split("/")[1]], trial }));
}

describe.skipIf(!hasSharedData)("the BFCL example", () => {
  const tasks = new Map(hasSharedData ? readTasks(folder).map((task) => [task.id, task]) : []);
  const answers = hasSharedData ? rowsIn("possible_answer") : [];

  test("passes every allowed alternative that the tool's own schema accepts", async () => {
    const played = await play(
      answers.flatMap((answer) => rightAnswers(answer).map((calls) => ({ task: tasks.get(answer.id), calls }))),
    );
    const failed = played.filter(({ trial }) => trial.status !== "passed");
    expect(played).toHaveLength(1259);
    expect(failed.map(({ task, trial }) => [task.id, trial.grades[0].reason]).sort()).toEqual([
      ["multiple_76", expect.stringContaining("material: must be equal to one of the allowed values")],
      ["parallel_152", expect.stringContaining("mod: must be number")],
      ["parallel_152", expect.stringContaining("mod: must be number")],
      ["parallel_88", expect.stringContaining("must have required property 'initial_velocity'")],
    ]);
  });

  test("fails every altered answer", async () => {
    const played = await play(
      answers.flatMap((answer) => {
        const task = tasks.get(answer.id);
        const wrong = wrongAnswers(answer, rightAnswers(answer)[0], Object.keys(task.tools));
        return Object.entries(wrong).flatMap(([kind, all]) => all.map((calls) => ({ kind, task, calls })));
      }),
    );
    expect(played.filter(({ trial }) => trial.status !== "failed")).toEqual([]);
    const counts = {};
    for (const { kind } of played) counts[kind] = (counts[kind] ?? 0) + 1;
    expect(counts).toEqual({
      "wrong value": 1049,
      "wrong tool": 400,
      "missing call": 400,
      "extra call": 400,
      "missing argument": 957,
      "extra argument": 400,
    });
  });

  test("runs in the tool loop, with names and schemas that a model API takes, and calls in any order", async () => {
    const keyOf = (text, names) => JSON.stringify([text, names]);
    const byQuestion = new Map(
      rowsIn(".").map(({ question, function: tools }, at) => [
        keyOf(
          question[0][0].content,
          tools.map(({ description }) => description),
        ),
        rightAnswers(answers[at])[0].toReversed(),
      ]),
    );
    const { env, requests } = await modelServer(({ body }) => ({
      calls: byQuestion.get(
        keyOf(
          body.messages[0].content[0].text,
          body.tools.map(({ description }) => description),
        ),
      ),
    }));
    const { run } = await project().json(["run", example], {
      ...env,
      BFCL_DATA: folder,
      BFCL_MODEL: "anthropic/claude-haiku-4-5",
    });

    expect(run).toMatchObject({ trials: 400, passed: 400 });
    expect(requests).toHaveLength(400);
    const tools = requests.flatMap(({ body }) => body.tools);
    expect(tools.filter(({ name }) => !/^[\w-]{1,64}$/.test(name))).toEqual([]);
    expect(JSON.stringify(tools)).not.toMatch(/"type":"(dict|float|tuple|any)"/);
  });
});

test("the BFCL example says what is wrong with its data", () => {
  expect(() => readTasks(undefined)).toThrow("BFCL_DATA is not set");
  expect(() => readTasks(project().dir)).toThrow("There is no such file");
  expect(() => readTasks(project({ "BFCL_v4_multiple.json": "\n" }).dir)).toThrow("The file is empty");
  expect(() => readTasks(project({ "BFCL_v4_multiple.json": "\uFEFF{}\r\n{" }).dir)).toThrow(/multiple\.json:2/);
});
