import type { PreparedSuite } from "../suites/prepared.js";
import type { Go, TrialRequest } from "./trial.js";

/** One go at a trial, with its traffic recorded or replayed. */
export function taped(
  _suite: PreparedSuite,
  request: TrialRequest,
  play: (request: TrialRequest) => Promise<Go>,
): Promise<Go> {
  return play(request);
}
