import type { Readable } from "node:stream";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { type StartedProcess, startProcess } from "../../core/processes.js";
import { withDeadline } from "../../core/promises.js";
import { decodeText } from "../../formats/text.js";
import { AgentLog } from "./agent-log.js";
import type { Command } from "./command.js";
import { MAX_REPLY_BYTES } from "./wire.js";

/** A process that could not be ended may hold the pipes open. */
const LAST_OUTPUT_MS = 1000;
const LINE_FEED = 0x0a;

export interface Ending {
  code: number | null;
  signal?: string | null;
  /** It never started. */
  error?: NodeJS.ErrnoException;
}

/** One running command: its lines of output, its log, and how it ended. */
export class AgentProcess {
  /** Resolves when it has exited, all that it started is gone, and its output is read. */
  readonly ended: Promise<Ending>;
  /** Set if it was stopped for a line beyond the limit. */
  hasOverflowed = false;
  readonly log = new AgentLog();
  private readonly started: StartedProcess;

  constructor(command: Command, env: NodeJS.ProcessEnv, onLine: (line: Buffer) => void) {
    this.started = startProcess(command.line, { cwd: command.cwd, env });
    const { child } = this.started;
    // It need not read what it is sent.
    child.stdin?.on("error", () => {});
    const read = Promise.all([
      this.readLines(child.stdout, onLine),
      this.readLines(child.stderr, (line) => this.log.add(decodeText(line))),
    ]);
    this.ended = new Promise<Ending>((resolve) => {
      child.on("error", (error) => resolve({ code: null, error }));
      child.on("exit", (code, signal) => resolve({ code, signal }));
    }).then(async (ending) => {
      await this.started.stop();
      await withDeadline(read, LAST_OUTPUT_MS).catch(() => nextTurn());
      for (const stream of child.stdio ?? []) stream?.destroy();
      return ending;
    });
  }

  send(text: string): void {
    this.started.child.stdin?.write(text);
  }

  endInput(): void {
    this.started.child.stdin?.end();
  }

  /** Gives it `graceMs` to leave by itself. */
  async stop(graceMs = 0): Promise<void> {
    this.endInput();
    if (graceMs > 0) await Promise.race([this.ended, sleep(graceMs, undefined, { ref: false })]);
    await this.started.stop();
  }

  /** Ends it for having written too much. */
  overflow(): void {
    this.hasOverflowed = true;
    this.stop();
  }

  /** Each line with its line feed. Split as bytes, so that no character is cut in two. */
  private readLines(stream: Readable | undefined, onLine: (line: Buffer) => void): Promise<void> {
    let parts: Buffer[] = [];
    let size = 0;
    const flush = (): void => {
      if (size > 0) onLine(Buffer.concat(parts));
      [parts, size] = [[], 0];
    };
    stream?.on("data", (chunk: Buffer) => {
      for (let start = 0; start < chunk.length && !this.hasOverflowed; ) {
        const end = chunk.indexOf(LINE_FEED, start) + 1 || chunk.length;
        parts.push(chunk.subarray(start, end));
        size += end - start;
        start = end;
        if (size > MAX_REPLY_BYTES) this.overflow();
        else if (chunk[end - 1] === LINE_FEED) flush();
      }
    });
    return new Promise((resolve) => {
      if (!stream) return resolve();
      stream.on("error", () => {}).on("close", () => resolve(this.hasOverflowed ? undefined : flush()));
    });
  }
}
