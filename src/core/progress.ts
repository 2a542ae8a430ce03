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
  /** By the agent. Null while no cost is known. */
  spentUsd: number | null;
  /** By the simulated user and by judges, once there is one. Null as soon as any of its costs is unknown. */
  userSpentUsd?: number | null;
  judgesSpentUsd?: number | null;
}
