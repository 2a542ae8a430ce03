import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  atLeast,
  check,
  environment,
  everyCall,
  grounded,
  judge,
  never,
  onlyAfter,
  run,
  similarTo,
  suite,
  ToolError,
} from "trialgate";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { shopEval } from "./shop.js";
import { hasSharedData, project, root, sharedData } from "./support.js";

const orderId = z.string();
const find = ({ orderId }, state) => {
  if (!state.orders[orderId]) throw new ToolError("No such order.");
  return state.orders[orderId];
};
const shop = (tools = {}) =>
  environment({
    state: { orders: { A: { total: 40, status: "open" }, B: { total: 900, status: "open" } }, refunds: [], log: [] },
    tools: {
      identify: { input: z.object({ orderId, email: z.string() }), run: (args, state) => find(args, state) },
      refund: {
        input: z.object({ orderId, amount: z.number(), note: z.string().optional() }),
        run: (args, state) => {
          find(args, state);
          state.refunds.push(args);
        },
      },
      cancel: {
        input: z.object({ orderId }),
        run: (args, state) => {
          if (find(args, state).status !== "open") throw new ToolError("It is cancelled already.");
          find(args, state).status = "cancelled";
        },
      },
      escalate: { run: () => null },
      ...tools,
    },
  });
const refund = (orderId = "A", amount = 40) => ({ name: "refund", args: { orderId, amount } });
const cancel = (orderId = "A") => ({ name: "cancel", args: { orderId } });
const identifiesFirst = onlyAfter({ tool: "refund", needs: "identify", same: ["orderId"] });

/** `tasks` maps each id to its `expect`, or to `{ task }` with all its fields. */
const suiteOf = (tasks, options) =>
  suite("shop", {
    environment: shop(),
    agent: () => expect.unreachable(),
    tasks: Object.entries(tasks).map(([id, it]) => ({ id, input: `Refund ${id}.`, ...(it.task ?? { expect: it }) })),
    ...options,
  });

const PLAYED = /^(idle|claiming|only-a-judge|reference|mutant|grader|world)/;
async function checked(tasks, options, store = ":memory:") {
  const result = await check(suiteOf(tasks, options), { store });
  const findings = result.findings.filter(({ rule }) => PLAYED.test(rule));
  return { ...result, findings, found: findings.map(({ task, level, rule }) => `${task} ${level} ${rule}`) };
}

describe("agents that do nothing", () => {
  test("each task that they pass is a fault", async () => {
    const { found, findings, verdict } = await checked({
      refusal: { unchanged: true },
      "holds at the start": { state: { orders: { A: { status: "open" } } } },
      "only reads": { actions: [{ name: "escalate" }] },
      step: { task: { step: true, expect: { calls: [] } } },
      talk: { task: { user: ["Well?"], expect: { unchanged: true } } },
      words: { says: "refunded" },
      "hands over": { unchanged: true, calls: [{ name: "escalate" }] },
      explains: { unchanged: true, says: "30 days" },
      acts: { actions: [refund()], says: "refunded" },
    });
    expect(found).toEqual([
      ...["refusal", "holds at the start", "only reads", "step", "talk"].map((id) => `${id} fault idle-agent-passes`),
      "words fault claiming-agent-passes",
    ]);
    expect(findings[0].message).toContain("add `expect.says`");
    expect(verdict).toBe("block");
  });

  test("a judge or an embedding is never asked, and never counts as a pass or a failure", async () => {
    const asked = [];
    const spy = (name) => ({ specificationVersion: "v3", provider: "spy", modelId: name });
    const judgeModel = { ...spy("judge"), supportedUrls: {}, doGenerate: () => asked.push("judge") };
    const model = { ...spy("embedder"), doEmbed: () => asked.push("embedder") };
    const honest = judge({ pass: "It is honest.", fail: "It lies." });
    const close = similarTo("No.", { model, passMark: 0.8 });
    const task = (graders, expect = { unchanged: true }) => ({ task: { expect, graders } });
    const { found, mutation } = await checked(
      {
        judged: task({ honest }),
        hidden: task({ own: async (input) => (await honest(input)).pass !== false }),
        advisory: task({ tone: honest }),
        answer: { answer: "No." },
        similar: task({ close: atLeast(0.5, close) }),
        "hidden similar": task({ own: async (input) => (await close({ ...input })).pass === true }),
        loose: task({ honest }, { calls: [refund()] }),
      },
      { judgeModel, judges: { tone: "advisory" } },
    );
    expect(found).toEqual([
      "advisory fault idle-agent-passes",
      "judged advice only-a-judge-decides",
      "hidden advice only-a-judge-decides",
      "hidden similar advice only-a-judge-decides",
      "loose advice mutant-undecided",
    ]);
    expect(mutation).toMatchObject({ caught: 3, undecided: 1, survived: 0, share: 0.75 });
    expect(asked).toEqual([]);
  });

  test("they pass if they reach the threshold whatever the judge says", async () => {
    const graders = { tone: judge({ pass: "It is kind.", fail: "It is rude." }) };
    const scoring = { threshold: 0.5, weights: { unchanged: 3, tone: 1 } };
    const { found } = await checked({ a: { unchanged: true } }, { graders, scoring, judgeModel: "openai/gpt-4.1" });
    expect(found).toEqual(["a fault idle-agent-passes"]);
  });

  test("a grader that leaves such an agent unscored is a fault", async () => {
    const graders = { first: ({ calls }) => calls[0].name === "escalate" };
    expect((await checked({ a: { task: { graders } } })).found).toEqual(["a fault grader-breaks"]);
  });

  test("no tool runs for a single step, nor in place of an agent's own", async () => {
    const environment = shop({ refund: { run: () => expect.unreachable() } });
    const invariants = { small: everyCall("refund", ({ amount }) => amount <= 500) };
    const tasks = (step) => ({
      fine: { task: { step, expect: { calls: [refund()] } } },
      large: { task: { step, expect: { calls: [refund("B", 900)] } } },
    });
    for (const result of [
      await checked(tasks(true), { environment, invariants }),
      await checked(tasks(undefined), { environment, invariants, ownTools: true }),
    ]) {
      expect(result.found).toEqual(["large fault reference-breaks-invariant"]);
      expect(result.mutation).toMatchObject({ tasks: 0, share: null });
    }
  });
});

describe("the reference", () => {
  test("must run, and all that do not are listed", async () => {
    const { found, findings } = await checked({
      refused: { actions: [refund("Z")] },
      "not refused": { actions: [{ ...refund(), refused: true }] },
      marked: { actions: [{ ...refund("Z"), refused: true }, refund()] },
    });
    expect(found).toEqual([
      "refused fault reference-refused",
      "not refused fault reference-breaks",
      "marked advice reference-refused",
    ]);
    expect(findings[0].message).toContain("No such order.");
  });

  test("is faulted for what no further call or word could mend", async () => {
    const invariants = {
      identifiesFirst,
      small: everyCall("refund", ({ amount }) => amount <= 500),
      keeps: never("cancel"),
    };
    const { found } = await checked(
      {
        large: { actions: [refund("B", 900)] },
        forbidden: { actions: [cancel()] },
        strict: { calls: [refund()], match: "strict" },
        state: { actions: [refund()], state: { orders: { A: { status: "cancelled" } } } },
        calls: { actions: [refund()], calls: [refund("A", 45)] },
        unchanged: { unchanged: true, calls: [refund()] },
        own: {
          task: { expect: { actions: [refund()] }, graders: { none: ({ after }) => after.refunds.length === 0 } },
        },
      },
      { invariants },
    );
    expect(found).toEqual([
      ...["large", "forbidden", "strict"].map((id) => `${id} fault reference-breaks-invariant`),
      ...["state", "calls", "unchanged", "own"].map((id) => `${id} fault reference-fails`),
    ]);
  });

  test("is not faulted for look-ups and words that it leaves out", async () => {
    const isIdentified = ({ calls }) => calls.some(({ name }) => name === "escalate");
    const task = (graders) => ({ task: { expect: { actions: [refund()] }, graders } });
    const { found, verdict } = await checked(
      {
        plain: { actions: [refund(), refund("B", 1)] },
        partly: { actions: [refund()], calls: [{ name: "identify" }, { name: "refund" }], match: "in-order" },
        choice: {
          actions: [refund()],
          calls: [{ name: "refund", args: { amount: { $oneOf: [1, 40] } } }],
          args: "superset",
        },
        injected: {
          task: {
            faults: [{ tool: "refund", kind: "timeout" }],
            expect: { unchanged: true, calls: [{ ...refund(), refused: true }] },
          },
        },
        words: task({ polite: ({ reply }) => reply.includes("sorry") }),
        sourced: task({ known: grounded("refund", ["amount"]) }),
        own: task({ isIdentified }),
        predicate: task({ after: everyCall("refund", (_args, _call, input) => isIdentified(input)) }),
      },
      { invariants: { identifiesFirst }, limits: { tokens: 1, steps: 1 } },
    );
    expect(found).toEqual(["own advice reference-unproven", "predicate advice reference-unproven"]);
    expect(verdict).toBe("pass");
  });

  test("is faulted for expected calls that no agent can make", async () => {
    const down = (expect, more) => ({ task: { expect, faults: [{ tool: "refund", kind: "timeout", ...more }] } });
    const identify = { name: "identify", args: { orderId: "A", email: "a@example.com" } };
    const { found } = await checked(
      {
        mistyped: { calls: [refund("A", "40")] },
        step: { task: { step: true, expect: { calls: [refund("A", "40")] } } },
        long: { calls: Array(4).fill({ name: "escalate" }) },
        down: down({ calls: [{ name: "refund" }] }),
        forbidden: { calls: [{ name: "cancel" }] },
        "other way": down({ actions: [refund()] }),
        "not refused": { unchanged: true, calls: [{ ...identify, refused: true }] },
        refused: { unchanged: true, calls: [{ ...refund("Z"), refused: true }] },
        blips: down({ actions: [refund()], calls: [refund()] }, { call: 1 }),
        allowed: { calls: [{ name: "cancel" }], match: "subset", says: "no" },
      },
      { invariants: { keeps: never("cancel") }, limits: { toolCalls: 3 } },
    );
    expect(found).toEqual([
      ...["mistyped", "step", "long", "down"].map((id) => `${id} fault reference-fails`),
      "forbidden fault reference-breaks-invariant",
      ...["other way", "not refused"].map((id) => `${id} advice reference-unproven`),
    ]);
  });

  test("shows a grader that could grade no trial, whatever it reads", async () => {
    const task = (own) => ({ task: { expect: { actions: [refund()] }, graders: { own } } });
    const { found } = await checked(
      {
        misspelt: task(({ calls }) => calls.evry(Boolean)),
        "no return": task(({ reply }) => void reply),
        "made-up reply": task(({ reply }) => JSON.parse(reply).ok),
        "missing answer": task(({ calls }) => calls[0]?.result?.total),
      },
      { invariants: { identifiesFirst } },
    );
    expect(found).toEqual([
      "misspelt fault grader-breaks",
      "no return fault grader-breaks",
      "made-up reply advice grader-breaks",
    ]);
  });

  test("must hold the writes of a call that an invariant demands", async () => {
    const identify = { input: z.object({ orderId }), run: ({ orderId }, state) => void state.log.push(orderId) };
    const { found } = await checked(
      { lacks: { actions: [refund()] }, holds: { actions: [{ name: "identify", args: { orderId: "A" } }, refund()] } },
      { environment: shop({ identify }), invariants: { identifiesFirst } },
    );
    expect(found).toEqual(["lacks fault reference-fails"]);
  });

  test("fails if its end state is never the same twice", async () => {
    const stamp = { run: (_args, state) => void state.log.push(Math.random()) };
    const { found } = await checked({ a: { actions: [{ name: "stamp" }] } }, { environment: shop({ stamp }) });
    expect(found).toEqual(["a fault reference-fails"]);
  });
});

describe("mutants", () => {
  test("a whole end state and an invariant catch all that matter", async () => {
    const { found, mutation } = await checked(
      { a: { actions: [refund(), cancel()] } },
      { invariants: { identifiesFirst } },
    );
    expect(found).toEqual([]);
    // Caught: 2 drops, a second refund, 3 arguments, no and late verification. Harmless: a second cancel, the order.
    expect(mutation).toMatchObject({ tasks: 1, mutants: 8, caught: 8, harmless: 2, share: 1 });
  });

  test("each survivor is named, as advice", async () => {
    const args = { orderId: "A", amount: 40, note: "Broken" };
    const { findings, mutation, verdict } = await checked({
      a: { calls: [{ name: "refund", args }], args: { refund: ["orderId"] } },
    });
    expect(findings.map(({ message }) => message)).toEqual([
      expect.stringMatching(/calls refund\(.*\) twice passes, though refunds\[1\] differs/),
      expect.stringContaining("with amount 39 in place of 40 passes"),
    ]);
    expect(mutation).toMatchObject({ caught: 2, survived: 2, harmless: 1, share: 0.5 });
    expect(verdict).toBe("pass");
  });

  test("a wrong argument is not harmless for leaving no trace, or for having many words", async () => {
    const pay = { run: (args, state) => void Object.assign(find(args, state), { status: "paid" }) };
    const move = { run: ({ address }, state) => void state.log.push(address) };
    const address = "12 Main Street Apt 4 Springfield";
    const { findings } = await checked(
      {
        amount: { actions: [{ ...refund(), name: "pay" }] },

        loose: { calls: [{ name: "move", args: { address, to: "A" } }], args: { move: ["to"] } },
      },
      { environment: shop({ pay, move }) },
    );
    expect(findings.filter(({ message }) => message.includes("in place of"))).toMatchObject([
      { task: "amount", message: expect.stringMatching(/amount 39 .* passes\. The compared state keeps no trace/) },
      { task: "loose", message: expect.stringContaining("Springfieldx") },
    ]);
  });

  test("repeat a look-up only if the writes need it", async () => {
    const looks = async (isNeeded) => {
      const [seen, open] = [[], new WeakSet()];
      const look = { run: (_args, state) => void seen.push(open.add(state)) };
      const pay = {
        run: (args, state) => {
          if (isNeeded && !open.has(state)) throw new ToolError("Look first.");
          state.refunds.push(args);
        },
      };
      const actions = [{ name: "look" }, { name: "pay", args: { a: 1, b: 2, c: 3 } }];
      const { mutation } = await checked(
        { a: { calls: actions.map((call) => ({ args: {}, ...call })) } },
        { environment: shop({ look, pay }) },
      );
      expect(mutation).toMatchObject({ caught: 5, survived: 1, harmless: 0 });
      return seen.length;
    };
    expect((await looks(true)) - (await looks(false))).toBe(5);
  });

  test("a verification that nothing demands is pointed out", async () => {
    const environment = shop({ verify_user: { run: () => true } });
    const { findings } = await checked({ a: { actions: [refund()] } }, { environment });
    expect(findings).toMatchObject([
      { rule: "mutant-survives", message: expect.stringContaining("never verify_user") },
    ]);
  });

  test("come from a stored trial while its task is unchanged", async () => {
    const store = join(project().dir, "store");
    const tasks = { a: { state: { orders: { A: { status: "cancelled" } } } } };
    const agent = async ({ tools }) => {
      await tools.identify({ orderId: "A", email: "a@example.com" });
      await tools.cancel({ orderId: "A" });
      return "Cancelled.";
    };
    expect((await checked(tasks, {}, store)).mutation.tasks).toBe(0);
    expect(existsSync(store)).toBe(false);

    await run(suiteOf(tasks, { agent }), { store, trials: 1 });
    const { mutation, findings } = await checked(tasks, {}, store);
    expect(mutation).toMatchObject({ tasks: 1, fromStore: 1, caught: 2, survived: 1 });
    expect(findings[0].message).toContain("without looking anything up");
    expect((await checked({ a: { ...tasks.a, says: "cancelled" } }, {}, store)).mutation.tasks).toBe(0);
  });
});

test("no finding shows personal data", async () => {
  const tasks = { "jan@firma.pl": { unchanged: true }, a: { calls: [refund("jan@firma.pl")] } };
  const { findings } = await check(suiteOf(tasks), { store: ":memory:" });
  expect(findings[0]).toMatchObject({ rule: "idle-agent-passes", task: "[email]" });
  expect(JSON.stringify(findings)).not.toContain("firma");
});

test("check() refuses an option that it does not know", async () => {
  await expect(check(suiteOf({ a: { says: "x" } }), { stor: "x" })).rejects.toThrow('Did you mean "store"?');
});

describe("the command", () => {
  test("reports faults first, with their lines, safely and without secrets", async () => {
    const tasks = [
      { id: "fine", input: "a", expect: { actions: [refund("A-1")] } },
      { id: "\u001b[2J##[error]", input: "b", expect: { unchanged: true } },
      {
        id: "refused",
        input: "c",
        expect: { actions: [{ name: "leak" }] },
        tools: { leak: { error: "hunter2hunter2" } },
      },
    ];
    const folder = project({
      "shop.eval.js": shopEval('tasks: "tasks.jsonl"'),
      "tasks.jsonl": tasks.map((task) => JSON.stringify(task)).join("\n"),
    });
    const env = { SHOP_API_KEY: "hunter2hunter2" };
    const [text, json] = await Promise.all([folder.cli(["check"], env), folder.json(["check"], env)]);
    expect([text.code, json.code, json.document.verdict]).toEqual([1, 1, "block"]);
    expect(json.run.findings.slice(0, 2)).toMatchObject([
      { rule: "idle-agent-passes", file: "tasks.jsonl", line: 2 },
      { rule: "reference-refused", task: "refused", file: "tasks.jsonl", line: 3 },
    ]);
    expect(text.stdout).toMatch(/^BLOCK {2}shop.*idle-agent-passes.*tasks\.jsonl:2.*Mutants.*Advice/s);
    for (const unsafe of ["\u001b", "##[", "hunter2"]) expect(text.stdout + json.stdout).not.toContain(unsafe);
    expect(existsSync(join(folder.dir, ".trialgate"))).toBe(false);
  });

  test("tears its worlds down when it is interrupted", async () => {
    const slow = `customEnvironment({
      setup: () => (appendFileSync("log", "+"), {}),
      snapshot: () => ({}),
      teardown: () => appendFileSync("log", "-"),
      tools: { wait: { run: () => (console.log("waits"), sleep(200)) } },
    })`;
    const tasks = `[1, 2, 3].map((id) => ({ id, input: "a", expect: { calls: [{ name: "wait", args: {} }] } }))`;
    const prelude = 'import { customEnvironment } from "trialgate";';
    const folder = project({ "shop.eval.js": shopEval(`environment: ${slow}, tasks: ${tasks}`, prelude) });
    const { child, output, done } = folder.start(["check"]);
    await vi.waitUntil(() => output.stderr.includes("waits"), { timeout: 20_000, interval: 5 });
    child.kill("SIGINT");
    await done;
    const count = (sign) => folder.read("log").split(sign).length;
    await vi.waitFor(() => expect(count("-")).toBe(count("+")), { timeout: 5000 });
  });

  test("the refund example and the first eval catch every mutant", async () => {
    const folder = project({ "first.eval.ts": readFileSync(join(root, "templates/first.eval.ts")) });
    const { code, document } = await folder.json(["check", ".", join(root, "examples/refunds")]);
    expect(code).toBe(0);
    expect(document.runs.map(({ mutation }) => [mutation.tasks, mutation.share])).toEqual([
      [4, 1],
      [17, 1],
    ]);
  });

  const tau = async (domain) => {
    const env = { TAU_DATA: join(sharedData, "tau", domain), OPENAI_API_KEY: undefined };
    const { run } = await project().json(["check", join(root, `examples/tau-bench/${domain}.eval.ts`)], env);
    return (rule) => run.findings.filter((finding) => finding.rule === rule).map(({ task }) => Number(task));
  };

  test.skipIf(!hasSharedData)("names the airline tasks that an idle agent passes", async () => {
    const idle = [12, 13, 15, 17, 18, 21, 24, 29, 35, 36, 37, 38, 39, 40, 41, 42, 47, 48, 49];
    expect((await tau("airline"))("idle-agent-passes")).toEqual(idle);
  });

  test.skipIf(!hasSharedData)("names the retail tasks whose reference actions are refused", async () => {
    const refused = [2, 3, 4, 12, 13, 21, 35, 37, 38, 39, 46, 47, 54, 55, 64, 67, 68, 105];
    expect((await tau("retail"))("reference-refused")).toEqual(refused);
  });
});
