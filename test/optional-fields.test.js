import { environment, run, suite, trialsOf } from "trialgate";
import { expect, test } from "vitest";

const store = ":memory:";

/** The trial of an agent that makes one call, whose arguments also become the state. */
async function trialOf(args, expectation) {
  const tools = { send: { run: (given, state) => Object.assign(state, given) } };
  const options = {
    environment: environment({ state: { to: "" }, tools }),
    agent: ({ callTool }) => callTool("send", args).then(() => "Sent."),
    tasks: [{ id: "one", input: "Send it.", expect: expectation }],
  };
  const [trial] = await trialsOf(await run(suite("optional", options), { trials: 1, store }), { store });
  return trial;
}

const wanted = { to: "ada", cc: { $optional: { $oneOf: ["ben", "cy"] } }, style: { bold: { $optional: true } } };
const calls = [{ name: "send", args: wanted }];

test.for([
  ["exact", { calls }],
  ["superset", { calls, args: "superset" }],
  ["subset", { calls, args: "subset" }],
  ["paths", { calls, args: { send: ["cc", "style.bold"] } }],
  ["state", { state: wanted }],
])("under %s, an optional field is absent or right", async ([, expectation]) => {
  const outcome = async (extra) => {
    const { status, grades } = await trialOf({ to: "ada", style: {}, ...extra }, expectation);
    return grades[0].reason ?? status;
  };
  expect(await outcome({})).toBe("passed");
  expect(await outcome({ cc: "cy", style: { bold: true } })).toBe("passed");
  expect(await outcome({ cc: "eve" })).toContain('cc is "eve", expected one of ["ben","cy"] or nothing');
  expect(await outcome({ style: { bold: false } })).toMatch(/style.* is .*false.*, expected .*true.* or nothing/);
  expect(await outcome({ cc: { $optional: "ben" } })).not.toBe("passed");
});

test("null is a value, and an absent optional field earns no credit", async () => {
  const expectation = { calls: [{ name: "send", args: { to: "ada", cc: { $optional: "ben" } } }] };
  expect((await trialOf({ to: "ada", cc: null }, expectation)).status).toBe("failed");
  expect((await trialOf({ to: "eve" }, expectation)).trajectory.toolCorrectness).toBe(0);
});

test.for([
  [{ $optional: { to: "ada" } }],
  [{ cc: [{ $optional: "ben" }] }],
  [{ cc: { $Optional: "ben" } }],
  [{ cc: { $optional: undefined } }],
  [{ cc: { $optional: "ben", to: "ada" } }],
])("%j is refused before any trial", async ([args]) => {
  await expect(trialOf({}, { calls: [{ name: "send", args }] })).rejects.toThrow("is not an optional field");
});
