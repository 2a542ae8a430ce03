import { type JSONRPCMessage, ReadBuffer, serializeMessage, type Transport } from "@modelcontextprotocol/client";
import { messageOf } from "../core/errors.js";
import { type StartedProcess, startProcess } from "../core/processes.js";

const KEPT_OUTPUT = 1000;
/** Time to read the last words of a server whose own children keep its outputs open. */
const DRAIN_MS = 100;

/** MCP over a process's input and output. The SDK's own transport would leave the server's children running. */
export class ProcessTransport implements Transport {
  onclose: Transport["onclose"];
  onerror: Transport["onerror"];
  onmessage: Transport["onmessage"];
  private started: StartedProcess | undefined;
  private ending: string | undefined;
  private stderr = "";

  constructor(private readonly launch: Parameters<typeof startProcess>) {}

  /** Why the server is gone, if it is. */
  get death(): string | undefined {
    return this.ending && `The MCP server ${this.ending}. ${this.stderr}`.trim();
  }

  async start(): Promise<void> {
    this.started = startProcess(...this.launch);
    const { child } = this.started;
    const buffer = new ReadBuffer();
    child.stdin.on("error", () => {});
    child.stderr.setEncoding("utf8").on("data", (text) => {
      this.stderr = (this.stderr + text).slice(-KEPT_OUTPUT);
    });
    child.stdout.on("data", (chunk) => {
      try {
        buffer.append(chunk);
      } catch (error) {
        return this.end(`sent too much: ${messageOf(error)}`);
      }
      while (this.deliver(buffer));
    });
    child.on("error", (error) => this.end(`could not be started: ${error.message}`));
    child.on("exit", (code, signal) =>
      setTimeout(() => this.end(`ended with ${signal ?? `exit code ${code}`}`), DRAIN_MS).unref(),
    );
    child.on("close", (code, signal) => this.end(`ended with ${signal ?? `exit code ${code}`}`));
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.started?.child.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    this.end("was stopped");
    await this.started?.stop();
  }

  /** Returns whether there may be more. */
  private deliver(buffer: ReadBuffer): boolean {
    try {
      const message = buffer.readMessage();
      if (message) this.onmessage?.(message);
      return message !== null;
    } catch {
      // A line of the server's log.
      return true;
    }
  }

  private end(ending: string): void {
    if (this.ending !== undefined) return;
    this.ending = ending;
    this.onclose?.();
  }
}
