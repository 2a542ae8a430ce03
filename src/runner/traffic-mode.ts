import { SetupError } from "../core/errors.js";
import type { Tier, TrafficMode } from "../core/run.js";

export interface TrafficSettings {
  /** Saves each trial's model and HTTP traffic. */
  record?: boolean;
  /** Answers it from the recordings. Default: only in the commit tier, if there are any. */
  replay?: boolean;
  tier?: Tier;
}

/** False for the usual run, which then loads nothing of recording and replay. */
export function mayBeTaped({ record, replay, tier }: TrafficSettings): boolean {
  return record === true || (replay ?? tier === "commit");
}

export function trafficOf({ record, replay }: TrafficSettings): TrafficMode | undefined {
  return record ? "record" : replay ? "replay" : undefined;
}

/** `isGate`: the run would be the statistical gate. */
export function checkTraffic({ record, replay, tier }: TrafficSettings, isGate: boolean): void {
  if (record && replay) {
    throw new SetupError({ message: "A run cannot both record and replay.", remedy: "Record first, and then replay." });
  }
  if (replay && (isGate || tier === "nightly")) {
    throw new SetupError({
      message: `A replay is no new evidence about the agent, so it cannot ${isGate ? "decide the statistical gate" : "be a nightly run"}.`,
      remedy: "Replay with `run`, or in the commit tier.",
    });
  }
  if (record && isGate) {
    throw new SetupError({
      message: "The gate chooses its trials by their results, so it cannot record a set of them.",
      remedy: "Record with `run`, or in the commit tier.",
    });
  }
}
