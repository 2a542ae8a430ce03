import type { EvalOptions } from "../options.js";
import { runOrGate } from "../run-or-gate.js";

export default function run(paths: string[], options: EvalOptions): Promise<number> {
  return runOrGate("run", paths, options);
}
