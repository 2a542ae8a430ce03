import type { Policy } from "./policy.js";
import type { Fingerprints, TaskInfo } from "./suite-info.js";

export interface BaselineTask extends Omit<TaskInfo, "id"> {
  /** Scored trials only. */
  trials: number;
  passed: number;
}

/** A frozen run: small, diffable, and meant to be committed. */
export interface Baseline {
  format: "trialgate-baseline";
  version: 1;
  suite: string;
  /** The runs that its trials came from. */
  runs: string[];
  policy: Policy;
  fingerprints: Fingerprints;
  tasks: Record<string, BaselineTask>;
}
