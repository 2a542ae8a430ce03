import type { Agent, ModelCall, Recorder } from "../core/agent.js";
import { isSetupError } from "../core/errors.js";
import type { CallEntry, Transcript, TranscriptEntry } from "../core/transcript.js";
import type { Interruption } from "../core/trial.js";
import type { ToolContext, World } from "../environments/environment.js";
import { withFaults } from "../environments/faults.js";
import { type CallObserver, Witness } from "../environments/witness.js";
import { asSetupError } from "../models/access.js";
import { asOutage } from "../models/outage.js";
import type { PreparedSuite, PreparedTask } from "../suites/prepared.js";
import { AgentClock } from "./agent-clock.js";
import { followRequests, type ModelRequests } from "./agent-requests.js";
import { callThrough, parked } from "./agent-tools.js";
import { type Attempt, interruptionFrom } from "./attempt.js";
import { Cleanups } from "./cleanups.js";
import { Conversation } from "./conversation.js";
import type { Host } from "./host.js";
import { overLimit, ownLimit, timedOut } from "./limits.js";
import { Meter } from "./meter.js";
import type { Watcher } from "./watcher.js";

/** Frameworks take a few turns of the event loop to begin the calls of one decision. */
const DEFAULT_CALL_SPREAD_MS = 10;

/** Keeps the record of one conversation in a world, holds it to the suite's limits, and decides when it is over. */
export class Stage implements CallObserver, ToolContext {
  readonly transcript: Transcript = [];
  readonly suite: PreparedSuite;
  readonly witness: Witness;
  readonly meter: Meter;
  readonly clock: AgentClock;
  /** Once the agent has sent one. */
  requests: ModelRequests | undefined;
  private readonly conversation: Conversation;
  private readonly pending = new Map<CallEntry, { position: number; since: number }>();
  private toolCalls = 0;
  /** It ended because the agent was done, and was not cut short. */
  private isFinished = false;
  private cleanups: Cleanups | undefined;
  private onIdle: (() => void) | undefined;
  private decided: NodeJS.Timeout | undefined;
  private controller: AbortController | undefined;
  private outcome: { resolve(attempt: Attempt): void; reject(error: unknown): void } | undefined;

  constructor(
    readonly host: Host,
    readonly prepared: PreparedTask,
    readonly agent: Agent,
    readonly world: World,
    readonly trial: ToolContext["trial"],
    private readonly watcher: Watcher,
  ) {
    const { faults } = prepared.task;
    const tools = faults ? withFaults(prepared.tools, faults, trial.seed) : prepared.tools;
    const { agentMs } = host.suite.outline.timeouts;
    this.suite = host.suite;
    this.witness = new Witness(tools, world.handle, this, this);
    this.meter = new Meter(this.suite.prices);
    this.clock = new AgentClock(watcher, agentMs, () => this.end(this.hungTool(agentMs) ?? timedOut(agentMs / 1000)));
    this.conversation = new Conversation(this);
  }

  /** Made on demand: most agents never ask for it, and it costs more than the rest of a quick trial. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (!this.outcome) this.controller.abort();
    return this.controller.signal;
  }

  /** Rejects only if the whole run ends: with a SetupError, or because it is cancelled. */
  async run(): Promise<Attempt> {
    try {
      return await new Promise((resolve, reject) => {
        this.outcome = { resolve, reject };
        followRequests(this);
        this.resumeAgent();
        this.conversation.hold().then(
          () => this.finish(),
          (error) => this.threw(error),
        );
      });
    } finally {
      if (this.cleanups) await this.cleanups.run(this.suite.outline.timeouts.harnessMs);
    }
  }

  cancel(): void {
    this.close()?.reject(new Error("The run was stopped."));
  }

  isOpen(): boolean {
    return this.outcome !== undefined;
  }

  began(call: CallEntry): void {
    this.pending.set(call, { position: this.write(call), since: this.clock.elapsedMs });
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
    if (call.held && this.outcome) this.finishAfterLastCall();
    this.checkIdle();
  }

  callTool(name: string, args: unknown, step?: number): Promise<unknown> {
    if (this.prepared.task.step) return this.witness.hold(name, args).then(parked);
    if (this.isFinished) {
      const message = `The agent called ${name} after its trial had ended. It must finish its work before it replies.`;
      this.watcher.late({ kind: "crash", message, call: this.witness.attempt(name, args) });
    }
    return callThrough(this.witness, name, args, step);
  }

  async charge(call: ModelCall): Promise<void> {
    const { meter, suite } = this;
    await meter.add(call);
    this.watcher.spent(meter.spend);
    this.endIf(
      overLimit(suite.limits, "steps", meter.calls) ??
        overLimit(suite.limits, "tokens", meter.knownTokens) ??
        overLimit(suite.limits, "costUsd", meter.knownCostUsd),
    );
  }

  waits(...[milliseconds, cause]: Parameters<Recorder["waiting"]>): void {
    if (!Number.isFinite(milliseconds)) throw new TypeError("record.waiting needs the wait in milliseconds");
    this.clock.excuse(milliseconds);
    if (cause === "rate-limit") this.host.throttle.slowDown(milliseconds);
  }

  onEnd(cleanup: () => unknown): void {
    this.cleanups ??= new Cleanups();
    this.cleanups.add(cleanup, !this.outcome);
  }

  write(entry: TranscriptEntry): number {
    const position = this.transcript.push(entry) - 1;
    this.watcher.wrote(position, entry);
    return position;
  }

  /** Calls that the agent did not wait for still change the world, so its turn lasts until they end. */
  untilIdle(): Promise<void> {
    return new Promise((resolve) => {
      this.onIdle = resolve;
      this.checkIdle();
    });
  }

  /** The user's turn is neither the agent's time nor its fault. Undefined if the trial ends meanwhile. */
  async asUser<T>(speak: () => Promise<T>): Promise<T | undefined> {
    this.clock.pause();
    this.watcher.harnessWorks();
    const said = await speak().catch((error) => void this.fail(error, "broken", "The simulated user broke"));
    if (this.outcome) this.resumeAgent();
    return this.outcome && said;
  }

  fail(error: unknown, kind: "crash" | "broken", what: string): void {
    if (isSetupError(error)) this.close()?.reject(error);
    else this.end(interruptionFrom(error, kind, what));
  }

  endIf(interruption: Interruption | undefined): void {
    if (interruption) this.end(interruption);
  }

  private threw(error: unknown): void {
    const { latestStatus, outage } = this.requests ?? {};
    const cause =
      this.conversation.modelTrouble ?? asSetupError(error, latestStatus) ?? asOutage(error) ?? outage ?? error;
    this.endIf(ownLimit(cause));
    this.fail(cause, "crash", "The agent crashed");
  }

  private resumeAgent(): void {
    this.watcher.agentStarts((interruption) => this.end(interruption));
    this.clock.start();
  }

  /** A call that has taken most of the trial's time without answering is the tool's fault. */
  private hungTool(agentMs: number): Interruption | undefined {
    const [call] = [...this.pending].find(([, { since }]) => since < agentMs / 2) ?? [];
    return call && { kind: "broken", message: `The tool ${call.name} did not answer within limits.seconds.` };
  }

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
  private finishAfterLastCall(): void {
    const finishIfIdle = (): void => {
      // An agent that runs its calls one by one is still waiting for the first.
      for (const { name, args } of this.conversation.unmade.splice(0)) void this.witness.hold(name, args);
      if (this.pending.size === 0) this.finish();
    };
    clearTimeout(this.decided);
    // After the event loop has polled, since a busy process may not have read calls that arrived in time.
    const timer = setTimeout(
      () => setImmediate(() => this.decided === timer && finishIfIdle()),
      this.agent.callSpreadMs ?? DEFAULT_CALL_SPREAD_MS,
    );
    this.decided = timer;
  }

  private finish(): void {
    this.isFinished ||= this.outcome !== undefined;
    this.end(overLimit(this.suite.limits, "seconds", this.clock.elapsedMs / 1000));
  }

  private end(interruption: Interruption | undefined): void {
    const { reply, context, unwitnessed, model, user } = this.conversation;
    const { usage, costUsd, model: metered } = this.meter.spend;
    this.close()?.resolve({
      transcript: this.transcript,
      reply,
      context,
      unwitnessed,
      interruption,
      usage,
      costUsd,
      user: user?.spent,
      model: metered ?? model,
      latencyMs: Math.round(this.clock.elapsedMs),
    });
  }

  private close(): Stage["outcome"] {
    const { outcome } = this;
    this.outcome = undefined;
    this.clock.pause();
    this.requests?.stopWaiting();
    clearTimeout(this.decided);
    this.controller?.abort();
    return outcome;
  }
}
