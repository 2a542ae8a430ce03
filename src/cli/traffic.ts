import { hookFetch } from "../models/traffic/fetch-hook.js";
import { recordingsBeside, withRecordings } from "../runner/traffic.js";
import { trafficOf } from "../runner/traffic-mode.js";
import { runAheadOf } from "../suites/compile.js";
import type { EvalOptions } from "./options.js";

/** The options for one eval file, given its recordings. Call it before the file is compiled. */
export function prepareTraffic(file: string, options: EvalOptions): EvalOptions {
  const { settings, keys } = withRecordings(recordingsBeside(file), options);
  // SDK clients read their key and take their `fetch` as they are made, which is often when the file loads.
  if (trafficOf(settings)) runAheadOf(file, `Object.assign(process.env, ${JSON.stringify(keys)}); (${hookFetch})();`);
  return settings;
}
