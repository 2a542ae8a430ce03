/** How far a run has come, in trials. */
export interface Progress {
  done: number;
  /** Those among `done` that were stored before this process began. */
  resumed: number;
  /** It may change, as a gate learns how many trials it needs. */
  expected: number;
  passed: number;
  failed: number;
  errored: number;
  /** Null while no cost is known. */
  spentUsd: number | null;
}
