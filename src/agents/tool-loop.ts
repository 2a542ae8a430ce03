import type { ModelMessage } from "ai";
import type { Agent, AgentInput } from "../core/agent.js";
import { SetupError } from "../core/errors.js";
import { isObject } from "../core/json.js";
import { checkByRules, type Rule } from "../core/option-rules.js";
import { chooseModel } from "../models/model.js";
import type { ModelChoice, Sampling } from "../models/options.js";
import { asModelMessages, StepLimitError, stepUntilReply } from "./model-steps.js";

export interface ToolLoopOptions extends Sampling {
  model: ModelChoice;
  system?: string;
  /** Model calls for one user message, after which the trial fails. Default: 100. */
  maxSteps?: number;
}

const DEFAULT_MAX_STEPS = 100;

/** An agent that lets a model call the environment's tools until it answers without a call. */
export function toolLoop(options: ToolLoopOptions): Agent {
  checkOptions(options);
  const { model: choice, system, maxSteps = DEFAULT_MAX_STEPS, ...sampling } = options;
  const model = chooseModel(choice);

  const agent: Agent = async (turn) => {
    const { tools, signal, record } = turn;
    const given = turn.messages.filter(({ role }) => role === "system").map(({ content }) => content);
    const instructions = [system, ...given].filter(Boolean).join("\n\n") || undefined;
    const messages = conversationOf(turn);
    const request = { system: instructions, messages, tools, sampling, signal, waiting: record.waiting };
    const reply = await stepUntilReply(model, request, turn, maxSteps);
    if (reply !== undefined) return reply;
    throw new StepLimitError(maxSteps, "maxSteps");
  };
  agent.settings = { adapter: "toolLoop", ...options, model: model.identity };
  agent.validate = async () => {
    model.validate();
    // Loaded now, so that the first trial is not charged for the time.
    await Promise.all([import("../models/generate.js"), model.load()]);
  };
  return agent;
}

/** Kept in `memory`, so that a later turn of the trial still sees the earlier calls and their results. */
function conversationOf({ memory, messages, input }: AgentInput): ModelMessage[] {
  if (memory.toolLoop) memory.toolLoop.push({ role: "user", content: input });
  else memory.toolLoop = asModelMessages(messages.filter(({ role }) => role !== "system"));
  return memory.toolLoop;
}

const COUNT: Rule = ["a whole number above 0", (value) => Number.isInteger(value) && Number(value) > 0];
const AMOUNT: Rule = ["a number of 0 or more", (value) => Number.isFinite(value) && Number(value) >= 0];

const RULES: Record<keyof ToolLoopOptions, Rule> = {
  model: ["a model", () => true],
  system: ["text", (value) => typeof value === "string"],
  maxSteps: COUNT,
  maxOutputTokens: COUNT,
  temperature: AMOUNT,
  topP: AMOUNT,
  providerOptions: [
    'options by provider, such as { openai: { reasoningEffort: "low" } }',
    (value) => isObject(value) && Object.values(value).every(isObject),
  ],
};

function checkOptions(options: unknown): void {
  const place = "toolLoop";
  if (!isObject(options)) {
    throw new SetupError({ place, message: "It takes options.", remedy: 'Write toolLoop({ model: "openai/NAME" }).' });
  }
  checkByRules(place, options, RULES);
}
