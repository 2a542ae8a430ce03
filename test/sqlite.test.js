import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import Libsql from "libsql";
import { run, sqliteEnvironment, suite, ToolError, trialsOf } from "trialgate";
import { describe, expect, test } from "vitest";
import { project } from "./support.js";

const SHOP = `
  CREATE TABLE orders (id TEXT PRIMARY KEY, total NOT NULL, note TEXT UNIQUE);
  CREATE TABLE refunds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    order_id REFERENCES orders ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
  );
  CREATE TABLE log (line);
  CREATE TRIGGER logged AFTER INSERT ON refunds BEGIN
    INSERT INTO log VALUES (CASE WHEN 1 THEN 'refund; ' || new.order_id END);
  END;
  INSERT INTO orders VALUES ('B', 20, NULL), ('A', 10, 'first');`;

const START = {
  log: [],
  orders: [
    { id: "A", total: 10, note: "first" },
    { id: "B", total: 20, note: null },
  ],
  refunds: [],
};

const fixtureOf = (content, name = "shop.sql") => join(project({ [name]: content }).dir, name);

/** Runs `work` as a tool in each trial, and collects what it returned and what the graders saw. */
async function play(work, { fixture = fixtureOf(SHOP), state, trials = 1, concurrency = 1 } = {}) {
  const seen = [];
  const definition = {
    environment: sqliteEnvironment({ fixture, tools: { work: { run: (_args, db, { trial }) => work(db, trial) } } }),
    agent: ({ tools }) => tools.work().then(() => "Done."),
    tasks: [{ id: "work", input: "Go.", state }],
    graders: { sees: ({ before, after, calls }) => seen.push({ before, after, result: calls[0].result }) > 0 },
    trials,
  };
  const outcome = await run(suite("sqlite", definition), { store: ":memory:", concurrency });
  return { ...seen[0], seen, outcome };
}

const errorOf = (work) => {
  try {
    work();
  } catch (error) {
    return error.message;
  }
};

describe("a trial's database", () => {
  test("shows graders the rows before and after, in key order, with what triggers wrote", async () => {
    const { before, after } = await play((db) => db.run("INSERT INTO refunds (order_id) VALUES (?)", "A"));
    expect(before).toEqual(START);
    expect(after).toEqual({ ...START, refunds: [{ id: 1, order_id: "A" }], log: [{ line: "refund; A" }] });
  });

  test.each([1, 8])("starts afresh at concurrency %i, whatever earlier trials did", async (concurrency) => {
    const mischief = [
      "DELETE FROM orders",
      "DROP TABLE refunds",
      "PRAGMA foreign_keys = OFF",
      "CREATE TEMP TABLE orders (id)",
      "BEGIN",
      "INSERT INTO log VALUES (zeroblob(100000))",
    ];
    const work = async (db, { index }) => {
      const first = db.get("SELECT last_insert_rowid() AS id, foreign_keys FROM pragma_foreign_keys");
      const { lastInsertRowid } = db.run("INSERT INTO refunds (order_id) VALUES ('A')");
      await sleep(1);
      const found = [first, lastInsertRowid, db.all("SELECT * FROM orders ORDER BY id"), db.all("SELECT * FROM log")];
      db.run(mischief[index % mischief.length]);
      return found;
    };
    const { seen } = await play(work, { trials: 30, concurrency });
    const fresh = [{ id: 0, foreign_keys: 1 }, 1, START.orders, [{ line: "refund; A" }]];
    expect(seen.map(({ result }) => result)).toEqual(Array(30).fill(fresh));
  });

  test("is closed to a tool that outlives its trial", async () => {
    const handles = [];
    const { seen } = await play((db) => handles.push(db) > 1 && errorOf(() => handles[0].run("DELETE FROM orders")), {
      trials: 2,
    });
    expect(seen[1]).toMatchObject({ result: expect.stringContaining("has ended"), after: START });
  });

  test("has an end state equal to what a query finds, after any writes", async () => {
    const id = fc.constantFrom("'A'", "'B'", "'C'");
    const note = fc.constantFrom("'first'", "'second'", "NULL");
    const write = fc.oneof(
      fc.tuple(id, fc.nat(9), note).map((row) => `REPLACE INTO orders VALUES (${row})`),
      fc.tuple(id, id).map(([to, from]) => `UPDATE OR REPLACE orders SET id = ${to} WHERE id = ${from}`),
      id.map((value) => `INSERT INTO refunds (order_id) VALUES (${value})`),
      id.map((value) => `DELETE FROM orders WHERE id = ${value}`),
      fc.constantFrom("UPDATE refunds SET id = id + 50", "DELETE FROM log", "SAVEPOINT s", "ROLLBACK TO s"),
    );
    const scripts = fc.sample(fc.array(write, { maxLength: 12 }), { seed: 1, numRuns: 300 });
    const work = (db, { index }) => {
      for (const sql of [...scripts[index], "COMMIT", "ROLLBACK"]) errorOf(() => db.run(sql));
      return Object.fromEntries(Object.keys(START).map((name) => [name, db.all(`SELECT * FROM ${name} ORDER BY 1`)]));
    };
    const { seen } = await play(work, { trials: scripts.length });
    expect(seen).toHaveLength(300);
    for (const [at, { after, result }] of seen.entries()) expect(after, scripts[at].join("; ")).toEqual(result);
  });

  test("is shown as JSON, whatever its tables and values", async () => {
    const fixture = fixtureOf(`
      CREATE TABLE "__proto__" ("a ""b""" PRIMARY KEY, "__proto__", twice AS ("a ""b""" * 2)) WITHOUT ROWID;
      CREATE VIRTUAL TABLE search USING fts5(body);
      CREATE VIEW everything AS SELECT * FROM search;`);
    const values = [Buffer.from([0, 255]), 2n ** 62n, "a\0ü", 0.1 + 0.2, Number.POSITIVE_INFINITY];
    const work = (db) => {
      for (const [at, value] of values.entries()) db.run(`INSERT INTO "__proto__" VALUES (?, ?)`, at, value);
      db.run("INSERT INTO search VALUES ('found')");
    };
    const { after } = await play(work, { fixture });
    const shown = [{ hex: "00ff" }, "4611686018427387904", "a\0ü", 0.1 + 0.2, "Infinity"];
    expect(Object.entries(after)).toEqual([
      ["__proto__", shown.map((value, at) => ({ 'a "b"': at, ["__proto__"]: value, twice: at * 2 }))],
      ["search", [{ body: "found" }]],
    ]);
  });

  test("leaves the trial unscored when a tool's SQL is wrong", async () => {
    const { outcome } = await play((db) => db.all("SELECT * FROM ordres"));
    const [trial] = await trialsOf(outcome);
    expect(trial).toMatchObject({ status: "errored", interruption: { message: expect.stringContaining("ordres") } });
  });

  test.skipIf(!existsSync("/proc/self/fd"))("holds no more files open after 2,000 trials", async () => {
    const work = (db) => db.run("DELETE FROM orders") && readdirSync("/proc/self/fd").length;
    const { seen } = await play(work, { trials: 2000 });
    expect(seen[1999].result).toBeLessThan(seen[0].result + 10);
  });
});

describe("db", () => {
  test("binds what JavaScript has to offer", async () => {
    const { result } = await play((db) => [
      db.get("SELECT ? a, ? b, ? c, CAST(? AS TEXT) d", true, undefined, new Date(0), 7),
      db.get("SELECT hex(?) a", Buffer.from("hi")),
      db.get("SELECT :x a, '?:y' b, @y c, :x d -- :z ?", { y: false, x: 1.5, unused: {} }),
      db.get("SELECT ?2 a, ?1 b, ?2 c", "one", "two"),
      db.get("SELECT ? a, 9007199254740993 b;", [null]),
      db.get("SELECT 1 WHERE 0") === undefined,
    ]);
    expect(result).toEqual([
      { a: 1, b: null, c: "1970-01-01T00:00:00.000Z", d: "7" },
      { a: "6869" },
      { a: 1.5, b: "?:y", c: 0, d: 1.5 },
      { a: "two", b: "one", c: "two" },
      { a: null, b: "9007199254740993" },
      true,
    ]);
  });

  test.each([
    [["SELECT ?", { a: 1 }], "cannot store"],
    [["SELECT ?", Number.NaN], "cannot store NaN"],
    [["SELECT ?, ?", 1], "takes 2 values, but got 1"],
    [["SELECT :a", { b: 1 }], "No value for :a"],
    [["DELETE FROM log; DELETE FROM orders"], "exactly one"],
    [["/**/ ATTACH ':memory:' AS other"], "cannot open other files"],
    [["INSERT INTO refunds (order_id) VALUES ('Z')"], "FOREIGN KEY"],
  ])("refuses %j", async (args, message) => {
    const { result, after } = await play((db) => errorOf(() => db.run(...args)));
    expect(result).toContain(message);
    expect(after).toEqual(START);
  });

  test("finishes a statement that returns rows", async () => {
    const insert = "INSERT INTO refunds (order_id) VALUES ('A'), ('B') RETURNING id";
    const { result, after } = await play((db) => db.transaction(() => [db.run(insert), db.get(insert)]));
    expect(result).toEqual([{ changes: 2, lastInsertRowid: 2 }, { id: 3 }]);
    expect(after.refunds).toHaveLength(4);
  });

  test("undoes only the transaction that throws, and refuses an asynchronous one", async () => {
    const { result, after } = await play((db) => {
      const log = (line) => db.run("INSERT INTO log VALUES (?)", line);
      const refuse = () => {
        log("inner");
        throw new ToolError("No.");
      };
      return db.transaction(() => [
        log("outer").changes,
        errorOf(() => db.transaction(refuse)),
        errorOf(() => db.transaction(async () => log("later"))),
      ]);
    });
    expect(result).toEqual([1, "No.", expect.stringContaining("synchronous")]);
    expect(after.log).toEqual([{ line: "outer" }]);
  });
});

describe("a task's state", () => {
  test("updates and adds rows, with the tables in any order", async () => {
    const orders = [
      { id: "A", note: "changed" },
      { id: "C", total: { hex: "ff" } },
    ];
    const { before, after } = await play(() => {}, { state: { refunds: [{ order_id: "C" }], orders } });
    expect(before.orders).toEqual([
      { ...START.orders[0], note: "changed" },
      START.orders[1],
      { ...orders[1], note: null },
    ]);
    expect(before.refunds).toEqual([{ id: 1, order_id: "C" }]);
    expect(after).toEqual(before);
  });

  test.each([
    [{ order: [] }, 'Did you mean "orders"?'],
    [{ orders: { A: {} } }, "not a list of rows"],
    [{ orders: [{ id: "A", totl: 1 }] }, 'Did you mean "total"?'],
    [{ orders: [{ id: "C" }] }, /orders\[0\].*NOT NULL/],
    [{ refunds: [{ order_id: "Z" }] }, "FOREIGN KEY"],
  ])("is bad setup as %j", async (state, message) => {
    await expect(play(() => {}, { state })).rejects.toThrow(message);
  });
});

describe("the fixture", () => {
  test("can be a database in use, which stays as it was", async () => {
    const { dir } = project();
    const live = new Libsql(join(dir, "shop.db"));
    live.exec(`PRAGMA journal_mode = WAL; ${SHOP}`);
    const files = () =>
      readdirSync(dir).flatMap((name) => (name.startsWith("shop") ? readFileSync(join(dir, name)) : []));
    const untouched = files();

    const fixture = pathToFileURL(join(dir, "shop.db"));
    const { seen } = await play((db) => db.run("DELETE FROM orders").changes, { fixture, trials: 2 });
    expect(seen).toEqual(Array(2).fill({ before: START, result: 2, after: { ...START, orders: [] } }));
    expect(files()).toEqual(untouched);
    live.close();
  });

  test("can be a dump with a BOM and CRLF", async () => {
    const dump = `\ufeffPRAGMA journal_mode = WAL;\nBEGIN;${SHOP}\nCOMMIT;`.replaceAll("\n", "\r\n");
    expect((await play(() => {}, { fixture: fixtureOf(dump) })).before).toEqual(START);
  });

  test.each([
    ["a.sql", "CREATE TABLE a (b);\n\n-- Rows\nINSERT INTO c VALUES (1);", /a\.sql:4: .*no such table: c/],
    ["a.sql", "BEGIN; CREATE TABLE a (b);", "Add COMMIT"],
    ["a.sql", "-- Nothing yet", "no table"],
    ["a.sql", `${SHOP} INSERT INTO refunds VALUES (1, 'Z');`, 'A row of "refunds" refers'],
    ["a.sql", Buffer.from("CREATE TABLE Rückerstattung (a);", "latin1"), "UTF-8"],
    ["a.sql", "CREATE TABLE a AS SELECT CAST(x'ff' AS TEXT) b;", "UTF-8"],
    ["a.db", "Not a database. ".repeat(100), "not a database"],
  ])("is bad setup if it is wrong (%#)", async (name, content, message) => {
    const playing = play(() => {}, { fixture: fixtureOf(content, name) });
    await expect(playing).rejects.toMatchObject({ name: "SetupError", message: expect.stringMatching(message) });
  });

  test("is found beside the eval file, and leaves no copy behind even if the agent exits", async () => {
    const { dir, cli, json, write } = project({
      "evals/a.eval.js": `
        import { sqliteEnvironment, suite } from "trialgate";
        export default suite("a", {
          environment: sqliteEnvironment({ fixture: "shop.sql", tools: { clear: { run: (_, db) => db.run("DELETE FROM orders") } } }),
          agent: async ({ tools, trial }) => (await tools.clear(), trial.index ? process.exit(1) : "Done."),
          tasks: [{ id: "clear", input: "Go.", expect: { actions: [{ name: "clear" }] } }],
          trials: 2,
        });`,
    });
    expect(await cli(["run"])).toMatchObject({ code: 3, stderr: expect.stringContaining("shop.sql") });

    write("evals/shop.sql", SHOP);
    mkdirSync(join(dir, "tmp"));
    expect((await json(["run"], { TMPDIR: join(dir, "tmp") })).run).toMatchObject({ passed: 1, failed: 1 });
    expect(readdirSync(join(dir, "tmp"))).toEqual([]);
  });
});

test("a dropped trigger is a change of state", async () => {
  const environment = sqliteEnvironment({
    fixture: fixtureOf(SHOP),
    tools: { drop: { run: (_args, db) => db.run("DROP TRIGGER logged") } },
  });
  const agent = async ({ tools, trial }) => void (trial.index === 0 && (await tools.drop()));
  const tasks = [{ id: "keep", input: "Change nothing.", expect: { unchanged: true } }];
  const [dropped, next] = await trialsOf(
    await run(suite("s", { environment, agent, tasks }), { store: ":memory:", concurrency: 1 }),
  );
  expect([dropped.status, next.status]).toEqual(["failed", "passed"]);
  expect(JSON.stringify(dropped.changes)).toContain("CREATE TRIGGER logged");
});
