import { constants } from "node:os";
import type { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { ToolError } from "../core/errors.js";
import { isFolder } from "../core/is-file.js";
import { type StartedProcess, startProcess } from "../core/processes.js";
import { withDeadline } from "../core/promises.js";
import { keepSecretsOf } from "../privacy/secrets.js";
import { childVariables } from "./child-variables.js";
import type { Directory, ShellOptions } from "./directory.js";

/** How long to wait for a command's outputs to close. What it left running in the background keeps them open. */
const DRAIN_MS = 50;
/** Linux takes no longer argument. */
const MAX_COMMAND_BYTES = 120_000;

/** Runs one trial's commands. What they start in the background lives until `stop`. */
export class Shell {
  private readonly started = new Set<StartedProcess>();

  constructor(
    private readonly root: string,
    private readonly home: string,
    private readonly now: Date | undefined,
  ) {}

  async exec(command: string, options: ShellOptions = {}): ReturnType<Directory["exec"]> {
    const { seconds = 30, maxOutput = 30_000, env = {} } = options;
    if (command.includes("\0")) throw new ToolError("A command cannot hold a NUL character.");
    if (Buffer.byteLength(command) > MAX_COMMAND_BYTES) throw new ToolError("The command is longer than 120 kB.");
    if (!isFolder(this.root)) throw new ToolError("The working directory has been removed.");
    keepSecretsOf(env);
    const variables = childVariables(this.now, { HOME: this.home, TMPDIR: this.home, ...env });
    const line = process.platform === "win32" ? command : `umask 022; ${command}`;
    const started = startProcess(line, { cwd: this.root, env: variables });
    this.started.add(started);

    const { child } = started;
    child.stdin.on("error", () => {}).end();
    // The temporary paths differ from trial to trial, and would keep a recording from being replayed.
    const shorten = (text: string): string => text.replaceAll(this.root, ".").replaceAll(this.home, "~");
    const outputs = [child.stdout, child.stderr].map((stream) => collect(stream, maxOutput, shorten));
    const closed = new Promise((resolve) => child.once("close", resolve));
    let timer: NodeJS.Timeout | undefined;
    const exitCode = await new Promise<number | undefined>((resolve, reject) => {
      timer = setTimeout(() => resolve(undefined), seconds * 1000);
      child
        .on("error", reject)
        .once("exit", (code, signal) => resolve(code ?? 128 + constants.signals[signal ?? "SIGKILL"]));
    }).finally(() => clearTimeout(timer));
    if (exitCode === undefined) await started.stop();
    await withDeadline(closed, DRAIN_MS).catch(() => nextTurn());

    // Again, for a path that came in two pieces.
    const [stdout = "", stderr = ""] = outputs.map((text) => shorten(text()));
    if (exitCode !== undefined) return { exitCode, stdout, stderr };
    throw new ToolError(`The command was stopped after ${seconds} s.\n${stdout}${stderr}`.trimEnd());
  }

  async stop(): Promise<void> {
    await Promise.all(
      Array.from(this.started, async (started) => {
        await started.stop();
        started.child.stdout.destroy();
        started.child.stderr.destroy();
        this.started.delete(started);
      }),
    );
  }
}

/** Keeps the start and the end, where errors are. */
function collect(stream: Readable, maxLength: number, shorten: (text: string) => string): () => string {
  const half = Math.ceil(maxLength / 2);
  let [head, tail, length] = ["", "", 0];
  stream.setEncoding("utf8").on("data", (piece: string) => {
    const text = shorten(piece);
    const room = half - head.length;
    head += text.slice(0, room);
    tail = (tail + text.slice(room)).slice(-half);
    length += text.length;
  });
  return () => (length > 2 * half ? `${head}\n[${length - 2 * half} characters left out]\n${tail}` : head + tail);
}
