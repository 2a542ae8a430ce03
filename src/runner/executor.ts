import type { EncodedTrial } from "../store/encode.js";
import type { PreparedSuite, SuiteOutline } from "../suites/prepared.js";
import { Host } from "./host.js";
import type { TrialRequest } from "./trial.js";
import type { LateCrash } from "./watcher.js";

/** Where a suite's trials run: in this process, or in child processes. */
export interface Executor {
  readonly outline: SuiteOutline;
  /** How many trials may be in flight at once. */
  readonly concurrency: number;
  /** Whether it takes more trials than that, and keeps them waiting. */
  readonly queuesTrials: boolean;
  /** Throws a SetupError if the agent cannot work, say for want of a key. */
  checkAgent(variant: string | undefined): Promise<void>;
  /** `onLateCrash` is for an error that the agent's leftovers throw after the trial has ended. */
  run(request: TrialRequest, onLateCrash: (crash: LateCrash) => void): Promise<EncodedTrial>;
  /** Gives late crashes a moment to arrive. */
  settle(): Promise<void>;
  /** Stops whatever is still in flight. */
  close(): Promise<void>;
}

export function inProcessExecutor(suite: PreparedSuite, concurrency = suite.outline.concurrency): Executor {
  const host = new Host(suite);
  return {
    outline: suite.outline,
    concurrency,
    queuesTrials: false,
    checkAgent: (variant) => host.checkAgent(variant),
    run: (request) => host.run(request),
    settle: async () => {},
    close: () => host.close(),
  };
}
