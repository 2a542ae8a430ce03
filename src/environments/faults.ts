import { hash } from "node:crypto";
import { ToolError } from "../core/errors.js";
import type { Fault } from "../core/task.js";
import type { FaultKind } from "../core/transcript.js";
import type { Tool, Toolbox } from "./tool.js";

const USUAL_TEXT: Record<FaultKind, string> = {
  timeout: "The request timed out.",
  "rate-limit": "429 Too Many Requests. Try again later.",
  "not-found": "404 Not Found.",
  validation: "422 Unprocessable Content: the request failed validation.",
  malformed: '{"data":{"id":\uFFFD\uFFFD<html><head><title>502 Bad Gat',
};

/** It carries no status code, so that an agent which lets it escape has crashed, and has not met an outage. */
export class InjectedFault extends ToolError {
  constructor(
    readonly kind: FaultKind,
    message = USUAL_TEXT[kind],
  ) {
    super(message);
  }
}

/** One trial's tools, with the task's faults. Only calls with valid arguments count, and the first fault that fits wins. */
export function withFaults(tools: Toolbox, faults: readonly Fault[], seed: number): Toolbox {
  const faulty = new Map(tools);
  for (const name of new Set(faults.map(({ tool }) => tool))) {
    const tool = tools.get(name) as Tool;
    let calls = 0;
    const run: Tool["run"] = (args, handle, context) => {
      const nth = ++calls;
      const fault = faults.find((one, at) => one.tool === name && strikes(one, nth, `${seed}/${at}/${nth}`));
      if (fault) throw new InjectedFault(fault.kind, fault.message);
      return tool.run(args, handle, context);
    };
    faulty.set(name, { ...tool, run });
  }
  return faulty;
}

function strikes({ call, rate }: Fault, nth: number, luck: string): boolean {
  if (call !== undefined && ![call].flat().includes(nth)) return false;
  return rate === undefined || hash("sha256", luck, "buffer").readUInt32BE() / 2 ** 32 < rate;
}
