import type { User } from "../agents/simulated-user.js";
import type { Recorder } from "../core/agent.js";
import { InfraError } from "../core/errors.js";
import { simulatedUserOf } from "../core/task.js";
import type { Message } from "../core/transcript.js";
import type { Spent } from "../core/usage.js";
import type { Witness } from "../environments/witness.js";
import type { Model } from "../models/model.js";
import type { PreparedTask } from "../suites/prepared.js";
import { agentTools, callThrough } from "./agent-tools.js";
import type { Host } from "./host.js";
import { Meter } from "./meter.js";

/** A model that takes longer for one message has stalled, however tight the limit on the agent. */
const MIN_TURN_MS = 120_000;

/** The user's half of a conversation, scripted or simulated. */
export class UserSide {
  private readonly meter: Meter;
  private turns = 0;
  private simulated: User | undefined;
  private deadline: NodeJS.Timeout | undefined;

  constructor(
    private readonly host: Host,
    private readonly prepared: PreparedTask,
    private readonly witness: Witness,
    private readonly signal: AbortSignal,
  ) {
    this.meter = new Meter(host.suite.prices);
  }

  /** Undefined for a scripted user, who is free. */
  get spent(): Spent | undefined {
    const { usage, costUsd } = this.meter.spend;
    return this.meter.calls > 0 ? { usage, costUsd } : undefined;
  }

  /** The user's next message, after these that the user has not seen; undefined once the user has left. */
  async answer(news: readonly Message[]): Promise<string | undefined> {
    const { task, userTools } = this.prepared;
    const role = simulatedUserOf(task);
    if (!role) return (task.user as string[])[this.turns++];

    const { suite, throttle } = this.host;
    const { simulatedUser } = await import("../agents/simulated-user.js");
    const callTool = (name: string, args: unknown): Promise<unknown> => callThrough(this.witness, name, args);
    const record: Pick<Recorder, "modelCall" | "waiting"> = {
      modelCall: (call) => this.meter.add(call),
      waiting: (milliseconds, cause) => {
        this.deadline?.refresh();
        if (cause) throttle.slowDown(milliseconds);
      },
    };
    const stage = { tools: agentTools(userTools, callTool), callTool, signal: this.signal, record };
    this.simulated ??= simulatedUser(suite.userModel as Model, role, stage);

    const turnMs = Math.max(MIN_TURN_MS, suite.outline.timeouts.harnessMs);
    const stalled = new Promise<never>((_, reject) => {
      const message = `The simulated user gave no answer within ${turnMs / 1000} s.`;
      this.deadline = setTimeout(() => reject(new InfraError(message)), turnMs);
    });
    const stop = (): void => clearTimeout(this.deadline);
    this.signal.addEventListener("abort", stop);
    try {
      return await Promise.race([this.simulated(news), stalled]);
    } finally {
      stop();
      this.signal.removeEventListener("abort", stop);
    }
  }
}
