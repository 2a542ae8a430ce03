import { spawn, spawnSync } from "node:child_process";
import { join } from "node:path";
import { root } from "./support.js";

// Python stands between the test and a real pseudo-terminal.
const PTY = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
export const hasPty = spawnSync("python3", ["-c", "import pty"]).status === 0;

/** Runs the CLI in a project, and types the next of `keys` at each prompt. */
export function inTerminal({ dir }, args, keys, env = {}) {
  const command = ["-c", PTY, process.execPath, join(root, "dist/cli.js"), ...args];
  const child = spawn("python3", command, { cwd: dir, env: { ...process.env, NO_COLOR: "1", TERM: "xterm", ...env } });
  let [screen, typed] = ["", 0];
  child.stdout.setEncoding("utf8").on("data", (text) => {
    screen += text;
    if (screen.split("[q] quit").length - 1 > typed) child.stdin.write(keys[typed++]);
  });
  return new Promise((resolve) => child.on("close", (code) => resolve({ code, screen })));
}
