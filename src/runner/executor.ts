import type { Interruption } from "../core/trial.js";
import { type EncodedTrial, encodeTrial } from "../store/encode.js";
import type { PreparedSuite, SuiteOutline } from "../suites/prepared.js";
import { runTrial, type TrialRequest } from "./trial.js";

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
  run(request: TrialRequest, onLateCrash: (crash: Interruption) => void): Promise<EncodedTrial>;
  /** Gives late crashes a moment to arrive. */
  settle(): Promise<void>;
  close(): Promise<void>;
}

export function inProcessExecutor(suite: PreparedSuite, concurrency = suite.outline.concurrency): Executor {
  return {
    outline: suite.outline,
    concurrency,
    queuesTrials: false,
    checkAgent: async (variant) => suite.agentNamed(variant).validate?.(),
    run: async (request) => encodeTrial(await runTrial(suite, request)),
    settle: async () => {},
    close: async () => suite.fixture.dispose?.(),
  };
}
