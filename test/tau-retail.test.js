import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { modelServer } from "./model-server.js";
import { hasSharedData, project, root, sharedData } from "./support.js";

const example = join(root, "examples/tau-bench/retail.eval.ts");
const data = join(sharedData, "tau/retail");
const noKey = { TAU_DATA: data, OPENAI_API_KEY: undefined };

/** τ²-bench writes fields without a value as null, and words its own messages. */
function answerOf(name, refused, result) {
  if (refused) return [name, "refused"];
  if (name === "calculate") return [name, Number(result)];
  if (name === "transfer_to_human_agents") return [name];
  if (typeof result === "string" && !result.startsWith("{")) return [name, result];
  const text = typeof result === "string" ? result : JSON.stringify(result);
  return [name, JSON.parse(text, (_, value) => value ?? undefined)];
}

function recordedAnswers({ messages }) {
  const calls = messages.flatMap(({ role, tool_calls }) => (tool_calls ?? []).map(({ name }) => ({ role, name })));
  return messages
    .filter(({ role }) => role === "tool")
    .flatMap(({ error, content }, at) => (calls[at].role === "user" ? [] : [answerOf(calls[at].name, error, content)]));
}

describe.skipIf(!hasSharedData)("the retail example", () => {
  test.for([
    ["retail-gemini-3-flash.json", 110],
    ["retail-gpt-4.1.json", 40],
    ["retail-gpt-4.1-mini.json", 113],
    ["retail-gpt-4.1-mini-new-policy.json", 114],
    ["retail-gpt-5-nano.json", 111],
  ])("agrees with τ²-bench on the end states, rewards and tool results of %s", async ([name, checked]) => {
    const results = JSON.parse(readFileSync(join(sharedData, "tau/runs", name), "utf8"));
    // Without the recorded verdicts, none can be copied.
    const simulations = results.simulations.map((it) => ({ ...it, reward_info: { reward: 0 } }));
    const folder = project({ "run.json": JSON.stringify({ ...results, simulations }) });
    const { run } = await folder.json(["grade", "run.json", "--suite", example], noKey);
    const graded = new Map((await folder.trials(run.id)).map((trial) => [trial.task, trial]));
    expect(graded.size).toBe(simulations.length);

    const found = { checked: 0, otherState: [], otherReward: [] };
    for (const simulation of results.simulations) {
      const { task_id: id, reward_info: recorded } = simulation;
      const { grades, status, transcript } = graded.get(String(id));
      if ((status === "passed") !== (recorded.reward === 1)) found.otherReward.push(id);
      const answers = transcript
        .filter(({ type, by }) => type === "call" && !by)
        .map((call) => answerOf(call.name, call.status !== "ok", call.result));
      expect(answers, `task ${id}`).toEqual(recordedAnswers(simulation));
      if (!recorded.db_check) continue;
      found.checked += 1;
      const state = grades.find(({ grader }) => grader === "actions" || grader === "unchanged");
      if ((state.status === "pass") !== recorded.db_check.db_match) found.otherState.push(id);
    }
    expect(found).toEqual({ checked, otherState: [], otherReward: [] });
  });

  test("loads the later revision of the tasks, saved with a byte order mark", async () => {
    const text = (name) => `\uFEFF${readFileSync(join(data, name), "utf8")}`;
    const files = {
      "db.json": text("db.json"),
      "policy.md": text("policy.md"),
      "tasks.json": text("tasks.2026-03.json"),
    };
    const recording = join(sharedData, "tau/runs/retail-gpt-4.1.json");
    const { run } = await project(files).json(["grade", recording, "--suite", example], { ...noKey, TAU_DATA: "." });
    expect(run).toMatchObject({ trials: 40, errored: 0 });
  });
});

describe.skipIf(!hasSharedData)("with a simulated customer", () => {
  const tasksOf = (domain) => JSON.parse(readFileSync(join(sharedData, "tau", domain, "tasks.json"), "utf8"));
  const referenceOf = {
    airline: ({ instruction, actions, outputs }) => ({
      goal: instruction,
      calls: actions.map(({ name, kwargs }) => ({ name, args: kwargs })),
      outputs,
    }),
    retail: ({ user_scenario, evaluation_criteria: { actions, communicate_info } }) => ({
      goal: user_scenario.instructions.reason_for_call,
      calls: actions.map(({ name, arguments: args }) => ({ name, args })),
      outputs: communicate_info,
    }),
  };

  test.for(["airline", "retail"])("the %s agent hears the customer, and never sees the goal", async (domain) => {
    const { goal, calls, outputs } = referenceOf[domain](tasksOf(domain).find(({ id }) => id === "2"));
    const customer = ["I need some help.", "Yes, go ahead.", "###STOP###"].map((text) => ({ text }));
    const agent = [{ text: "Shall I?" }, ...calls.map((call) => ({ calls: [call] })), { text: `Done: ${outputs}` }];
    // The second trial's agent only says that it is done.
    const scripts = { customer: [...customer, ...customer], agent: [...agent, agent[0], agent.at(-1)] };
    const { env, requests } = await modelServer(({ body }) => scripts[body.model].shift());

    const folder = project();
    const file = join(root, `examples/tau-bench/${domain}.eval.ts`);
    await folder.cli(["run", file, "--task", "2", "--trials", "2", "--concurrency", "1"], {
      ...env,
      TAU_DATA: join(sharedData, "tau", domain),
      TAU_MODEL: "openai/agent",
      TAU_USER_MODEL: "openai/customer",
    });
    expect((await folder.trials()).map(({ status }) => status)).toEqual(["passed", "failed"]);
    expect(scripts).toEqual({ customer: [], agent: [] });

    const sentTo = (model) =>
      JSON.stringify(requests.filter(({ body }) => body.model === model).map(({ body }) => body));
    const opening = JSON.stringify(goal.slice(0, 60)).slice(1, -1);
    expect(sentTo("customer")).toContain(opening);
    expect(sentTo("agent")).not.toContain(opening);
    expect(sentTo("agent")).toContain("Yes, go ahead.");
  });
});
