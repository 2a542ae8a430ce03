import { dirname } from "node:path";
import type { Agent } from "../core/agent.js";
import { callerFile } from "../core/caller-folder.js";
import type { Grader, Scoring } from "../core/grade.js";
import type { Policy } from "../core/policy.js";
import type { Task } from "../core/task.js";
import type { Untyped, UntypedTools } from "../core/transcript.js";
import type { Limits } from "../core/trial.js";
import type { Price } from "../core/usage.js";
import type { Environment } from "../environments/environment.js";
import type { TaskFile } from "../formats/task-options.js";
import type { ModelChoice } from "../models/options.js";
import type { ReplayOptions } from "../models/traffic/options.js";

/** What `--tier commit` and `--tier nightly` run. Default: every task, once and `trials` times. */
export type Tiers = { [Name in "commit" | "nightly"]?: { tags?: string[]; trials?: number } };

export interface SuiteOptions<State = Untyped, Tools = UntypedTools> {
  environment?: Environment<State, Tools>;
  /** The agent that the baseline and the gate are about. Default: the first variant. */
  agent?: Agent<NoInfer<Tools>>;
  /** Other prompts or models, by name. `run` and the nightly tier compare them with the agent. */
  variants?: Record<string, Agent<NoInfer<Tools>>>;
  /** Runs with the same version count as the same agent. Default: a fingerprint of the agent's code. */
  agentVersion?: string;
  /** The tasks, the path of a task file from the eval file, or that file with a mapping of its columns. */
  tasks: readonly Task<NoInfer<State>, NoInfer<Tools>>[] | string | URL | TaskFile<NoInfer<State>, NoInfer<Tools>>;
  /** Who answers for the tasks. */
  owner?: string;
  /** When a person last read the tasks, such as `2027-01-31`. */
  reviewed?: string;
  /** Must hold in every trial, however it ends. One that is broken blocks. */
  invariants?: Record<string, Grader<NoInfer<State>, NoInfer<Tools>>>;
  /** Applied to every task, besides its own. */
  graders?: Record<string, Grader<NoInfer<State>, NoInfer<Tools>>>;
  scoring?: Scoring;
  /** For every judge that names no model. */
  judgeModel?: ModelChoice;
  /** Judges, by grader name, that need no calibration: an advisory one never decides, and a trusted one always does. */
  judges?: Record<string, "advisory" | "trusted">;
  /** Plays the user in tasks that have a simulated one. */
  userModel?: ModelChoice;
  /** The agent calls tools of its own, which act on the real world, and is graded on the calls that it reports. */
  ownTools?: boolean;
  /** Trials for each task in `run`, and for each must-pass task in `gate`. Default: 3. */
  trials?: number;
  /** Trials in flight at once. Default: 8. */
  concurrency?: number;
  /** For one trial. Defaults: 300 seconds, 1,000 tool calls and 50 turns. */
  limits?: Limits;
  gate?: Policy;
  tiers?: Tiers;
  /** How traffic is recorded and matched. */
  replay?: ReplayOptions;
  /** By model name; they win over the built-in table. */
  prices?: Record<string, Price>;
}

export interface Suite {
  readonly kind: "trialgate-suite";
  readonly name: string;
  readonly options: SuiteOptions;
  /** The folder of the file that called `suite()`, where relative paths start. */
  readonly baseDir: string;
  /** That file, if it is known. */
  readonly file?: string;
}

/** Describes a suite. It is checked when it is run, so that every mistake can be listed with its place. */
export function suite<State = Untyped, Tools = UntypedTools>(name: string, options: SuiteOptions<State, Tools>): Suite {
  const file = callerFile(suite);
  const baseDir = file === undefined ? process.cwd() : dirname(file);
  return { kind: "trialgate-suite", name, options: options as SuiteOptions, baseDir, file };
}

export function isSuite(value: unknown): value is Suite {
  return (value as Suite | null | undefined)?.kind === "trialgate-suite";
}
