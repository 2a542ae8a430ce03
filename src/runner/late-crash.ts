import { isAgentsFault, type Trial } from "../core/trial.js";
import { type EncodedTrial, encodeTrial } from "../store/encode.js";
import type { Executor } from "./executor.js";
import type { LateCrash } from "./watcher.js";

/** What a stored trial becomes after a late crash; undefined if it stays as it is. */
export async function afterLateCrash(
  trial: Trial,
  { call, ...interruption }: LateCrash,
  executor: Executor,
): Promise<EncodedTrial | undefined> {
  if (call) {
    // Graded again with the call, which may break an invariant.
    const { task, index, seed, retries } = trial;
    const recording = { ...trial, transcript: [...trial.transcript, call], interruption };
    return executor.run({ task, index, seed, retries, recording }, () => {});
  }
  // A crash settles a trial that only an uncalibrated judge had failed, too.
  const { restsOnUncalibrated, ...rest } = trial;
  const isCrash = isAgentsFault(interruption);
  if (trial.status !== "passed" && !(restsOnUncalibrated && isCrash)) return undefined;
  return encodeTrial({ ...rest, status: isCrash ? "failed" : "errored", interruption });
}
