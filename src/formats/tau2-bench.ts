import { SetupError } from "../core/errors.js";
import type { Grade } from "../core/grade.js";
import { isObject, preview } from "../core/json.js";
import type { Interruption } from "../core/trial.js";
import { addUsage, type Usage } from "../core/usage.js";
import { type BenchmarkResults, type BenchmarkTrial, recordedCheck } from "./benchmark-run.js";
import { transcriptOfChat } from "./chat-messages.js";
import { readShape } from "./shape.js";
import { type Message, type RewardInfo, resultsSchema, type Simulation, type Task } from "./tau2-schema.js";

const remedy = "Use the result file as τ²-bench wrote it.";

export function isTau2Bench(document: unknown): boolean {
  return isObject(document) && "simulations" in document;
}

/** Reads the results that τ²-bench writes: the tasks, and one simulation a trial. */
export function readTau2Bench(document: unknown, file: string): BenchmarkResults {
  const { info, tasks, simulations } = readShape(resultsSchema, document, { file, remedy });
  const criteria = new Map(tasks.map((task) => [task.id, criteriaOf(task)]));
  const stray = simulations.find(({ task_id }) => !criteria.has(task_id));
  if (stray) {
    throw new SetupError({ file, message: `Task "${stray.task_id}" has a simulation but is not in "tasks".`, remedy });
  }
  const instructions = tasks[0]?.user_scenario?.instructions;
  const scenarioDomain = typeof instructions === "object" ? instructions?.domain : undefined;
  return {
    benchmark: "tau2-bench",
    domain: info?.environment_info?.domain_name || scenarioDomain || "tau2-bench",
    criteria,
    trials: simulations.map((simulation) => trialOf(simulation, info?.agent_info?.llm ?? undefined)),
  };
}

/** Versions of the benchmark write "none" as null, as an empty list or not at all, which must not part equal tasks. */
function criteriaOf({ initial_state, evaluation_criteria }: Task): unknown {
  const criteria = Object.entries(evaluation_criteria ?? {}).filter(([, list]) => list?.length);
  return { start: initial_state ?? null, ...Object.fromEntries(criteria) };
}

function trialOf(simulation: Simulation, model: string | undefined): BenchmarkTrial {
  const { task_id, trial, reward_info, termination_reason, agent_cost, duration } = simulation;
  const messages = simulation.messages ?? [];
  const chat = messages.map(({ id, tool_calls, ...message }) => ({
    ...message,
    tool_call_id: id,
    tool_calls: tool_calls?.map((call) => ({ id: call.id, function: call })),
  }));
  return {
    task: task_id,
    index: trial,
    reward: reward_info?.reward ?? null,
    parts: reward_info ? partsOf(reward_info) : [],
    termination: termination_reason,
    interruption: reward_info?.reward ? undefined : interruptionOf(termination_reason),
    transcript: transcriptOfChat(chat, { statusOf: ({ error }) => (error ? "refused" : "ok") }),
    usage: usageOf(messages),
    costUsd: agent_cost ?? null,
    // A duration of 0 stands in for one that was not measured.
    latencyMs: duration ? Math.round(duration * 1000) : null,
    model,
  };
}

const LIMITS = ["max_steps", "too_many_errors", "timeout", "context_window_exceeded"];

/** As in the benchmark, only an infrastructure error is left out; every other early ending counts against the agent. */
function interruptionOf(termination: string): Interruption | undefined {
  if (termination === "user_stop" || termination === "agent_stop") return undefined;
  const message = `τ²-bench ended the trial with ${termination}.`;
  if (termination === "infrastructure_error") return { kind: "outage", message };
  return { kind: LIMITS.includes(termination) ? "limit" : "crash", message };
}

/** The agent's tokens, without the simulated user's; unknown unless every model call recorded its own. */
function usageOf(messages: Message[]): Usage | null {
  let total: Usage | null = null;
  // An opening message of the agent is the benchmark's fixed greeting, and no model call.
  for (const { usage } of messages.filter(({ role, usage }, at) => role === "assistant" && (at > 0 || usage))) {
    if (!usage) return null;
    total = addUsage(total ?? { inputTokens: 0, outputTokens: 0 }, {
      inputTokens: usage.prompt_tokens,
      outputTokens: usage.completion_tokens,
      cacheReadTokens: usage.prompt_tokens_details?.cached_tokens ?? undefined,
      reasoningTokens: usage.completion_tokens_details?.reasoning_tokens ?? undefined,
    });
  }
  return total;
}

/** The database check, and those of the other checks that went into the reward. */
function partsOf(info: RewardInfo): Grade[] {
  const parts: Grade[] = [];
  const add = <Check>(
    basis: string,
    checks: Check[] | null | undefined,
    missOf: (check: Check) => string | [],
  ): void => {
    if (!checks?.length || !info.reward_basis?.includes(basis)) return;
    parts.push(recordedCheck(basis.toLowerCase(), checks.flatMap(missOf)));
  };
  if (info.db_check) {
    parts.push(recordedCheck("db_match", info.db_check.db_match ? [] : ["The database is not the expected one."]));
  }
  add("COMMUNICATE", info.communicate_checks, ({ met, info }) => (met ? [] : `The user was not told "${info}".`));
  add("NL_ASSERTION", info.nl_assertions, ({ met, nl_assertion }) => (met ? [] : `Not met: ${nl_assertion}`));
  add("ENV_ASSERTION", info.env_assertions, ({ met, env_assertion }) =>
    met ? [] : `Not met: ${preview(env_assertion)}.`,
  );
  add("ACTION", info.action_checks, ({ action_match, action }) =>
    action_match ? [] : `No call matches ${action.name} ${preview(action.arguments)}.`,
  );
  return parts;
}
