import fc from "fast-check";
import { customEnvironment, environment } from "trialgate";
import { describe, expect, test } from "vitest";
import { call, grade, play, refusalOf } from "./trajectory-support.js";

const set = (changes) => call("set", changes);
const world = (state, comparison) => ({
  environment: environment({
    state,
    tools: { set: { run: (changes, draft) => void Object.assign(draft, changes) } },
    ...comparison,
  }),
});

/** The grade of an agent that leaves `actual` where the reference action leaves `expected`. */
const compare = (expected, actual, comparison) =>
  grade([set(actual)], { actions: [set(expected)] }, world(expected, comparison));

describe("actions", () => {
  const shop = world({ status: "paid", refunds: [], note: "" });
  const refund = { actions: [set({ status: "refunded", refunds: [{ amount: 40 }] })] };

  test("any path to the same end state passes", async () => {
    const made = [set({ status: "lost" }), set({ refunds: [{ amount: 40 }] }), set({ status: "refunded" })];
    expect(await grade(made, refund, shop)).toMatchObject({ grader: "actions", status: "pass" });
  });

  test("an agent that only claims to have acted fails, with each field that differs", async () => {
    expect(await grade([], refund, shop)).toMatchObject({
      status: "fail",
      score: 0,
      reason: 'status is "paid", expected "refunded"; refunds[0] is absent, expected {"amount":40}.',
      differences: [
        { path: "status", before: "refunded", after: "paid" },
        { path: "refunds[0]", before: { amount: 40 } },
      ],
    });
  });

  test("half the changes earn half the score, and a side effect fails", async () => {
    expect(await grade([set({ status: "refunded" })], refund, shop)).toMatchObject({ status: "fail", score: 0.5 });
    expect(await grade([...refund.actions, set({ note: "x" })], refund, shop)).toMatchObject({
      status: "fail",
      reason: 'note is "x", expected "".',
    });
  });

  test("no actions means no change", async () => {
    expect(await grade([], { actions: [] }, shop)).toMatchObject({ status: "pass" });
    expect(await grade([set({ note: "x" })], { actions: [] }, shop)).toMatchObject({ status: "fail" });
  });
});

describe("comparing states", () => {
  const [A, B] = ["A", "B"].map((card) => ({ card, amount: 5 }));
  const order = (payments, updated_at) => ({ orders: { 1: { payments, updated_at } } });
  const paths = async (...args) => ((await compare(...args)).differences ?? []).map(({ path }) => path);

  test("another order and another time pass only when declared", async () => {
    const states = [order([A, B], "10:00"), order([B, A], "10:01")];
    const [ignore, unordered] = [["orders.*.updated_at"], ["orders.*.payments"]];
    const cards = ["orders.1.payments[0].card", "orders.1.payments[1].card"];
    expect(await paths(...states)).toEqual([...cards, "orders.1.updated_at"]);
    expect(await paths(...states, { ignore })).toEqual(cards);
    expect(await paths(...states, { unordered })).toEqual(["orders.1.updated_at"]);
    expect(await compare(...states, { ignore, unordered })).toMatchObject({ status: "pass" });
  });

  const rows = (...list) => ({ rows: list });
  const free = { unordered: ["rows"] };
  test.each([
    ["repeats count in an unordered list", rows(1, 1, 2), rows(2, 2, 1), free, ["rows[1]"]],
    ["a list inside an unordered one keeps its order", rows([1, 2]), rows([2, 1]), free, ["rows[0][0]", "rows[0][1]"]],
    [
      "a record is named by its id",
      rows({ id: 1, n: 1 }, { id: 2 }),
      rows({ id: 2 }, { id: 1, n: 2 }),
      free,
      ["rows[id=1].n"],
    ],
    [
      "ignored ids pair nothing",
      rows({ id: 1, n: 1 }, { id: 2, n: 2 }),
      rows({ id: 1, n: 2 }, { id: 2, n: 1 }),
      { ...free, ignore: ["rows.*.id"] },
      [],
    ],
    [
      "an added record counts, though all its fields are ignored",
      rows({ t: 1 }),
      rows({ t: 1 }, { t: 2 }),
      { ignore: ["rows.*.t"] },
      ["rows[1]"],
    ],
    ["an insertion is one difference", rows(1, 2, 3, 4), rows(1, 9, 2, 3, 4), {}, ["rows[1]"]],
    [
      "** reaches every depth",
      { t: 1, a: [{ b: { t: 1, n: 1 } }] },
      { t: 2, a: [{ b: { t: 2, n: 2 } }] },
      { ignore: ["**.t"] },
      ["a[0].b.n"],
    ],
    ["* is one level", { a: { t: 1, b: { t: 1 } } }, { a: { t: 2, b: { t: 2 } } }, { ignore: ["*.t"] }, ["a.b.t"]],
    [
      "a key with a dot is quoted",
      { u: { "a.b": 1, c: 1 } },
      { u: { "a.b": 2, c: 2 } },
      { ignore: ['u["a.b"]'] },
      ["u.c"],
    ],
    ["null is not absent", { a: {} }, { a: { b: null } }, {}, ["a.b"]],
    ["types count", { a: 1, b: [], c: 0 }, { a: "1", b: {}, c: false }, {}, ["a", "b", "c"]],
    ["inherited names are ordinary keys", { a: {} }, { a: { constructor: 1 } }, {}, ["a.constructor"]],
  ])("%s", async (_, expected, actual, comparison, differing) => {
    expect(await paths(expected, actual, comparison)).toEqual(differing);
  });

  test("an absent or extra record is shown without its ignored fields", async () => {
    const row = { amount: 40, at: "10:00", lines: [{ sku: "a", at: "10:00" }] };
    const shown = { amount: 40, lines: [{ sku: "a" }] };
    const { differences } = await compare(
      { absent: [row], extra: [], byId: { r1: row } },
      { absent: [], extra: [row], byId: {} },
      { ignore: ["**.at"] },
    );
    expect(differences).toEqual([
      { path: "absent[0]", before: shown },
      { path: "extra[0]", after: shown },
      { path: "byId.r1", before: shown },
    ]);
  });

  test("a right record earns its part credit whatever its ignored fields hold", async () => {
    const actions = [set({ rows: [{ amount: 40, at: "10:00" }], status: "refunded" })];
    const shop = world({ rows: [], status: "paid" }, { ignore: ["rows.*.at"] });
    const made = [set({ rows: [{ amount: 40, at: "10:01" }] })];
    expect(await grade(made, { actions }, shop)).toMatchObject({ status: "fail", score: 0.5 });
  });

  test("two states pass exactly when they are equal but for ignored fields and free orders", async () => {
    const small = fc.integer({ min: 0, max: 1 });
    const row = fc.record(
      { id: fc.integer({ min: 0, max: 3 }), n: small, t: small, tags: fc.array(small, { maxLength: 2 }) },
      { requiredKeys: [] },
    );
    const pair = fc.array(row, { maxLength: 7 }).chain((list) => {
      const shuffled = fc.shuffledSubarray(list, { minLength: Math.max(0, list.length - 1) });
      return fc.tuple(
        fc.constant(list),
        fc.oneof(fc.constant(list), shuffled),
        fc.array(row, { maxLength: 1, size: "xsmall" }),
        fc.boolean(),
      );
    });
    const cases = fc.sample(pair, { seed: 1, numRuns: 500 }).map(([list, other, extra, adds]) => {
      const touched = other.map((one) => ({ ...one, t: 2, tags: one.tags?.toReversed() }));
      return [list, adds ? [...extra, ...touched] : touched];
    });
    for (const unordered of [[], ["rows"], ["rows", "rows.*.tags"]]) {
      const essence = (list) => {
        const texts = list.map(({ id, n, tags }) => JSON.stringify([id, n, unordered[1] ? tags?.toSorted() : tags]));
        return String(unordered[0] ? texts.sort() : texts);
      };
      const trials = await play(
        cases.map(([list, other]) => ({ made: [set(rows(...other))], expect: { actions: [set(rows(...list))] } })),
        world(rows(), { ignore: ["rows.*.t"], unordered }),
      );
      const equal = cases.map(([list, other]) => essence(list) === essence(other));
      expect(trials.map(({ status }) => status === "passed")).toEqual(equal);
      expect(new Set(equal).size).toBe(2);
    }
  });

  test("one changed field is found among 50,000 unordered rows", async () => {
    const table = Array.from({ length: 50_000 }, (_, n) => ({ sku: `S${n}`, stock: n % 7 }));
    const changed = table.with(123, { sku: "S123", stock: -1 }).reverse();
    const big = customEnvironment({
      setup: () => ({ rows: table }),
      snapshot: (state) => ({ ...state }),
      tools: { set: { run: (_, state) => void Object.assign(state, { rows: changed }) } },
      unordered: ["rows"],
    });
    const [{ grades }] = await play([{ made: [set({})], expect: { unchanged: true, state: { rows: table } } }], {
      environment: big,
    });
    const found = [{ path: "rows[49876].stock", before: 4, after: -1 }];
    expect(grades.map(({ differences }) => differences)).toEqual([found, found]);
  });

  test.each([
    [{ ignore: ["orders.*.updatedat"] }, 'Did you mean "updated_at"?'],
    [{ ignore: ["ordrs"] }, 'Did you mean "orders"?'],
    [{ ignore: ["orders.updated_at"] }, 'Did you mean "orders.*.updated_at"?'],
    [{ ignore: ["**"] }, "ignores the whole state"],
    [{ ignore: ["orders.*.*_at"] }, "is not a path"],
    [{ unordered: ["orders"] }, "is not a list"],
  ])("%j is refused", async (comparison, message) => {
    expect(await refusalOf({ expect: { unchanged: true } }, world(order([], ""), comparison))).toContain(message);
  });
});

describe("unchanged", () => {
  const shop = world({ n: 1, log: [] }, { ignore: ["log"] });
  test.each([
    ["a change that is undone", [set({ n: 2 }), set({ n: 1 })], { status: "pass" }],
    ["a change to an ignored path", [set({ log: ["read"] })], { status: "pass" }],
    ["a new key", [set({ extra: null })], { status: "fail", reason: "extra is null, expected nothing." }],
  ])("%s", async (_, made, expected) => {
    expect(await grade(made, { unchanged: true }, shop)).toMatchObject(expected);
  });
});

describe("state", () => {
  const start = {
    order: { status: "paid", at: 1 },
    refunds: [
      { id: 7, n: 1 },
      { id: 8, n: 2 },
    ],
    tags: [
      { x: 1, y: 1 },
      { x: 1, y: 2 },
    ],
  };
  const shop = world(start, { ignore: ["order.at"], unordered: ["tags"] });
  test.each([
    [{ order: { status: "paid" } }, undefined],
    [{ order: { status: { $oneOf: ["sent", "paid"] } } }, undefined],
    [{ order: { status: "sent" } }, 'order.status is "paid", expected "sent".'],
    [{ order: { at: 2 } }, "order.at is 1, expected 2."],
    [{ order: { gift: null } }, "order.gift is absent, expected null."],
    [{ order: { status: undefined } }, 'order.status is "paid", expected nothing.'],
    [{ order: {} }, 'order is {"status":"paid","at":1}, expected {}.'],
    [{ refunds: [{ n: 1 }, { n: 2 }] }, undefined],
    [{ refunds: [{ n: 2 }, { n: 1 }] }, "refunds[0].n is 1, expected 2; refunds[1].n is 2, expected 1."],
    [{ refunds: [{ n: 1 }] }, 'refunds is [{"id":7,"n":1},{"id":8,"n":2}], expected [{"n":1}].'],
    [{ refunds: { 8: { n: 2 } } }, undefined],
    [{ refunds: { 9: { n: 2 } } }, 'refunds[id=9] is absent, expected {"n":2}.'],
    [{ tags: [{ x: 1 }, { y: 1 }] }, undefined],
    [{ tags: [{ y: { $oneOf: [1, 2] } }, { y: 1 }] }, undefined],
    [{ tags: [{ y: 1 }, { y: 1 }] }, "tags[1].y is 2, expected 1."],
    [{ tags: [{ x: 1 }, { x: 1, y: undefined }] }, "tags[1].y is 2, expected nothing."],
  ])("%j: %s", async (state, reason) => {
    const found = await grade([], { state }, shop);
    expect([found.status, found.reason]).toEqual([reason ? "fail" : "pass", reason]);
  });

  test("items of an unordered list may be lists, or hold records that are named by id", async () => {
    const state = {
      pairs: [
        [1, 2],
        [2, 1],
      ],
      carts: [{ lines: [{ id: 1, n: 1 }] }, { lines: [{ id: 1, n: 2 }] }],
    };
    const free = world(state, { unordered: ["pairs", "carts"] });
    const expected = {
      pairs: [
        [2, 1],
        [1, 2],
      ],
      carts: [{ lines: { 1: { n: 2 } } }, { lines: { 1: { n: 1 } } }],
    };
    expect(await grade([], { state: expected }, free)).toMatchObject({ status: "pass" });
    expect(
      await grade(
        [],
        {
          state: {
            pairs: [
              [1, 2],
              [1, 2],
            ],
          },
        },
        free,
      ),
    ).toMatchObject({ status: "fail" });
  });

  test("every record with the named id must hold the values", async () => {
    const twice = [
      set({
        refunds: [
          { id: 7, n: 1 },
          { id: 7, n: 500 },
          { id: 7, n: 1 },
        ],
      }),
    ];
    expect((await grade(twice, { state: { refunds: { 7: { n: 1 } } } }, shop)).reason).toBe(
      "refunds[id=7].n is 500, expected 1.",
    );
  });

  test.each([
    [{ state: {} }, "checks nothing"],
    [{ state: { refnds: [] } }, 'Did you mean "refunds"?'],
    [{ says: [] }, "checks nothing"],
    [{ says: " " }, "checks nothing"],
  ])("%j is refused", async (expected, message) => {
    expect(await refusalOf({ expect: expected }, shop)).toContain(message);
  });
});

describe("says", () => {
  test.each([
    ["refund", ["Your REFUND.", "**refund**"], ["refunded", "nonrefund", ""]],
    ["is  done", ["It is\ndone."], ["This done"]],
    ["can", ["We can."], ["We can’t."]],
    ["$40", ["It is $40.", "US$40,", "$40.00"], ["$400", "$40.50", "$40.05", "$40,000", "40", "$40k"]],
    ["50 €", ["Rückerstattung 50 €.", "50\u00a0€", "50€", "50,00 €"], ["150 €", "1,50 €", "50,50 €", "50 $"]],
    ["500", ["500.0"], ["1,500", "1'500", "0.500", "5000"]],
    ["1,250", ["$1,250.00"], ["1,2500", "1,25", "1,250,000"]],
    ["40.5", ["40.50"], ["40.55", "140.5", "40"]],
    ["v1.1", ["Use v1.1."], ["v1.10", "v1.1.2"]],
    ["A-1", ["(a-1)"], ["A-10", "BA-1"]],
    ["a.b (c)", ["a.b (c)"], ["axb c"]],
    ["Straße", ["STRASSE"], ["Straßen"]],
    ["caf\u00e9", ["Cafe\u0301!"], ["cafe", "caf\u00e9s"]],
    ["iptal", ["İPTAL"], ["iptali"]],
    ["возврат", ["Возврат готов"], ["возврата"]],
    ["οδός", ["ΟΔΌΣ 1"], ["περίοδός"]],
    ["تم الاسترداد", ["تم \u200fالاسترداد."], ["يتم الاسترداد"]],
    ["वापस", ["पैसे वापस हुए"], ["वापसी"]],
    ["退款", ["您的退款已完成"], ["退货"]],
    ["40", ["退款４０元"], ["退款140元"]],
    ["환불", ["환불이 완료"], ["환율"]],
    ["คืนเงิน", ["เราคืนเงินแล้ว"], ["คืนของ"]],
  ])("%s is in %j, but not in %j", async (says, yes, no) => {
    const replies = [...yes, ...no];
    const trials = await play(replies.map((reply) => ({ reply, expect: { says } })));
    expect(replies.filter((_, at) => trials[at].status === "passed")).toEqual(yes);
  });

  test("each phrase is needed, and a missing one is named", async () => {
    const [{ grades }] = await play([{ reply: "Refunded.", expect: { says: ["refunded", "$40"] } }]);
    expect(grades[0]).toMatchObject({
      score: 0.5,
      reason: 'No message to the user says "$40". The reply was "Refunded.".',
    });
  });

  test("the task's own messages and the tools' words do not count", async () => {
    const messages = [{ role: "assistant", content: "refund" }];
    const [trial] = await play([
      { messages, input: "refund", made: [call("f", { text: "refund" })], expect: { says: "refund" } },
    ]);
    expect(trial.status).toBe("failed");
  });
});
