import type { AgentInput, OwnCall } from "../../core/agent.js";
import { resultText } from "../../formats/as-chat.js";

/** The calls that one answer of a model asked for. They share a step, however the framework spreads them out. */
export interface Decision {
  callTool: AgentInput["callTool"];
  /** A call that never reached a tool, because the framework turned it down. */
  rejected(call: OwnCall): void;
  ownCall(call: OwnCall): void;
}

/** How long the calls that have arrived wait for one that may never come. */
const GATHER_MS = 100;

/** The witness takes calls for parallel only if they begin together, so they are gathered and then let go at once. */
export function decide({ callTool, record, tools }: AgentInput, calls: readonly OwnCall[]): Decision {
  const gathered: (() => void)[] = [];
  const own: OwnCall[] = [];
  let awaited = calls.length;
  let timer: NodeJS.Timeout | undefined;
  const release = (): void => {
    for (const begin of gathered.splice(0)) begin();
    if (own.length > 0) record.ownCalls(own.splice(0));
  };
  const arrive = (begin?: () => void): void => {
    if (begin) gathered.push(begin);
    clearTimeout(timer);
    if (--awaited > 0) timer = setTimeout(release, GATHER_MS);
    else release();
  };
  return {
    callTool: (name, args) => new Promise((resolve) => arrive(() => resolve(callTool(name, args)))),
    // Arguments in the form of text are recorded, and reach no tool.
    rejected: ({ name, args }) =>
      arrive(() => void callTool(name, Object.hasOwn(tools, name) ? resultText(args) : args).catch(() => {})),
    ownCall: (call) => {
      own.push(call);
      arrive();
    },
  };
}
