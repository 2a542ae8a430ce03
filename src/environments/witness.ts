import type { StandardSchemaV1 } from "@standard-schema/spec";
import { isToolError, messageOf, suggest, ToolError } from "../core/errors.js";
import { formatPath, isObject, type Json, preview } from "../core/json.js";
import { isPromise } from "../core/promises.js";
import type { CallEntry, CallStatus } from "../core/transcript.js";
import type { ToolContext } from "./environment.js";
import type { Toolbox } from "./tool.js";

export interface CallObserver {
  /** Once it is false, no tool starts and no answer is recorded. */
  isOpen(): boolean;
  began(call: CallEntry): void;
  /** `error` is what a broken tool threw. */
  ended(call: CallEntry, error?: unknown): void;
}

/** How a call ended. `result` makes a new copy each time, so that the agent cannot change the record. */
export type Answer = { status: "ok"; result(): Json } | { status: Exclude<CallStatus, "ok">; error: unknown };

/** Runs one tool on one world. It never throws, and runs a synchronous tool at once. */
export function answerCall(
  tools: Toolbox,
  name: string,
  args: unknown,
  handle: unknown,
  context: ToolContext,
): Answer | Promise<Answer> {
  const tool = tools.get(name);
  if (!tool)
    return refusal(
      "unknown",
      `There is no tool named "${name}". ${tools.size > 0 ? suggest(name, [...tools.keys()]) : "There are no tools."}`,
    );
  if (!isObject(args)) return refusal("invalid", `The arguments must be a JSON object, not ${preview(args)}.`);

  const fail = (error: unknown): Answer => ({ status: isToolError(error) ? "refused" : "broken", error });
  const run = (checked: StandardSchemaV1.Result<unknown>): Answer | Promise<Answer> => {
    if (checked.issues) return refusal("invalid", `Invalid arguments: ${checked.issues.map(describeIssue).join("; ")}`);
    const result = tool.run(checked.value, handle, context);
    return isPromise(result) ? Promise.resolve(result).then(succeed).catch(fail) : succeed(result);
  };
  try {
    const checked = tool.validate(args);
    return checked instanceof Promise ? checked.then(run).catch(fail) : run(checked);
  } catch (error) {
    return fail(error);
  }
}

/** Stands between an agent and its world. What it records is the only evidence of what the agent did. */
export class Witness {
  private step = 0;
  private resultDelivered = true;

  constructor(
    private readonly tools: Toolbox,
    private readonly handle: unknown,
    private readonly context: ToolContext,
    private readonly observer: CallObserver,
  ) {}

  /** Resolves to undefined if the observer has closed, or closes meanwhile. */
  async call(name: string, args: unknown = {}): Promise<Answer | undefined> {
    if (!this.observer.isOpen()) return undefined;
    const argsText = asJsonText(args);
    const call = this.begin(name, argsText);
    this.observer.began(call);
    if (!this.observer.isOpen()) return undefined;

    const startedAt = performance.now();
    // Awaited even for a synchronous tool, so that calls begun together count as parallel.
    const answer = await answerCall(this.tools, name, JSON.parse(argsText), this.handle, this.context);
    if (!this.observer.isOpen()) return undefined;
    this.resultDelivered = true;

    recordAnswer(call, answer);
    call.durationMs = Math.round(performance.now() - startedAt);
    if (this.step > call.step) call.endStep = this.step;
    this.observer.ended(call, answer.status === "broken" ? answer.error : undefined);
    return this.observer.isOpen() ? answer : undefined;
  }

  /** The record of a call that is not run. */
  attempt(name: string, args: unknown = {}): CallEntry {
    return this.begin(name, asJsonText(args));
  }

  private begin(name: string, argsText: string): CallEntry {
    if (this.resultDelivered) this.step += 1;
    this.resultDelivered = false;
    return { type: "call", name, args: JSON.parse(argsText), status: "pending", step: this.step };
  }
}

export function recordAnswer(call: CallEntry, answer: Answer): void {
  call.status = answer.status;
  if (answer.status === "ok") call.result = answer.result();
  else call.error = messageOf(answer.error);
}

function succeed(result: unknown): Answer {
  if (typeof result === "string") return { status: "ok", result: () => result };
  const text = JSON.stringify(result) ?? "null";
  return { status: "ok", result: () => JSON.parse(text) };
}

function refusal(status: "unknown" | "invalid", message: string): Answer {
  return { status, error: new ToolError(message) };
}

function describeIssue({ path = [], message }: StandardSchemaV1.Issue): string {
  const keys = path.map((segment) => (typeof segment === "object" ? segment.key : segment));
  const place = formatPath(keys.map((key) => (typeof key === "number" ? key : String(key))));
  return place ? `${place}: ${message}` : message;
}

/** Arguments that JSON cannot hold are the agent's mistake, and are recorded as text. */
function asJsonText(args: unknown): string {
  try {
    return JSON.stringify(args) ?? "null";
  } catch (error) {
    return JSON.stringify(`(${messageOf(error)})`);
  }
}
