import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { baseline, directoryEnvironment, fileTools, shellTool, suite } from "trialgate";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { project } from "./support.js";
import { barrier, idle, isRunning, play, refusalOf, until } from "./worlds-support.js";

const LINES = Array.from({ length: 300 }, (_, at) => `line ${at + 1}\n`).join("");
const folder = (options, shell) =>
  directoryEnvironment({ tools: { ...fileTools(), shell: shellTool(shell) }, ...options });
const sh = (command) => (tools) => tools.shell({ command });

describe("state", () => {
  test("is the fixture, then the inline files, then the task's own", async () => {
    const shop = project({
      "f/src/a.b.js": "\uFEFFa\r\n",
      "f/run.sh": "echo",
      "f/old/x": "",
      "f/logo.png": Buffer.from([255, 0]),
    });
    chmodSync(join(shop.dir, "f/run.sh"), 0o700);
    symlinkSync("src/a.b.js", join(shop.dir, "f/main"));
    const world = folder({
      fixture: join(shop.dir, "f"),
      files: { "big.txt": "x".repeat(300_000), ".env": "1", logs: { folder: true } },
    });
    const state = { files: { ".env": "2", old: null, "run.sh": "echo 2" }, modes: { ".env": "600" } };
    const { before, after, result } = await play(world, idle, { task: { state, expect: { unchanged: true } } });
    expect(before).toEqual({
      files: {
        ".env": "2",
        "big.txt": { bytes: 300_000, sha256: expect.stringMatching(/^[\da-f]{64}$/) },
        "logo.png": { bytes: 2, sha256: expect.any(String) },
        logs: { folder: true },
        main: { link: "src/a.b.js" },
        "run.sh": "echo 2",
        "src/a.b.js": "\uFEFFa\r\n",
      },
      modes: { ".env": "600", "run.sh": "755" },
    });
    expect(after).toEqual(before);
    expect(result.passed).toBe(1);
  });

  test("a changed file differs by its lines, and a mode, link or binary file by itself", async () => {
    const world = folder({ files: { "src/app.js": LINES, "a.bin": Uint8Array.of(0), end: "x\n" } });
    const command = `sed -e 's/^line 200$/changed/' -e '/^line 10$/d' src/app.js > t; mv t src/app.js; echo last >> src/app.js
      chmod +x src/app.js; ln -s src/app.js main; printf '\\0\\0' > a.bin; printf x > end; mkfifo pipe`;
    const { trial } = await play(world, sh(command), { task: { expect: { unchanged: true } } });
    expect(trial.status).toBe("failed");
    expect(trial.grades[0].differences).toEqual(trial.changes);
    expect(trial.changes).toMatchObject([
      { path: "files.a.bin.bytes", before: 1, after: 2 },
      { path: "files.a.bin.sha256" },
      { path: "files.end:1", before: "x\n", after: "x" },
      { path: "files.src/app.js:10", before: "line 10" },
      { path: "files.src/app.js:199", before: "line 200", after: "changed" },
      { path: "files.src/app.js:300", after: "last" },
      { path: "files.main", after: { link: "src/app.js" } },
      { path: "files.pipe", after: { special: true } },
      { path: "modes.src/app.js", after: "755" },
    ]);
  });

  test("expectations and ignore take names with dots, whichever tool did the work", async () => {
    const world = folder({
      files: { "a.txt": "a", logs: { folder: true } },
      ignore: ["*.log", "build/cache/", ".git"],
    });
    const actions = [
      { name: "write_file", args: { path: "new/b.txt", content: "b\n" } },
      { name: "delete_file", args: { path: "a.txt" } },
    ];
    const task = { expect: { actions, state: { files: { "new/b.txt": "b\n", "a.txt": undefined } } } };
    const work =
      "rm a.txt; mkdir -p new x/y build/cache .git; echo b > new/b.txt; touch logs/1.log x/y/2.log build/cache/c .git/HEAD";
    expect((await play(world, sh(work), { task })).trial.status).toBe("passed");
    for (const more of ["touch blog", "touch a.log.txt", "mkdir x/build x/build/cache", "echo >> new/b.txt"]) {
      expect((await play(world, sh(`${work}; ${more}`), { task })).trial.status).toBe("failed");
    }
  });

  test("a check that something is gone passes neither for a full folder nor for an ignored file", async () => {
    const world = folder({ files: { "build/a/b.js": "", "a.log": "" }, ignore: ["*.log"] });
    const statusOf = async (agent, files) =>
      (await play(world, agent, { task: { expect: { state: { files } } } })).trial.status;
    expect(await statusOf(idle, { build: undefined })).toBe("failed");
    expect(await statusOf(idle, { "build/a": { folder: true } })).toBe("passed");
    expect(await statusOf(sh("rm -r build"), { build: null })).toBe("passed");
    expect(await statusOf(idle, { "a.log": undefined })).toBe("errored");
  });

  test("a setuid bit is a change, and the directory's own path is none", async () => {
    const world = folder({ files: { run: "" } });
    const { trial, after } = await play(world, sh("chmod u+s run"), { task: { expect: { unchanged: true } } });
    expect([trial.status, after.modes]).toEqual(["failed", { run: "4644" }]);
    const command = 'ln -s "$PWD/run" link; echo $PWD $HOME > where';
    const same = await play(world, sh(command), {
      task: { expect: { actions: [{ name: "shell", args: { command } }] } },
    });
    expect([same.trial.status, same.after.files.link]).toEqual(["passed", { link: "<root>/run" }]);
  });

  test("the fingerprint is the same in every checkout", async () => {
    const fingerprintOf = async (files) => {
      const environment = folder({ fixture: join(project(files).dir, "f"), ignore: ["*.log"] });
      const tasks = [{ id: "a", input: "Go.", expect: { unchanged: true } }];
      const made = await baseline(suite("s", { environment, agent: async () => "", tasks }), {
        trials: 1,
        store: ":memory:",
      });
      return made.fingerprints.fixture;
    };
    const fresh = await fingerprintOf({ "f/src/a": "1\n" });
    expect(await fingerprintOf({ "f/src/a": "1\r\n", "f/logs/old.log": "" })).toBe(fresh);
    expect(await fingerprintOf({ "f/src/a": "2\n" })).not.toBe(fresh);
  });

  test("100 trials at once have a directory each, and leave nothing", async () => {
    const shop = project({ "f/a.txt": "a" });
    const together = barrier(100);
    const roots = new Set();
    const tools = { ...fileTools(), where: { run: (_args, dir) => void roots.add(dir.root) } };
    const agent = async (own, { trial }) => {
      await own.where();
      await own.edit_file({ path: "a.txt", old: "a", new: `$&${trial.index}` });
      await together();
    };
    const { seen } = await play(folder({ fixture: join(shop.dir, "f"), tools }), agent, {
      trials: 100,
      concurrency: 100,
    });
    expect(new Set(seen.map(({ after }) => after.files["a.txt"]))).toEqual(
      new Set(Array.from({ length: 100 }, (_, at) => `$&${at}`)),
    );
    expect([...roots].filter((root) => existsSync(join(root, "../..")))).toEqual([]);
    expect(shop.read("f/a.txt")).toBe("a");
  });

  test("locked folders are read and removed, and a removed directory is an empty one", async () => {
    const world = folder({ files: { "a/b/c": "c" } });
    const { after } = await play(world, sh("chmod 000 a/b/c a/b; chmod 500 a"));
    expect(after).toEqual({ files: { "a/b/c": "c" }, modes: { a: "500", "a/b": "000", "a/b/c": "000" } });
    expect((await play(world, sh('rm -rf "$PWD"'))).after).toEqual({ files: {}, modes: {} });
  });
});

describe("tools", () => {
  test("file tools refuse paths and links that leave the directory", async () => {
    const outside = project({ "kept.txt": "kept" });
    const refusals = [];
    const { calls, after } = await play(folder({ files: { "in/a": "a" } }), async (tools) => {
      await tools.shell({
        command: `ln -s ${outside.dir} out; ln -s ${outside.dir}/new dangling; ln -s . self; ln -s in/a good`,
      });
      for (const path of [
        "../x",
        "in/../../x",
        join(outside.dir, "kept.txt"),
        "out/kept.txt",
        "self/../x",
        "no/../out/x",
      ]) {
        for (const name of ["read_file", "list_files", "delete_file"])
          refusals.push(await refusalOf(tools[name]({ path })));
        refusals.push(await refusalOf(tools.write_file({ path, content: "" })));
      }
      refusals.push(await refusalOf(tools.write_file({ path: "dangling", content: "" })));
      await tools.delete_file({ path: "out" });
      await tools.read_file({ path: "self/good" });
    });
    expect(refusals.filter((text) => !text.includes("is outside the working directory"))).toEqual([]);
    expect(calls.at(-1).result).toBe("a");
    expect(after.files.out).toBeUndefined();
    expect(readdirSync(outside.dir).sort()).toEqual(["kept.txt", "node_modules"]);
    expect(outside.read("kept.txt")).toBe("kept");
  });

  test("an agent's slips are refusals, and no broken tools", async () => {
    const { calls, trial } = await play(folder({ files: { "d/a": "aa", bin: Uint8Array.of(255) } }), async (tools) => {
      await tools.shell({ command: "mkfifo pipe; ln -s loop loop" });
      for (const path of ["none", "d", "d/a/b", "bin", "pipe", "loop", "a\0b", "x".repeat(300)])
        await refusalOf(tools.read_file({ path }));
      for (const path of ["d", "d/a/b", "pipe", ""]) await refusalOf(tools.write_file({ path, content: "" }));
      for (const path of [".", "none", "d/.."]) await refusalOf(tools.delete_file({ path }));
      for (const old of ["a", "b", ""]) await refusalOf(tools.edit_file({ path: "d/a", old, new: "" }));
      await tools.list_files();
    });
    expect(new Set(calls.slice(1, -1).map(({ status }) => status))).toEqual(new Set(["refused"]));
    expect(calls[1].error).toBe("none: no such file or directory.");
    expect(calls.at(-1).result).toEqual(["bin", "d/", "loop", "pipe"]);
    expect(trial.status).toBe("passed");
  });

  test("the shell gets no variables of the harness, and has limits", async () => {
    vi.stubEnv("SHOP_DSN", "not-for-the-shell");
    onTestFinished(vi.unstubAllEnvs);
    const world = folder({ now: "2025-03-01" }, { maxOutput: 100, env: { MODE: "test" } });
    const { calls } = await play(world, async (tools) => {
      await tools.shell({ command: 'cat; echo "$SHOP_DSN|$MODE|$TRIALGATE_NOW|$HOME|$PWD/a"; echo no >&2; exit 3' });
      await tools.shell({ command: "seq 100000" });
    });
    expect(calls[0].result).toEqual({ exitCode: 3, stdout: "|test|2025-03-01T00:00:00.000Z|~|./a\n", stderr: "no\n" });
    expect(calls[1].result.stdout).toMatch(/^1\n2\n[\s\d]+\n\[588795 characters left out\]\n[\s\d]+100000\n$/);
    const slow = await play(folder({}, { seconds: 0.1 }), (tools) => refusalOf(tools.shell({ command: "sleep 600" })));
    expect(slow.calls[0]).toMatchObject({ status: "refused", error: "The command was stopped after 0.1 s." });
  });

  test("a background process lasts until its trial ends", async () => {
    let pid;
    const { calls } = await play(folder(), async (tools) => {
      pid = Number((await tools.shell({ command: "sleep 600 & echo $!" })).stdout);
      await tools.shell({ command: `kill -0 ${pid}` });
    });
    expect(calls[1].result.exitCode).toBe(0);
    expect(await isRunning(pid)).toBe(false);
  });
});

test.each([
  [{ fixture: "/no/such/folder" }, /The fixture cannot be read/],
  [{ files: { "../a": "" } }, /not a plain path/],
  [{ files: { a: "", "a/b": "" } }, /a is not a folder/],
  [{ files: { a: 1 } }, /not a file's content/],
  [{ files: { a: { link: "../home" } } }, /link does not stay inside/],
  [{ files: { a: "" }, modes: { a: 0o755 } }, /493 is not a mode/],
  [{ ignore: ["**"] }, /not a pattern/],
  [{ ignore: ["*.{a,b}"] }, /not a pattern/],
  [{ file: {} }, /Did you mean "files"/],
])("%j is refused", (options, message) => expect(play(folder(options), idle)).rejects.toThrow(message));

test("mistakes in a task's state and in the choice of tools are named", async () => {
  await expect(play(folder(), idle, { task: { state: { "a.txt": "" } } })).rejects.toThrow(/Paths go inside/);
  expect(Object.keys(fileTools("read_file"))).toEqual(["read_file"]);
  expect(() => fileTools("read_files")).toThrow(/Did you mean "read_file"/);
  expect(() => shellTool({ second: 1 })).toThrow(/Did you mean "seconds"/);
});

describe("on the command line", () => {
  const evalOf = (work) => `import { directoryEnvironment, shellTool, suite } from "trialgate";
    export default suite("files", {
      environment: directoryEnvironment({ fixture: "./f", tools: { shell: shellTool() } }),
      agent: async ({ tools }) => { ${work}; return "Done."; },
      tasks: [{ id: "a", input: "Go.", mustPass: true, expect: { unchanged: true } }],
      trials: 1,
    });`;

  test("the failure report shows the changed line", async () => {
    const work = `await tools.shell({ command: "sed s/250/x/ app.js > t; mv t app.js" })`;
    const { stdout, code } = await project({ "f/app.js": LINES, "a.eval.js": evalOf(work) }).cli(["run"]);
    expect(code).toBe(1);
    expect(stdout).toContain('files.app.js:250  expected "line 250", actual "line x"');
  });

  test("a killed worker leaves no directory", async () => {
    const work = `await tools.shell({ command: "mkdir -p a/b; chmod 500 a" }); process.kill(process.pid, "SIGKILL")`;
    const shop = project({ "f/app.js": "", "a.eval.js": evalOf(work) });
    const TMPDIR = join(shop.dir, "tmp");
    mkdirSync(TMPDIR);
    expect((await shop.json(["run"], { TMPDIR })).run.passed).toBe(0);
    await until(() => readdirSync(TMPDIR).length === 0);
  });
});
