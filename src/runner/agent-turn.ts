import type { Agent, AgentInput, AgentReply, ModelCall, OwnCall } from "../core/agent.js";
import { isSetupError } from "../core/errors.js";
import { awaitsAgent, simulatedUserOf } from "../core/task.js";
import type { CallEntry, Message, Transcript, TranscriptEntry } from "../core/transcript.js";
import type { Interruption } from "../core/trial.js";
import type { ToolContext, World } from "../environments/environment.js";
import { withFaults } from "../environments/faults.js";
import { type CallObserver, Witness } from "../environments/witness.js";
import { undeclaredOwnTools, unreportedCalls } from "../suites/own-tools.js";
import type { PreparedSuite, PreparedTask } from "../suites/prepared.js";
import { readOwnMessages, readReply } from "./agent-reply.js";
import { agentTools, callThrough, parked } from "./agent-tools.js";
import { type Attempt, interruptionFrom } from "./attempt.js";
import { Cleanups } from "./cleanups.js";
import type { Host } from "./host.js";
import { overLimit, timedOut } from "./limits.js";
import { Meter } from "./meter.js";
import { openingOf } from "./opening.js";
import { UserSide } from "./user-side.js";
import type { Watcher } from "./watcher.js";

/** Frameworks take a few turns of the event loop to begin the calls of one decision. */
const DEFAULT_CALL_SPREAD_MS = 10;

const TURN = Symbol("turn");
/** One getter for all trials: one of its own would give each agent input a hidden class of its own. */
const LAZY_SIGNAL = {
  enumerable: true,
  get(this: { [TURN]: () => AgentTurn }): AbortSignal {
    return this[TURN]().signal;
  },
};

/** Runs an agent through one conversation in a world, within the suite's limits, and keeps the record of it. */
export class AgentTurn implements CallObserver, ToolContext {
  private readonly transcript: Transcript = [];
  private readonly suite: PreparedSuite;
  private readonly witness: Witness;
  private readonly memory: AgentInput["memory"] = {};
  private user: UserSide | undefined;
  private cleanups: Cleanups | undefined;
  private readonly pending = new Map<CallEntry, { position: number; since: number }>();
  private meter: Meter;
  private toolCalls = 0;
  private startedAt = 0;
  /** It ended because the agent was done, and was not cut short. */
  private isFinished = false;
  private returned: AgentReply | undefined;
  private readonly context: string[] = [];
  private hasReportedCalls = false;
  private modelTrouble: Error | undefined;
  /** The turns that returned a total of what they used, and those that reported nothing. */
  private readonly turns = { totalled: 0, silent: 0 };
  /** While the user speaks, the agent's clock stands still. */
  private pausedAt: number | undefined;
  private onIdle: (() => void) | undefined;
  private callSpreadMs = DEFAULT_CALL_SPREAD_MS;
  private decided: NodeJS.Timeout | undefined;
  private timer: NodeJS.Timeout | undefined;
  private controller: AbortController | undefined;
  private outcome: { resolve(attempt: Attempt): void; reject(error: unknown): void } | undefined;

  constructor(
    private readonly host: Host,
    private readonly prepared: PreparedTask,
    private readonly world: World,
    readonly trial: ToolContext["trial"],
    private readonly watcher: Watcher,
  ) {
    const { tools, task } = prepared;
    this.suite = host.suite;
    this.witness = new Witness(
      task.faults ? withFaults(tools, task.faults, trial.seed) : tools,
      world.handle,
      this,
      this,
    );
    this.meter = new Meter(this.suite.prices);
  }

  /** Made on demand: most agents never ask for it, and it costs more than the rest of a quick trial. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (!this.outcome) this.controller.abort();
    return this.controller.signal;
  }

  /** Rejects only if the whole run ends: with a SetupError, or because it is cancelled. */
  async run(agent: Agent): Promise<Attempt> {
    this.callSpreadMs = agent.callSpreadMs ?? this.callSpreadMs;
    try {
      return await new Promise((resolve, reject) => {
        this.outcome = { resolve, reject };
        this.startedAt = this.watcher.now();
        this.startClock();
        this.converse(agent).catch((error) => this.fail(this.modelTrouble ?? error, "crash", "The agent crashed"));
      });
    } finally {
      if (this.cleanups) await this.cleanups.run(this.suite.outline.timeouts.harnessMs);
    }
  }

  cancel(): void {
    this.close()?.reject(new Error("The run was stopped."));
  }

  began(call: CallEntry): void {
    this.pending.set(call, { position: this.write(call), since: this.elapsedMs() });
    if (call.by) return;
    this.toolCalls += 1;
    const { limits } = this.suite;
    this.endIf(overLimit(limits, "toolCalls", this.toolCalls) ?? overLimit(limits, "steps", call.step));
  }

  ended(call: CallEntry, error?: unknown): void {
    const begun = this.pending.get(call);
    this.pending.delete(call);
    if (begun) this.watcher.answered(begun.position, call);
    if (call.status === "broken" && !call.selfReported) this.fail(error, "broken", `The tool ${call.name} broke`);
    else if (call.held) this.endAfterLastCall();
    else this.checkIdle();
  }

  isOpen(): boolean {
    return this.outcome !== undefined;
  }

  private async converse(agent: Agent): Promise<void> {
    const { task } = this.prepared;
    const { messages, entries } = openingOf(task);
    for (const entry of entries) this.write(entry);
    let seenByUser = 0;

    for (let turn = 1, isAgentsTurn = awaitsAgent(task); this.outcome; isAgentsTurn = false) {
      if (!isAgentsTurn) {
        const content = task.user && (await this.hearUser(messages.slice(seenByUser)));
        if (content === undefined) break;
        seenByUser = messages.push({ role: "user", content });
        this.write({ type: "message", role: "user", content });
        if (simulatedUserOf(task)) this.endIf(overLimit(this.suite.limits, "turns", turn));
        if (!this.outcome) return;
      }
      const from = this.transcript.length;
      await this.takeTurn(agent, task.user ? structuredClone(messages) : messages);
      turn += 1;
      if (!task.user) break;
      for (const entry of this.transcript.slice(from)) {
        if (entry.type === "message") messages.push({ role: entry.role, content: entry.content });
      }
    }
    this.isFinished = this.outcome !== undefined && !task.step;
    this.end(overLimit(this.suite.limits, "seconds", this.elapsedMs() / 1000));
  }

  private async takeTurn(agent: Agent, messages: Message[]): Promise<void> {
    const { ownTools } = this.suite.outline.info;
    const meterBefore = this.meter.copy();
    this.hasReportedCalls = false;
    const returned = readReply(await agent(this.inputFor(messages)));
    if (!this.outcome) return;

    const said = (text: string): void => this.say(text, { once: true });
    const called = ownTools && !this.hasReportedCalls ? (calls: OwnCall[]) => this.hearCalls(calls) : undefined;
    if (called && !Array.isArray(returned.messages)) throw unreportedCalls();
    readOwnMessages(returned, { said, called });
    said(returned.reply);
    if (returned.usage !== undefined || returned.costUsd !== undefined) {
      // It is the turn's total, so it takes the place of whatever was reported on the way.
      const { usage, costUsd, model = this.meter.spend.model } = returned;
      this.meter = meterBefore;
      this.turns.totalled += 1;
      await this.charge({ usage, costUsd, model });
    } else if (this.meter.calls === meterBefore.calls) this.turns.silent += 1;
    this.returned = returned;
    if (returned.context !== undefined) this.context.push(...[returned.context].flat().map(String));
    await new Promise<void>((resolve) => {
      this.onIdle = resolve;
      this.checkIdle();
    });
  }

  /** Undefined once the user has left, or the trial has ended. */
  private async hearUser(news: Message[]): Promise<string | undefined> {
    const { prepared, world, watcher } = this;
    this.user ??= new UserSide(
      this.host,
      prepared,
      new Witness(prepared.userTools, world.handle, this, this, "user"),
      this.signal,
    );
    clearTimeout(this.timer);
    this.pausedAt = watcher.now();
    watcher.harnessWorks();
    const content = await this.user
      .answer(news)
      .catch((error) => void this.fail(error, "broken", "The simulated user broke"));
    if (!this.outcome) return undefined;
    this.startedAt += watcher.now() - this.pausedAt;
    this.pausedAt = undefined;
    this.startClock();
    return content;
  }

  private inputFor(messages: Message[]): AgentInput {
    const callTool = (name: string, args: unknown): Promise<unknown> => this.callTool(String(name), args);
    const input: Omit<AgentInput, "signal"> & { [TURN]: () => AgentTurn } = {
      [TURN]: () => this,
      input: messages.findLast(({ role }) => role === "user")?.content ?? "",
      messages,
      tools: agentTools(this.prepared.tools, callTool),
      callTool,
      trial: { ...this.trial },
      memory: this.memory,
      onEnd: (cleanup) => {
        this.cleanups ??= new Cleanups();
        this.cleanups.add(cleanup, !this.outcome);
      },
      record: {
        message: (text) => this.say(String(text)),
        reasoning: (text) => void (this.outcome && this.write({ type: "reasoning", content: String(text) })),
        waiting: (milliseconds, cause) => {
          this.startedAt += milliseconds;
          if (cause === "rate-limit") this.host.throttle.slowDown(milliseconds);
        },
        modelCall: async (call) => {
          if (this.outcome) await this.charge(call);
          if (!this.outcome) await parked();
        },
        modelTrouble: (error) => {
          this.modelTrouble = error;
        },
        ownCalls: (calls) => this.hearCalls(calls),
      },
    };
    return Object.defineProperty(input, "signal", LAZY_SIGNAL) as typeof input & AgentInput;
  }

  private callTool(name: string, args: unknown): Promise<unknown> {
    if (this.prepared.task.step) return this.witness.hold(name, args).then(parked);
    if (this.isFinished) {
      const message = `The agent called ${name} after its trial had ended. It must finish its work before it replies.`;
      this.watcher.late({ kind: "crash", message, call: this.witness.attempt(name, args) });
    }
    return callThrough(this.witness, name, args);
  }

  private hearCalls(calls: OwnCall[]): void {
    this.hasReportedCalls = true;
    if (this.suite.outline.info.ownTools) this.witness.hear(calls);
    else if (calls.length > 0) this.close()?.reject(undeclaredOwnTools());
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
    return (this.pausedAt ?? this.watcher.now()) - this.startedAt;
  }

  private startClock(): void {
    this.watcher.agentStarts((interruption) => this.end(interruption));
    this.watchClock();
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
  private checkIdle(): void {
    if (!this.onIdle || this.pending.size > 0) return;
    // A tick comes after every promise that is ready, and one of those may begin the next call.
    process.nextTick(() => {
      if (this.pending.size > 0) return;
      this.onIdle?.();
      this.onIdle = undefined;
    });
  }

  /** A single-step task ends once the decision's calls have stopped coming. */
  private endAfterLastCall(): void {
    clearTimeout(this.decided);
    this.decided = setTimeout(() => this.pending.size === 0 && this.end(undefined), this.callSpreadMs);
    this.checkIdle();
  }

  private fail(error: unknown, kind: "crash" | "broken", what: string): void {
    if (isSetupError(error)) this.close()?.reject(error);
    else this.end(interruptionFrom(error, kind, what));
  }

  private endIf(interruption: Interruption | undefined): void {
    if (interruption) this.end(interruption);
  }

  private end(interruption: Interruption | undefined): void {
    const { reply = "", model } = this.returned ?? {};
    const { usage, costUsd, model: metered } = this.meter.spend;
    const isPartial = this.turns.totalled > 0 && this.turns.silent > 0;
    this.close()?.resolve({
      transcript: this.transcript,
      reply,
      context: this.context.length > 0 ? this.context : undefined,
      interruption,
      usage: isPartial ? null : usage,
      costUsd: isPartial ? null : costUsd,
      user: this.user?.spent,
      model: metered ?? model,
      latencyMs: Math.round(this.elapsedMs()),
    });
  }

  private close(): AgentTurn["outcome"] {
    const { outcome } = this;
    this.outcome = undefined;
    clearTimeout(this.timer);
    clearTimeout(this.decided);
    this.controller?.abort();
    return outcome;
  }
}
