import * as z from "zod";
import type { Grade } from "../core/grade.js";
import { isObject } from "../core/json.js";
import type { CallStatus } from "../core/transcript.js";
import type { Interruption } from "../core/trial.js";
import { type BenchmarkResults, type BenchmarkTrial, recordedCheck } from "./benchmark-run.js";
import { type ChatMessage, chatMessageSchema, transcriptOfChat } from "./chat-messages.js";
import { readShape } from "./shape.js";

const resultSchema = z.object({
  task_id: z.union([z.int(), z.string()]).transform(String),
  trial: z.int().nonnegative().nullish(),
  reward: z.number().min(0).max(1),
  traj: z.array(chatMessageSchema),
  info: z.object({
    /** Left out, like `reward_info`, when the trial ended in an exception. */
    task: z
      .object({
        user_id: z.string().nullish(),
        actions: z.array(z.object({ name: z.string(), kwargs: z.unknown() })),
        outputs: z.array(z.string()),
      })
      .nullish(),
    error: z.string().nullish(),
    reward_info: z
      .object({
        info: z
          .object({
            r_actions: z.union([z.number(), z.boolean()]).optional(),
            outputs: z.record(z.string(), z.boolean()).optional(),
          })
          .nullish(),
      })
      .nullish(),
  }),
});

type Result = z.output<typeof resultSchema>;

export function isTauBench(document: unknown): boolean {
  return Array.isArray(document) && document.some((result) => isObject(result) && "traj" in result);
}

/** Reads the list of results that τ-bench writes. It records no tokens, cost or time of the agent. */
export function readTauBench(document: unknown, file: string): BenchmarkResults {
  const remedy = "Use the result file as τ-bench wrote it.";
  const results = readShape(z.array(resultSchema), document, { file, remedy });
  const criteria = new Map<string, unknown>();
  for (const { task_id, info } of results) criteria.set(task_id, criteria.get(task_id) ?? info.task);
  return { benchmark: "tau-bench", domain: domainOf(results), criteria, trials: results.map(trialOf) };
}

/** The file does not name its domain, and people rewrite the policy, but the tools give it away. */
function domainOf(results: Result[]): string {
  const tools = results.flatMap(({ info, traj }) => [
    ...(info.task?.actions ?? []).map(({ name }) => name),
    ...traj.flatMap(({ tool_calls }) => tool_calls ?? []).map((call) => call.function.name),
  ]);
  const telling = tools.find((name) => /_(reservation|flight|order)(_|$)/.test(name));
  if (telling === undefined) return "tau-bench";
  return telling.includes("_order") ? "retail" : "airline";
}

function trialOf({ task_id, trial, reward, traj, info }: Result): BenchmarkTrial {
  return {
    task: task_id,
    index: trial,
    reward,
    parts: partsOf(info),
    interruption: reward === 0 ? interruptionOf(info) : undefined,
    transcript: transcriptOfChat(traj, { statusOf, hidesTextBesideCalls: true }),
    usage: null,
    costUsd: null,
    latencyMs: null,
  };
}

function statusOf({ content }: ChatMessage): CallStatus {
  if (content?.startsWith("Unknown action ")) return "unknown";
  return content?.startsWith("Error:") ? "refused" : "ok";
}

function interruptionOf({ error, reward_info }: Result["info"]): Interruption | undefined {
  if (typeof error === "string") return { kind: "crash", message: `τ-bench recorded an exception: ${error}` };
  return reward_info ? undefined : { kind: "limit", message: "The conversation did not end within τ-bench's steps." };
}

/** τ-bench keeps one check a trial: that of the outputs if the task has any, and otherwise that of the database. */
function partsOf({ reward_info }: Result["info"]): Grade[] {
  const { r_actions, outputs } = reward_info?.info ?? {};
  if (outputs) {
    const unsaid = Object.keys(outputs).filter((output) => !outputs[output]);
    const misses = unsaid.map((output) => `The user was not told "${output}".`);
    return [recordedCheck("outputs", misses)];
  }
  if (r_actions === undefined) return [];
  return [recordedCheck("db_match", r_actions ? [] : ["The database is not the expected one."])];
}
