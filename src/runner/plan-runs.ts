import type { Baseline } from "../core/baseline.js";
import { SetupError, suggest } from "../core/errors.js";
import type { Plan } from "../core/plan.js";
import type { Run, Tier } from "../core/run.js";
import { planGate } from "../gate/plan.js";
import { capOf } from "../gate/spend-cap.js";
import type { SuiteOutline } from "../suites/prepared.js";
import { DEFAULT_GATE_TRIALS, newIdentity, newRun } from "./new-run.js";
import type { RunSettings } from "./run-settings.js";

export type Command = "run" | "gate";

/** Whether a command in a tier compares with the baseline: always, if there is one, or never. */
export function baselineUse(command: Command, tier: Tier | undefined): "required" | "optional" | "none" {
  if (tier === "nightly") return "optional";
  return tier === "merge" || (tier === undefined && command === "gate") ? "required" : "none";
}

/** The runs that `run` or `gate` makes of one suite: one for each agent, the suite's own first. */
export function planRuns(outline: SuiteOutline, command: Command, given: RunSettings, baseline?: Baseline): Run[] {
  const { tier } = given;
  const kind = baselineUse(command, tier) === "required" ? "gate" : "run";
  const preset = tier === "commit" || tier === "nightly" ? outline.tiers[tier] : undefined;
  const isNarrowed = given.task !== undefined || given.tag !== undefined;
  const settings = {
    ...given,
    trials: given.trials ?? preset?.trials ?? (tier === "commit" ? 1 : undefined),
    tag: isNarrowed ? given.tag : preset?.tags,
  };
  const own = newRun(outline, kind, settings, baseline);

  const runsAll = tier === "nightly" || (tier === undefined && kind === "run");
  const names = given.variant ? checkedVariants(outline, given.variant) : runsAll ? outline.variants : [];
  const cap = capOf(own);
  // The variants share the run's seed, so that they meet the same luck, and its cap.
  const share = cap !== undefined && names.length > 1 ? { maxSpendUsd: cap / names.length } : {};
  const runs = names.map((name) => ({ ...(name === own.variant ? own : challengerOf(own, name)), ...share }));
  return runs.length > 0 ? runs : [own];
}

/** What a gate can detect against this baseline, and what it would take. `drop` tries another than the policy's. */
export function planOf(
  { info, trials, concurrency }: SuiteOutline,
  baseline: Baseline,
  settings: { trials?: number; concurrency?: number; drop?: number },
): Plan {
  const policy = { ...info.policy, drop: settings.drop ?? info.policy.drop };
  return planGate({ ...info, policy }, baseline, {
    trialsPerTask: settings.trials ?? DEFAULT_GATE_TRIALS,
    mustPassTrials: trials,
    concurrency: settings.concurrency ?? concurrency,
  });
}

function challengerOf(own: Run, variant: string): Run {
  const fingerprints = { ...own.fingerprints, agent: `${own.fingerprints.agent}/${variant}` };
  return { ...own, ...newIdentity(), variant, challenger: true, fingerprints };
}

function checkedVariants({ variants, info }: SuiteOutline, names: string[]): string[] {
  const unknown = names.find((name) => !variants.includes(name));
  if (unknown === undefined) return variants.filter((name) => names.includes(name));
  throw new SetupError({
    file: info.file,
    message: `There is no variant "${unknown}".`,
    remedy: suggest(unknown, variants),
  });
}
