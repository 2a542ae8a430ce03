import { InfraError, SetupError } from "../core/errors.js";
import type { Trial } from "../core/trial.js";
import { inBothOrders } from "../judges/case.js";
import type { CompareTrialsOptions, TrialComparison } from "../judges/options.js";
import { eventsOf } from "../judges/render.js";
import { keepSecretsOf, redacted } from "../privacy/secrets.js";
import { Bench } from "./bench.js";

const TIMEOUT_MS = 300_000;

export async function compareTrials(
  first: Pick<Trial, "transcript" | "reply">,
  second: Pick<Trial, "transcript" | "reply">,
  { prices, ...options }: CompareTrialsOptions = {},
): Promise<TrialComparison> {
  const place = "compareTrials";
  if (![first, second].every((trial) => Array.isArray(trial?.transcript) && typeof trial.reply === "string")) {
    throw new SetupError({ place, message: "It takes two trials.", remedy: "Get them from trialsOf(result)." });
  }
  if (options.model === undefined && options.panel === undefined) {
    throw new SetupError({ place, message: "No model is named.", remedy: 'Pass { model: "openai/NAME" }.' });
  }
  keepSecretsOf(process.env);
  const bench = new Bench({ prices }, TIMEOUT_MS);
  const seated = bench.seatOrThrow({ kind: place, options }, place);
  bench.validate();

  const shared = options.policy === undefined ? undefined : { policy: [options.policy] };
  const readings = inBothOrders(shared ?? {}, eventsOf(first), eventsOf(second));
  const { dimensions, usage, costUsd, versions } = await bench.poll(seated, readings, true);
  const { status, score, reason = "" } = dimensions[0] ?? {};
  if (status === "error") throw new InfraError(reason);
  const winner = score === 1 ? "first" : score === 0 ? "second" : score === 0.5 ? "tie" : "unknown";
  return redacted({ winner, reason, versions, usage, costUsd });
}
