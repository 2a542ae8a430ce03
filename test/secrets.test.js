import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { run, suite, trialsOf } from "trialgate";
import { expect, test } from "vitest";
import { shopEval } from "./shop.js";
import { project } from "./support.js";

test("a key from the environment or from code reaches no store, log or report", async () => {
  const secrets = ["dummy-9f8e7d6c5b4a", "given-in-code-1234"];
  const shop = project({
    "shop.eval.ts": shopEval(
      `agent: async ({ tools, input }) => {
        const both = process.env.SHOP_API_KEY + " " + inCode;
        console.log(both);
        await tools.refund({ orderId: "A-1", amount: 1, [both]: both });
        await tools.verify({ orderId: both });
        if (input === "0") throw new Error("422: " + both);
        return both;
      },
      graders: { echo: ({ reply }) => ({ pass: false, reason: reply }) }`,
      `import { keepSecret } from "trialgate"; const inCode = "given-in-code-" + 1234; keepSecret(inCode);`,
    ),
  });
  const { stdout, stderr } = await shop.cli(["run", "--markdown", "r.md", "--junit", "r.xml"], {
    SHOP_API_KEY: secrets[0],
  });

  const store = join(shop.dir, ".trialgate");
  const stored = readdirSync(store).map((name) => readFileSync(join(store, name), "latin1"));
  const everything = [stdout, stderr, shop.read("r.md"), shop.read("r.xml"), ...stored].join();
  for (const secret of secrets) expect(everything).not.toContain(secret);
  expect(stdout).toContain("[secret]");
  expect(stderr).toContain("[secret]");
});

async function storedReply(reply) {
  const echo = suite("echo", { agent: () => reply, tasks: [{ id: "a", input: "", expect: { says: "x" } }], trials: 1 });
  const [trial] = await trialsOf(await run(echo, { store: ":memory:" }));
  return trial.reply;
}

test.each([
  [`key sk-${"a1".repeat(12)}.`, "key [secret]."],
  ["Authorization: Bearer abc.DEF-123", "Authorization: Bearer [secret]"],
  ['{"x-api-key": "0123456789abcdef"}', '{"x-api-key": "[secret]"}'],
  ["postgres://app:hunter2@db/shop", "postgres://app:[secret]@db/shop"],
])("the well-known form in %s is replaced", async (reply, stored) => {
  expect(await storedReply(reply)).toBe(stored);
});

test.each([
  "Bearer instruments are risky",
  "task-management-overview-page-2024",
  "Authorization: required first",
  '{"priorAuthorization":"PA-2024-001"}',
  "http://shop:8080/a@b",
])("the harmless text %s stays", async (reply) => {
  expect(await storedReply(reply)).toBe(reply);
});

const KEY = "q7Zr4Lm9Xc2Vb8Nn5Kj3Hg6Fd1Sa0PoIuYtReWq42";

test.each([
  [
    "a message cuts it short",
    `agent: () => "x".repeat(84) + process.env.MY_API_KEY, tasks: [{ id: "a", input: "", expect: { says: "no" } }]`,
  ],
  ["its variable is PGPASSWORD", "agent: () => process.env.PGPASSWORD"],
  [
    "the agent loads it from .env",
    `agent: () => { process.loadEnvFile("late.env"); throw new Error(process.env.LATE_TOKEN); }`,
  ],
  [
    "it is thrown after the reply",
    `agent: (context) => { keepSecret(key); setTimeout(() => { throw new Error(key); }, 1); return goodAgent(context); }`,
  ],
  [
    "it is a header's value",
    `agent: ({ tools }) => void tools.verify({ orderId: "", authorization: "Token " + key, "x-goog-api-key": key })`,
  ],
  [
    "loading the file throws it",
    `agent: (process.loadEnvFile("late.env"), (() => { throw new Error(process.env.LATE_TOKEN); })())`,
  ],
])("a key is hidden when %s", async (name, options) => {
  const prelude = `import { keepSecret } from "trialgate"; const key = ${JSON.stringify([...KEY])}.join("");`;
  const shop = project({ "shop.eval.ts": shopEval(options, prelude), "late.env": `LATE_TOKEN=${KEY}` });
  const env = name.includes("cuts") ? { MY_API_KEY: KEY } : name.includes("PGPASSWORD") ? { PGPASSWORD: KEY } : {};
  const { stdout, stderr } = await shop.cli(["run", "--json"], env);
  const everything = [stdout, stderr, (await shop.cli(["export"])).stdout].join();
  expect(everything).toContain("[secret]");
  expect(everything).not.toContain(KEY.slice(0, 10));
});
