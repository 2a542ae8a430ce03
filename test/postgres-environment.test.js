import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { baseline, postgresEnvironment, suite, ToolError } from "trialgate";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { hasPostgres, postgresBin, startPostgres } from "./postgres/server.js";
import { project } from "./support.js";
import { idle, play, refusalOf, until } from "./worlds-support.js";

const NOW = "2025-03-01T09:00:00.000Z";
const SHOP = `
  CREATE TABLE orders (id text PRIMARY KEY, total numeric NOT NULL CHECK (total >= 0));
  CREATE TABLE refunds (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, order_id text NOT NULL REFERENCES orders);
  CREATE SCHEMA audit;
  CREATE TABLE audit.log (line text, at timestamptz DEFAULT now());
  INSERT INTO orders VALUES ('b', 20), ('A', 10.50);`;
const STAMPED = `
  CREATE TABLE notes (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), text text, at timestamptz DEFAULT CURRENT_TIMESTAMP, day date);
  CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN new.day = current_date; RETURN new; END $$;
  CREATE TRIGGER stamped BEFORE INSERT ON notes FOR EACH ROW EXECUTE FUNCTION stamp();
  CREATE VIEW fresh AS SELECT * FROM notes WHERE at > now() - interval '1 hour';`;

const REAL = String.raw`
  CREATE TABLE migrations (name text, at timestamptz DEFAULT now()); INSERT INTO migrations VALUES ('first');
  CREATE TABLE empty (n int);
  CREATE TABLE "a b" (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) STORED,
    text text, doc jsonb, raw bytea, tags text[]);
  INSERT INTO "a b" (text, doc, raw, tags) VALUES
    (E'O''Neil\t\r\n\013 \\u0041 Zoë -- now() $$ $1', '{"a": "\"\n"}', '\x005c', '{"a b",NULL}'),
    ('\N', 'null', '', '{}'), ('\.', NULL, NULL, NULL), ('', NULL, NULL, NULL);`;

const refund = {
  run: ({ id }, db) =>
    db
      .run("INSERT INTO refunds (order_id) VALUES ($1)", id)
      .catch(() => Promise.reject(new ToolError("No such order."))),
};
const REFUND_A = { expect: { actions: [{ name: "refund", args: { id: "A" } }] } };

describe.skipIf(!hasPostgres)("postgresEnvironment", () => {
  let server;
  let others;
  const databases = async () =>
    (await server.query("SELECT datname FROM pg_database ORDER BY 1")).map((row) => row.datname);
  const fixtureOf = (script) => join(project({ "shop.sql": script }).dir, "shop.sql");
  const shop = (options, script = SHOP) =>
    postgresEnvironment({ url: server.url, fixture: fixtureOf(script), tools: { refund }, ...options });
  const pgDump = (database, ...flags) => execFileSync(join(postgresBin, "pg_dump"), [...flags, server.urlOf(database)]);
  const fingerprintOf = async (environment) => {
    const definition = {
      environment,
      agent: async () => "",
      tasks: [{ id: "a", input: "Go.", expect: { unchanged: true } }],
    };
    return (await baseline(suite("shop", definition), { trials: 1, store: ":memory:" })).fingerprints.fixture;
  };
  /** Runs `work` as a tool. */
  const inTool = (work, settings, script) =>
    play(
      shop({ tools: { work: { run: (_args, db) => work(db) } } }, script),
      (tools) => refusalOf(tools.work()),
      settings,
    );

  beforeAll(async () => {
    // So few that the limit is met with a fraction of the databases that the usual 100 would take.
    server = await startPostgres({ max_connections: 20, timezone: "Asia/Tokyo" });
    for (const name of ["stamped", "real", "trialgate_mine", "trialgate_0123456789abcdef_1_01234567"])
      await server.query(`CREATE DATABASE ${name}`);
    await server.query(STAMPED, "stamped");
    await server.query(REAL, "real");
    others = await databases();
  });
  afterEach(async () => expect(await databases()).toEqual(others));
  afterAll(() => server?.stop());

  test("values are exact, and can be written back as a task's state", async () => {
    const script = `CREATE TABLE t (id bigint PRIMARY KEY, n numeric, f float8, at timestamptz, local timestamp, doc jsonb, raw bytea, tags text[], t bool);
      CREATE TABLE bag (word text); INSERT INTO bag VALUES ('b'), ('a'), ('b');
      CREATE TABLE parts (n int) PARTITION BY RANGE (n); CREATE TABLE low PARTITION OF parts DEFAULT; INSERT INTO parts VALUES (1);
      INSERT INTO t VALUES (1, 10.50, 'NaN', '2025-03-01 10:00+01', '2025-03-01 10:00', '{"a": [1e2, "1.10 \\" 9007199254740993"]}', '\\x00ff', '{a,NULL}', true),
        (9007199254740993, 0.10000000000000000010, 1e300, '2025-03-01 09:00:00.000001Z', NULL, '[9007199254740993]', '', '{}', NULL);`;
    const { before } = await play(shop({}, script), idle);
    expect(before).toEqual({
      bag: [{ word: "a" }, { word: "b" }, { word: "b" }],
      parts: [{ n: 1 }],
      t: [
        {
          id: 1,
          n: 10.5,
          f: "NaN",
          at: NOW,
          local: "2025-03-01T10:00:00",
          doc: { a: [100, '1.10 " 9007199254740993'] },
          raw: { hex: "00ff" },
          tags: ["a", null],
          t: true,
        },
        {
          id: "9007199254740993",
          n: "0.1000000000000000001",
          f: 1e300,
          at: "2025-03-01T09:00:00.000001Z",
          local: null,
          doc: ["9007199254740993"],
          raw: { hex: "" },
          tags: [],
          t: null,
        },
      ],
    });
    const copies = [
      { ...before.t[0], id: 2 },
      { ...before.t[1], id: "9007199254740995" },
    ];
    const again = await play(shop({}, script), idle, { task: { state: { t: copies } } });
    expect(again.before.t).toEqual([before.t[0], copies[0], before.t[1], copies[1]]);
  });

  test("a task's state updates and inserts in any order, and ignore reaches other schemas", async () => {
    const state = {
      refunds: [{ id: 7, order_id: "C" }],
      orders: [{ id: "A", total: 1 }, { id: "b" }, { id: "C", total: 3 }],
    };
    const log = { run: (_args, db) => db.run("INSERT INTO audit.log (line) VALUES ('x')") };
    const world = shop({ tools: { refund, log }, ignore: ['["audit.log"].*.at'] });
    const actions = [...REFUND_A.expect.actions, { name: "log" }];
    const agent = (tools) => Promise.all([tools.log(), tools.refund({ id: "A" })]);
    const { after, result } = await play(world, agent, { task: { state, expect: { actions } } });
    expect(result.passed).toBe(1);
    expect(after.orders.map(({ total }) => total)).toEqual([1, 3, 20]);
    expect(after.refunds.map(({ id }) => id)).toEqual([7, 8]);
    await expect(play(shop(), idle, { task: { state: { refunds: [{ order_id: "Z" }] } } })).rejects.toThrow(
      /state.refunds\[0\]: .*foreign key/,
    );
  });

  test("a refused attempt shifts no id, a refusal undoes nothing, and a SQL error is a broken tool", async () => {
    const agent = (tools) => refusalOf(tools.refund({ id: "Z" })).then(() => tools.refund({ id: "A" }));
    expect((await play(shop(), agent, { task: REFUND_A })).result.passed).toBe(1);
    const refused = await inTool((db) => db.run("DELETE FROM orders").then(() => Promise.reject(new ToolError("No."))));
    expect([refused.calls[0].status, refused.after.orders]).toEqual(["refused", []]);
    expect((await inTool((db) => db.run("UPDATE orders SET total = -1"))).trial.status).toBe("errored");
  });

  test("transactions undo, nest, keep apart, and are not committed for the tool", async () => {
    const add = (db, id) => db.run("INSERT INTO refunds (order_id) VALUES ($1)", id);
    const { after, calls } = await inTool(async (db) => {
      const undone = db.transaction(() =>
        add(db, "A")
          .then(() => sleep(20))
          .then(() => Promise.reject(new Error("Undone."))),
      );
      const [first] = await Promise.all([refusalOf(undone), add(db, "b")]);
      await db.transaction(async (tx) => {
        await add(tx, "A");
        await refusalOf(tx.transaction(() => add(tx, "Z")));
      });
      const swallowed = await refusalOf(db.transaction(() => refusalOf(add(db, "Z"))));
      const two = await refusalOf(db.query("SELECT 1; SELECT 2"));
      await db.query("BEGIN");
      await db.query("DROP TABLE refunds");
      return [first, swallowed, two];
    });
    expect(calls[0].result).toEqual([
      "Undone.",
      expect.stringContaining("undid the whole"),
      expect.stringContaining("multiple commands"),
    ]);
    expect(after.refunds).toEqual([
      { id: 1, order_id: "b" },
      { id: 2, order_id: "A" },
    ]);
  });

  test("a ROLLBACK in one call does not undo the writes of another beside it", async () => {
    const tentative = {
      run: async (_args, db) => {
        await db.query("BEGIN");
        await db.query("DELETE FROM audit.log");
        await sleep(30);
        await db.query("ROLLBACK");
      },
    };
    const agent = (tools) => Promise.all([tools.tentative(), tools.refund({ id: "A" })]);
    const { after } = await play(shop({ now: NOW, tools: { refund, tentative } }), agent);
    expect(after.refunds).toEqual([{ id: 1, order_id: "A" }]);
  });

  test("a statement that hangs with a lock does not hold up the end state", async () => {
    const hang = (db) => db.transaction(() => db.run("DROP TABLE refunds").then(() => db.run("SELECT pg_sleep(600)")));
    const { trial } = await inTool(hang, { limits: { seconds: 0.2 } });
    expect(trial.interruption.message).toContain("did not answer");
    expect(trial.retries.map(({ part }) => part)).not.toContain("snapshot");
  });

  test.each(["script", "dump", "template"])("now stops the clock and seeds the ids of a %s", async (kind) => {
    const dump = () => pgDump("stamped", "--inserts", "--quote-all-identifiers");
    const source = {
      script: () => ({}),
      dump: () => ({ fixture: fixtureOf(dump()) }),
      template: () => ({ fixture: undefined, template: "stamped" }),
    }[kind]();
    const tools = {
      note: { run: ({ text }, db) => db.run("INSERT INTO notes (text) VALUES ($1)", text) },
      look: {
        run: (_args, db) => db.get("SELECT now(), 'now()' AS text, random() < 1 AS ok, count(*)::int FROM fresh"),
      },
    };
    const agent = (own) => Promise.all([own.note({ text: "b" }), own.note({ text: "a" })]).then(() => own.look());
    const actions = ["a", "b"].map((text) => ({ name: "note", args: { text } }));
    const { result, after, calls } = await play(shop({ now: NOW, tools, ...source }, STAMPED), agent, {
      task: { expect: { actions } },
    });
    expect(result.passed).toBe(1);
    expect(after.notes).toMatchObject([{ at: NOW, day: "2025-03-01" }, { at: NOW }]);
    expect(calls[2].result).toEqual({ now: NOW, text: "now()", ok: true, count: 2 });
    expect(
      await server.query("SELECT FROM notes UNION ALL SELECT FROM pg_namespace WHERE nspname ~ 'trialgate'", "stamped"),
    ).toEqual([]);
  });

  test("a dump with pg_dump's defaults gives the database that it was made of", async () => {
    const source = await play(shop({ fixture: undefined, template: "real" }), idle);
    const dumped = await play(shop({ now: NOW }, pgDump("real")), idle);
    expect(source.before["a b"]).toHaveLength(4);
    expect(dumped.before).toEqual(source.before);
  });

  test("the fingerprint is the same for another pg_dump, and for migrations that ran at another time", async () => {
    const dump = String(pgDump("real"));
    const newer = dump.replace(/(?<=Dumped by pg_dump version ).*/, "99");
    expect(await fingerprintOf(shop({}, newer))).toBe(await fingerprintOf(shop({}, dump)));

    const migrated = shop({ fixture: undefined, template: "real", ignore: ["migrations.*.at"] });
    const first = await fingerprintOf(migrated);
    await server.query("UPDATE migrations SET at = now()", "real");
    expect(await fingerprintOf(migrated)).toBe(first);
    await server.query("UPDATE migrations SET name = 'second'", "real");
    expect(await fingerprintOf(migrated)).not.toBe(first);
  });

  test("a change of the schema is a change, though no row shows it", async () => {
    const changes = {
      "DROP VIEW fresh": "view fresh",
      "ALTER TABLE notes DROP CONSTRAINT notes_pkey": "PRIMARY KEY (id)",
      "ALTER TABLE notes DISABLE TRIGGER stamped": "disabled: CREATE TRIGGER stamped",
      "ALTER TABLE notes ADD secret text": "column notes.secret text",
      "GRANT SELECT ON notes TO PUBLIC": "=r/",
      "ALTER FUNCTION stamp SECURITY DEFINER": "SECURITY DEFINER",
      "CREATE POLICY open ON notes USING (true)": "policy open on notes",
    };
    const change = async (db) => {
      for (const sql of Object.keys(changes)) await db.run(sql);
    };
    const settings = { task: { expect: { unchanged: true } } };
    const { after, trial } = await inTool(change, settings, STAMPED);
    expect(trial.status).toBe("failed");
    for (const shown of Object.values(changes)) expect(JSON.stringify(after["(schema)"])).toContain(shown);
    const drop = { run: (_args, db) => db.run("DROP VIEW fresh") };
    const allowed = shop({ tools: { drop }, ignore: ['**["(schema)"]'] }, STAMPED);
    expect((await play(allowed, (tools) => tools.drop(), settings)).trial.status).toBe("passed");
    const scratch = await inTool((db) => db.run("CREATE TEMP TABLE t (n int PRIMARY KEY)"), settings, STAMPED);
    expect(scratch.trial.status).toBe("passed");
  });

  test("bad setup is named, and never with the password", async () => {
    const cases = [
      [shop({}, "\uFEFFCREATE TABLE a ();\r\n\r\nCREATE TABEL b ();"), /shop.sql:3: PostgreSQL says: syntax error/],
      [shop({}, "CREATE TABLE a (n int);\nCOPY a FROM stdin;\n1\nx\n\\.\n"), /shop.sql:4: .*invalid input/],
      [shop({}, "CREATE TABLE a (n int);\nCOPY a FROM stdin;\n1\n"), /shop.sql:2: This COPY/],
      [shop({}, pgDump("real", "--create")), /Only psql can run \\connect/],
      [shop({}, pgDump("real", "--format=custom")), /archive[\s\S]*pg_restore/],
      [shop({}, "CREATE TABLE a (); ALTER TABLE a OWNER TO app"), /role "app" does not exist[\s\S]*--no-owner/],
      [shop({}, "CREATE\u00A0TABLE a ()"), /CREATE<U\+00A0>TABLE/],
      [shop({}, "BEGIN; CREATE TABLE a ();"), /transaction is left open/],
      [shop({}, "DROP DATABASE trialgate_mine"), /cannot run inside a transaction/],
      [shop({ fixture: undefined, template: "stampd" }), /Did you mean "stamped"/],
      [shop({ fixture: undefined, template: "postgres" }), /URL names the template/],
      [shop({ template: "stamped" }), /exactly one start state/],
      [shop({ url: undefined }), /url: It is missing/],
      [shop({ url: server.url.replace("postgres:", "mysql:") }), /not a PostgreSQL URL/],
      [shop({ url: server.urlOf("none") }), /cannot be reached: database "none" does not exist/],
    ];
    for (const [world, message] of cases) {
      const text = await refusalOf(play(world, idle));
      expect(text).toMatch(message);
      expect(text).not.toContain(server.password);
    }
    expect(JSON.stringify((await inTool(() => `It is ${server.password}`)).trial)).toContain("It is [secret]");
  });

  describe("on the command line", () => {
    const evalOf = (work) => `import { postgresEnvironment, suite } from "trialgate";
      const refund = { run: (_args, db) => db.run("INSERT INTO refunds (order_id) VALUES ('A')") };
      export default suite("shop", {
        environment: postgresEnvironment({ url: "${server.url}", fixture: "./shop.sql", tools: { refund } }),
        agent: async ({ tools }) => { await tools.refund(); ${work}; return "Done."; },
        tasks: [{ id: "a", input: "Go.", expect: { state: { refunds: [{ id: 1 }] } } }],
      });`;

    test("two runs with more trials at once than the server has connections", async () => {
      const files = { "shop.sql": SHOP, "a.eval.js": evalOf("await new Promise((go) => setTimeout(go, 500))") };
      const runs = await Promise.all(
        [1, 2].map(() => project(files).json(["run", "--trials", "15", "--concurrency", "15"])),
      );
      expect(runs.map(({ run }) => run.passed)).toEqual([15, 15]);
      expect(server.log()).not.toContain("too many clients");
    });

    test("the next run drops what a killed one left", async () => {
      const killed = project({
        "shop.sql": SHOP,
        "a.eval.js": evalOf('for (const pid of [process.ppid, process.pid]) process.kill(pid, "SIGKILL")'),
      });
      await killed.cli(["run", "--trials", "1"]);
      await until(
        async () =>
          (await server.query("SELECT FROM pg_stat_activity WHERE application_name ~ '^trialgate'")).length === 0,
      );
      expect((await databases()).length).toBeGreaterThan(others.length);
      expect((await play(shop(), idle)).result.passed).toBe(1);
    });
  });
});
