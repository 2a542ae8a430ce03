import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Libsql from "libsql";
import { baseline, customEnvironment, environment, sqliteEnvironment, suite, ToolError } from "trialgate";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { project } from "./support.js";
import { barrier, idle, play, refusalOf } from "./worlds-support.js";

const NOW = "2025-03-01T09:00:00.000Z";
const UUID = /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/;

const desk = (options) =>
  environment({
    now: NOW,
    state: { tickets: {}, verified: false },
    ignore: ["tickets.*.note"],
    tools: {
      look: { run: () => [randomUUID(), Math.random()] },
      verify: { run: (_args, state) => Object.assign(state, { verified: true }).verified },
      open: {
        run: async ({ title, note }, state) => {
          await sleep(1);
          const id = randomUUID();
          if (!state.verified) throw new ToolError("Verify first.");
          await sleep(1);
          state.tickets[id] = {
            title,
            note,
            at: new Date().toISOString(),
            luck: Math.random(),
            key: crypto.randomUUID(),
          };
          return id;
        },
      },
    },
    ...options,
  });
const OPENS = [{ name: "verify" }, ...["a", "b", "b"].map((title) => ({ name: "open", args: { title, note: "-" } }))];

describe("now", () => {
  test("100 trials at once take other paths than the reference, draw its ids, and keep their own clock", async () => {
    const together = barrier(100);
    const agentSaw = [];
    const { result, seen } = await play(
      desk(),
      async (tools, { trial }) => {
        await together();
        await refusalOf(tools.open({ title: "a" }));
        await tools.verify();
        for (let reads = 0; reads < trial.index % 3; reads++) await tools.look();
        await Promise.all(["b", "a", "b"].map((title) => tools.open({ note: `Trial ${trial.index}`, title })));
        agentSaw.push({ now: Date.now(), id: randomUUID() });
      },
      { task: { expect: { actions: OPENS } }, trials: 100, concurrency: 100 },
    );
    expect(result.passed).toBe(100);
    const tickets = seen.flatMap(({ after }) => Object.entries(after.tickets));
    expect(tickets).toHaveLength(300);
    expect(tickets.every(([id, { at, key }]) => UUID.test(id) && UUID.test(key) && id !== key && at === NOW)).toBe(
      true,
    );
    expect(new Set(tickets.map(([id]) => id)).size).toBe(3);
    expect(new Set(tickets.map(([, { luck }]) => luck)).size).toBe(300);
    expect(agentSaw.every(({ now }) => now >= performance.timeOrigin - 1000)).toBe(true);
    expect(new Set(agentSaw.map(({ id }) => id)).size).toBe(100);
  });

  test("a repeated write is not hidden by getting the same id", async () => {
    const agent = async (tools) => {
      await tools.verify();
      for (const title of ["a", "a", "b", "b"]) await tools.open({ title });
    };
    expect((await play(desk(), agent, { task: { expect: { actions: OPENS } } })).result.failed).toBe(1);
  });

  test("Date is otherwise itself, two suites keep their instants apart, and the globals are put back", async () => {
    const real = [Date, Date.now, Math.random];
    const tell = (now) =>
      environment({
        now,
        tools: {
          tell: {
            input: z.object({ at: z.number().default(() => Date.now()) }),
            run: async ({ at }) => {
              await sleep(5);
              class Day extends Date {}
              const kinds = [new Date() instanceof real[0], new Day() instanceof Day, new Date().constructor === Date];
              return [at, +new Day(), +new Date(5), Date.parse(Date()), ...kinds];
            },
          },
        },
      });
    const instants = [NOW, new Date(1e12)];
    const runs = await Promise.all(instants.map((now) => play(tell(now), (tools) => tools.tell())));
    expect(runs.map(({ calls }) => calls[0].result)).toEqual(
      instants.map((now) => +new Date(now)).map((ms) => [ms, ms, 5, ms, true, true, true]),
    );
    expect([Date, Date.now, Math.random]).toEqual(real);
  });

  test("covers the state function, set-up and the user's tools, but not teardown", async () => {
    const built = environment({ now: NOW, state: async () => ({ at: Date.now(), luck: Math.random() }), tools: {} });
    const [first, again] = [await play(built, idle, { seed: 1 }), await play(built, idle, { seed: 1 })];
    expect(first.before).toEqual({ at: Date.parse(NOW), luck: again.before.luck });

    const times = [];
    const custom = customEnvironment({
      now: NOW,
      setup: () => ({ at: Date.now() }),
      snapshot: (world) => world,
      teardown: () => times.push(Date.now()),
      tools: {},
      userTools: { press: { run: () => void times.push(`pressed ${new Date().toJSON()}`) } },
    });
    const { before } = await play(custom, idle, { task: { expect: { actions: [{ name: "press", by: "user" }] } } });
    expect(before.at).toBe(Date.parse(NOW));
    expect(times).toContain(`pressed ${NOW}`);
    expect(times).not.toContain(Date.parse(NOW));
  });

  test("is part of the fingerprint, by its instant", async () => {
    const of = async (now) => {
      const definition = {
        environment: desk({ now }),
        agent: () => "",
        tasks: [{ id: "a", input: "Go.", expect: { unchanged: true } }],
      };
      return (await baseline(suite("desk", definition), { trials: 1, store: ":memory:" })).fingerprints.fixture;
    };
    expect(await of("2025-03-01T10:00:00+01:00")).toBe(await of(NOW));
    expect(new Set([await of(NOW), await of("2025-03-02"), await of(undefined)]).size).toBe(3);
  });

  test.each(["yesterday", "2025-03-01T09:00", "2025-02-30", "03/01/2025", 1740819600, null, new Date(Number.NaN)])(
    "%s is refused",
    (now) => expect(play(desk({ now }), idle)).rejects.toThrow(/now: .* is not an instant/),
  );

  test("the CLI's grade draws the same values again", async () => {
    const shop = project({
      "a.eval.js": `import { randomUUID } from "node:crypto";
        import { environment, suite } from "trialgate";
        const add = { run: (_args, state) => (state.rows[randomUUID()] = [Date.now(), Math.random()]) };
        export default suite("a", {
          environment: environment({ now: "${NOW}", state: () => ({ rows: {}, luck: Math.random() }), tools: { add } }),
          agent: async ({ tools }) => String(await tools.add()),
          tasks: [{ id: "a", input: "Go.", expect: { actions: [{ name: "add" }] } }],
        });`,
    });
    const { run } = await shop.json(["run"]);
    const graded = await shop.json(["grade", run.id, "--suite", "a.eval.js"]);
    expect([run.passed, graded.run.passed]).toEqual([3, 3]);
    const changes = async (id) => (await shop.trials(id)).map((trial) => trial.changes);
    expect(await changes(graded.run.id)).toEqual(await changes(run.id));
  });

  test.each(["shop.sql", "shop.db"])("stops the clock of SQLite, seeded from %s", async (name) => {
    const script = `CREATE TABLE log (word, at DEFAULT CURRENT_TIMESTAMP, day DEFAULT (date('now', '+1 day')), stamp);
      CREATE TRIGGER stamped AFTER INSERT ON log BEGIN UPDATE log SET stamp = unixepoch(); END;`;
    const { dir } = project({ "shop.sql": script });
    new Libsql(join(dir, "shop.db")).exec(script);
    const run = (_args, db) => {
      db.run("INSERT INTO log (word) VALUES ('now') -- current_date");
      return db.get("SELECT strftime('%Y'), current_time, 'current_date' AS text");
    };
    const world = sqliteEnvironment({ now: NOW, fixture: join(dir, name), tools: { log: { run } } });
    const { seen, calls } = await play(world, (tools) => tools.log(), { trials: 2, concurrency: 1 });
    expect(calls[0].result).toEqual({ "strftime('%Y')": "2025", current_time: "09:00:00", text: "current_date" });
    expect(seen[1].after.log).toEqual([
      { word: "now", at: "2025-03-01 09:00:00", day: "2025-03-02", stamp: 1740819600 },
    ]);
  });
});
