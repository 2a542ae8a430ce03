import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { AgentInput, Decision } from "../../core/agent.js";
import type { AskedCall, OnCalls } from "../../models/traffic/asked-calls.js";
import { type OutsideOptions, PARALLEL_WITHIN_MS } from "./options.js";

interface Answer {
  /** Those of its calls that have not come. */
  open: AskedCall[];
  /** Begun with its first call, so that one which the agent's code makes before that is an earlier step. */
  decision?: Decision;
}

/** MCP does not say which calls belong together. The model's answers do; failing that, the time at which they come. */
export class Steps {
  /** The latest first. */
  private readonly answers: Answer[] = [];
  private readonly unfinished = new Set<Promise<void>>();
  private readonly waiting = new Set<Promise<unknown>>();
  private gathering: Promise<void> | undefined;

  constructor(
    private readonly turn: AgentInput,
    private readonly options: OutsideOptions,
  ) {
    turn.onEnd(this.allBegun);
  }

  readonly onCalls: OnCalls = (calls) => {
    const heard = calls.then((open) => {
      this.answers.unshift({ open });
      this.unfinished.delete(heard);
    });
    this.unfinished.add(heard);
  };

  async callTool(name: string, args: unknown): Promise<unknown> {
    const caller = this.callerFor(name, args);
    this.waiting.add(caller);
    const { callTool } = await caller;
    this.waiting.delete(caller);
    return callTool(name, args);
  }

  /** Resolves once every call that has come has begun. An agent may answer, or crash, without waiting for one. */
  readonly allBegun = (): Promise<unknown> => Promise.all(this.waiting);

  private async callerFor(name: string, args: unknown): Promise<Pick<Decision, "callTool">> {
    // Some frameworks make a call while the answer that asks for it is still streaming.
    await Promise.all(this.unfinished);
    const decision = this.decisionOf(name, args);
    if (decision) return decision;
    this.gathering ??= this.gather();
    await this.gathering;
    return this.turn;
  }

  /** Calls that begin together are one step to the witness. */
  private async gather(): Promise<void> {
    const { parallelWithinMs = PARALLEL_WITHIN_MS } = this.options;
    if (parallelWithinMs > 0) {
      this.turn.record.waiting(parallelWithinMs);
      await sleep(parallelWithinMs);
    }
    // A busy process may not yet have accepted and read what came in time, which takes a turn each.
    await nextTurn();
    await nextTurn();
    this.gathering = undefined;
  }

  private decisionOf(name: string, args: unknown): Decision | undefined {
    const named = this.answers.flatMap((answer) =>
      answer.open.flatMap((call) => {
        const prefix = prefixOf(call.name, name);
        const isAnother = prefix !== "" && Object.hasOwn(this.turn.tools, call.name);
        return prefix === undefined || isAnother ? [] : { answer, call, prefix };
      }),
    );
    // The agent's code may have changed the arguments.
    const found = named.find(({ call }) => isDeepStrictEqual(call.args, args)) ?? named[0];
    if (!found) return undefined;
    const { answer, call, prefix } = found;
    answer.open = answer.open.filter((other) => other !== call);
    answer.decision ??= this.turn.record.decided([{ ...call, name }, ...this.amongTools(answer.open, prefix)]);
    return answer.decision;
  }

  /** Under the environment's names. Any other call is to a tool of the agent's own. */
  private amongTools(calls: AskedCall[], prefix: string): AskedCall[] {
    const names = Object.keys(this.turn.tools);
    return calls.flatMap((call) => {
      const name = names.find((tool) => prefixOf(call.name, tool) === prefix);
      return name === undefined ? [] : { ...call, name };
    });
  }
}

/** What a client has put before a tool's name, such as `mcp__shop__`. Undefined if it is another tool. */
function prefixOf(asked: string, tool: string): string | undefined {
  // Clients replace the characters that a model's API does not allow.
  const [long, short] = [asked, tool].map((name) => name.replace(/\W/g, "_")) as [string, string];
  return `_${long}`.endsWith(`_${short}`) ? long.slice(0, -short.length) : undefined;
}
