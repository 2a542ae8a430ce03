import type { EvalOptions } from "../options.js";
import { runOrGate } from "../run-or-gate.js";

export default function gate(paths: string[], options: EvalOptions): Promise<number> {
  return runOrGate("gate", paths, options);
}
