import { type EncodedTrial, encodeTrial } from "../store/encode.js";
import type { PreparedSuite } from "../suites/prepared.js";
import type { Stage } from "./stage.js";
import { Throttle } from "./throttle.js";
import { runTrial, type TrialRequest } from "./trial.js";
import { UNWATCHED, type Watcher } from "./watcher.js";

/** Runs a suite's trials in this process, be it the library's caller or a worker, and can stop them all. */
export class Host {
  /** The agents that are at work. */
  readonly stages = new Set<Stage>();
  readonly throttle = new Throttle();
  isClosing = false;
  private running = 0;
  private onIdle: (() => void) | undefined;

  constructor(readonly suite: PreparedSuite) {}

  async checkAgent(variant: string | undefined): Promise<void> {
    await this.suite.agentNamed(variant).validate?.();
    this.suite.userModel?.validate();
    this.suite.judges.validate();
    for (const { graders } of this.suite.tasks.values()) {
      for (const { grader } of graders) if (grader.ready) await grader.ready();
    }
  }

  async run(request: TrialRequest, watcher: Watcher = UNWATCHED): Promise<EncodedTrial> {
    // Grading a recording checks no agent, and still needs the judges' keys.
    this.suite.judges.validate();
    this.running += 1;
    try {
      const trial = await runTrial(this, request, watcher);
      // This stops the run, which would otherwise go on paying the agent for trials that nothing can grade.
      if (trial.status === "errored" && !request.recording) trial.interruption ??= this.suite.judges.haltFor(trial);
      return encodeTrial(trial);
    } finally {
      if (--this.running === 0) this.onIdle?.();
    }
  }

  /** Stops the agents, so that they spend no more, and waits until their worlds are torn down. */
  async close(): Promise<void> {
    this.isClosing = true;
    this.throttle.release();
    this.suite.judges.stop();
    for (const stage of this.stages) stage.cancel();
    if (this.running > 0) {
      await new Promise<void>((resolve) => {
        this.onIdle = resolve;
      });
    }
    await this.suite.fixture.dispose?.();
  }
}
