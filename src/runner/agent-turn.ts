import type { Agent, AgentInput, AgentReply, ModelCall } from "../core/agent.js";
import { isSetupError } from "../core/errors.js";
import type { Task } from "../core/task.js";
import type { CallEntry, Message, Transcript, TranscriptEntry } from "../core/transcript.js";
import type { Interruption } from "../core/trial.js";
import type { ToolContext, World } from "../environments/environment.js";
import { type CallObserver, Witness } from "../environments/witness.js";
import type { PreparedSuite, PreparedTask } from "../suites/prepared.js";
import { ownMessages, readReply } from "./agent-reply.js";
import { agentTools } from "./agent-tools.js";
import { type Attempt, interruptionFrom } from "./attempt.js";
import { overLimit, timedOut } from "./limits.js";
import { Meter } from "./meter.js";
import type { Watcher } from "./watcher.js";

/** What an agent gets once its trial is over. A rejection would be caught and retried by some, for ever. */
const parked = (): Promise<never> => new Promise(() => {});

const TURN = Symbol("turn");
/** One getter for all trials: one of its own would give each agent input a hidden class of its own. */
const LAZY_SIGNAL = {
  enumerable: true,
  get(this: { [TURN]: () => AgentTurn }): AbortSignal {
    return this[TURN]().signal;
  },
};

/** Runs an agent once in a world, within the suite's limits, and keeps the record of it. */
export class AgentTurn implements CallObserver, ToolContext {
  private readonly transcript: Transcript = [];
  private readonly witness: Witness;
  private readonly pending = new Map<CallEntry, { position: number; since: number }>();
  private meter: Meter;
  private toolCalls = 0;
  private startedAt = 0;
  /** It ended because the agent was done, and was not cut short. */
  private isFinished = false;
  private returned: AgentReply | undefined;
  private timer: NodeJS.Timeout | undefined;
  private controller: AbortController | undefined;
  private outcome: { resolve(attempt: Attempt): void; reject(error: unknown): void } | undefined;

  constructor(
    private readonly suite: PreparedSuite,
    private readonly prepared: PreparedTask,
    world: World,
    readonly trial: ToolContext["trial"],
    private readonly watcher: Watcher,
  ) {
    this.witness = new Witness(prepared.tools, world.handle, this, this);
    this.meter = new Meter(suite.prices);
  }

  /** Made on demand: most agents never ask for it, and it costs more than the rest of a quick trial. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (!this.outcome) this.controller.abort();
    return this.controller.signal;
  }

  /** Rejects only if the whole run ends: with a SetupError, or because it is cancelled. */
  run(agent: Agent): Promise<Attempt> {
    return new Promise((resolve, reject) => {
      this.outcome = { resolve, reject };
      this.watcher.agentStarts((interruption) => this.end(interruption));
      this.startedAt = this.watcher.now();
      this.watchClock();
      this.converse(agent).catch((error) => this.fail(error, "crash", "The agent crashed"));
    });
  }

  cancel(): void {
    this.close()?.reject(new Error("The run was stopped."));
  }

  began(call: CallEntry): void {
    this.pending.set(call, { position: this.write(call), since: this.elapsedMs() });
    this.toolCalls += 1;
    const { limits } = this.suite;
    this.endIf(overLimit(limits, "toolCalls", this.toolCalls) ?? overLimit(limits, "steps", call.step));
  }

  ended(call: CallEntry, error?: unknown): void {
    const begun = this.pending.get(call);
    this.pending.delete(call);
    if (begun) this.watcher.answered(begun.position, call);
    if (call.status === "broken") this.fail(error, "broken", `The tool ${call.name} broke`);
    else this.finishIfIdle();
  }

  isOpen(): boolean {
    return this.outcome !== undefined;
  }

  private async converse(agent: Agent): Promise<void> {
    const messages = conversationOf(this.prepared.task);
    for (const [at, { role, content }] of messages.entries()) {
      this.write({ type: "message", role, content, given: at < messages.length - 1 || undefined });
    }
    const returned = readReply(await agent(this.inputFor(messages)));
    if (!this.outcome) return;

    for (const text of [...ownMessages(returned), returned.reply]) this.say(text, { once: true });
    if (returned.usage !== undefined || returned.costUsd !== undefined) {
      // It is the total, so it takes the place of whatever was reported on the way.
      const { usage, costUsd, model = this.meter.spend.model } = returned;
      this.meter = new Meter(this.suite.prices);
      await this.charge({ usage, costUsd, model });
    }
    this.returned = returned;
    this.finishIfIdle();
  }

  private inputFor(messages: Message[]): AgentInput {
    const callTool = (name: string, args: unknown): Promise<unknown> => this.callTool(String(name), args);
    const input: Omit<AgentInput, "signal"> & { [TURN]: () => AgentTurn } = {
      [TURN]: () => this,
      input: messages.at(-1)?.content ?? "",
      messages,
      tools: agentTools(this.prepared.tools, callTool),
      callTool,
      trial: { ...this.trial },
      memory: {},
      record: {
        message: (text) => this.say(String(text)),
        reasoning: (text) => void (this.outcome && this.write({ type: "reasoning", content: String(text) })),
        waiting: (milliseconds) => {
          this.startedAt += milliseconds;
        },
        modelCall: async (call) => {
          if (this.outcome) await this.charge(call);
          if (!this.outcome) await parked();
        },
      },
    };
    return Object.defineProperty(input, "signal", LAZY_SIGNAL) as typeof input & AgentInput;
  }

  private async callTool(name: string, args: unknown): Promise<unknown> {
    if (this.isFinished) {
      const message = `The agent called ${name} after its trial had ended. It must finish its work before it replies.`;
      this.watcher.late({ kind: "crash", message, call: this.witness.attempt(name, args) });
    }
    const answer = await this.witness.call(name, args);
    if (!answer) return parked();
    if (answer.status === "ok") return answer.result();
    throw answer.error;
  }

  private async charge(call: ModelCall): Promise<void> {
    const { meter, suite } = this;
    await meter.add(call);
    this.watcher.spent(meter.spend);
    this.endIf(
      overLimit(suite.limits, "steps", meter.calls) ??
        overLimit(suite.limits, "tokens", meter.knownTokens) ??
        overLimit(suite.limits, "costUsd", meter.knownCostUsd),
    );
  }

  private say(content: string, { once = false } = {}): void {
    const last = this.transcript.at(-1);
    const isRepeat = once && last?.type === "message" && last.role === "assistant" && last.content === content;
    if (this.outcome && content !== "" && !isRepeat) this.write({ type: "message", role: "assistant", content });
  }

  private write(entry: TranscriptEntry): number {
    const position = this.transcript.push(entry) - 1;
    this.watcher.wrote(position, entry);
    return position;
  }

  private elapsedMs(): number {
    return this.watcher.now() - this.startedAt;
  }

  /** Looks again when the timer fires, because time that other trials took is not this one's. */
  private watchClock(): void {
    const { agentMs } = this.suite.outline.timeouts;
    const leftMs = agentMs - this.elapsedMs();
    if (leftMs > 0) this.timer = setTimeout(() => this.watchClock(), Math.ceil(leftMs));
    else this.end(this.hungTool(agentMs) ?? timedOut(agentMs / 1000));
  }

  /** A call that has taken most of the trial's time without answering is the tool's fault. */
  private hungTool(agentMs: number): Interruption | undefined {
    const [call] = [...this.pending].find(([, { since }]) => since < agentMs / 2) ?? [];
    return call && { kind: "broken", message: `The tool ${call.name} did not answer within limits.seconds.` };
  }

  /** Calls that the agent did not wait for still change the world, so the turn lasts until they end. */
  private finishIfIdle(): void {
    const isIdle = (): boolean => this.returned !== undefined && this.pending.size === 0;
    if (!isIdle()) return;
    // A tick comes after every promise that is ready, and one of those may begin the next call.
    process.nextTick(() => {
      if (!isIdle() || !this.outcome) return;
      this.isFinished = true;
      this.end(overLimit(this.suite.limits, "seconds", this.elapsedMs() / 1000));
    });
  }

  private fail(error: unknown, kind: "crash" | "broken", what: string): void {
    if (isSetupError(error)) this.close()?.reject(error);
    else this.end(interruptionFrom(error, kind, what));
  }

  private endIf(interruption: Interruption | undefined): void {
    if (interruption) this.end(interruption);
  }

  private end(interruption: Interruption | undefined): void {
    const { reply = "", context, model } = this.returned ?? {};
    const { usage, costUsd, model: metered } = this.meter.spend;
    this.close()?.resolve({
      transcript: this.transcript,
      reply,
      context: context === undefined ? undefined : [context].flat().map(String),
      interruption,
      usage,
      costUsd,
      model: metered ?? model,
      latencyMs: Math.round(this.elapsedMs()),
    });
  }

  private close(): AgentTurn["outcome"] {
    const { outcome } = this;
    this.outcome = undefined;
    clearTimeout(this.timer);
    this.controller?.abort();
    return outcome;
  }
}

function conversationOf({ messages = [], input }: Task): Message[] {
  const earlier = messages.map((message) => ({ ...message }));
  return input === undefined ? earlier : [...earlier, { role: "user", content: input }];
}
