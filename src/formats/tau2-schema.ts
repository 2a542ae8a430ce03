import * as z from "zod";

const id = z.union([z.string(), z.int()]).transform(String);
const amount = z.number().nonnegative();
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).nullish();

const action = z.object({
  name: z.string(),
  arguments: z.unknown(),
  requestor: z.string().default("assistant"),
  compare_args: listOf(z.string()).default(null),
});

const task = z.object({
  id,
  user_scenario: z
    .object({ instructions: z.union([z.string(), z.object({ domain: z.string().nullish() })]).nullish() })
    .nullish(),
  initial_state: z.unknown().optional(),
  evaluation_criteria: z
    .object({
      actions: listOf(action),
      env_assertions: listOf(z.unknown()),
      communicate_info: listOf(z.string()),
      nl_assertions: listOf(z.string()),
      reward_basis: listOf(z.string()),
    })
    .nullish(),
});

const message = z.object({
  role: z.enum(["system", "user", "assistant", "tool"]),
  content: z.string().nullish(),
  tool_calls: listOf(z.object({ id: z.string().nullish(), name: z.string(), arguments: z.unknown() })),
  /** In a tool message, the call that it answers and whether that failed. */
  id: z.string().nullish(),
  error: z.boolean().nullish(),
  usage: z
    .object({
      prompt_tokens: amount,
      completion_tokens: amount,
      prompt_tokens_details: z.object({ cached_tokens: amount.nullish() }).nullish(),
      completion_tokens_details: z.object({ reasoning_tokens: amount.nullish() }).nullish(),
    })
    .nullish(),
});

const rewardInfo = z.object({
  reward: z.number().min(0).max(1),
  reward_basis: listOf(z.string()),
  db_check: z.object({ db_match: z.boolean() }).nullish(),
  communicate_checks: listOf(z.object({ met: z.boolean(), info: z.string() })),
  nl_assertions: listOf(z.object({ met: z.boolean(), nl_assertion: z.string() })),
  env_assertions: listOf(z.object({ met: z.boolean(), env_assertion: z.unknown() })),
  action_checks: listOf(z.object({ action_match: z.boolean(), action })),
});

const simulation = z.object({
  task_id: id,
  trial: z.int().nonnegative().nullish(),
  termination_reason: z.string(),
  /** In seconds. */
  duration: amount.nullish(),
  agent_cost: amount.nullish(),
  reward_info: rewardInfo.nullish(),
  messages: listOf(message),
});

/** The parts of a τ²-bench result file that are read. */
export const resultsSchema = z.object({
  info: z
    .object({
      agent_info: z.object({ llm: z.string().nullish() }).nullish(),
      environment_info: z.object({ domain_name: z.string().nullish() }).nullish(),
    })
    .nullish(),
  tasks: z.array(task),
  simulations: z.array(simulation),
});

export type Task = z.output<typeof task>;
export type Message = z.output<typeof message>;
export type RewardInfo = z.output<typeof rewardInfo>;
export type Simulation = z.output<typeof simulation>;
