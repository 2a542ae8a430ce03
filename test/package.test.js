import { execSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { root } from "./support.js";

const dir = mkdtempSync(join(tmpdir(), "trialgate-install-"));
const sh = (command, cwd = dir) => execSync(command, { cwd, encoding: "utf8", stdio: "pipe" });

beforeAll(() => {
  // Without scripts, because a rebuild would pull dist/ from under the other tests.
  const [{ filename }] = JSON.parse(sh(`npm pack --json --ignore-scripts --pack-destination "${dir}"`, root));
  writeFileSync(join(dir, "package.json"), "{}");
  sh(`npm install --prefer-offline --ignore-scripts --no-audit --no-fund ./${filename}`);
});
afterAll(() => rmSync(dir, { recursive: true, force: true }));

test("a packed tarball, installed in an empty folder, runs init, run, baseline and gate", () => {
  sh("npx --no trialgate init");
  expect(JSON.parse(sh("npx --no trialgate run --json")).runs).toMatchObject([{ verdict: "pass", passed: 24 }]);
  sh("npx --no trialgate baseline");
  expect(JSON.parse(sh("npx --no trialgate gate --json")).verdict).toBe("pass");
});

test("the installed library runs a suite in memory, prints nothing and writes no file", () => {
  writeFileSync(
    join(dir, "use.mjs"),
    `import { readdirSync } from "node:fs";
    import { run, suite } from "trialgate";
    process.chdir("node_modules/trialgate/docs");
    const before = readdirSync(".").length;
    const tasks = [{ id: "a", input: "", expect: { says: "hi" } }];
    const { passed } = await run(suite("s", { agent: () => "hi", tasks }), { store: ":memory:" });
    console.log(passed, readdirSync(".").length - before);`,
  );
  expect(sh("node use.mjs 2>&1")).toBe("3 0\n");
});
