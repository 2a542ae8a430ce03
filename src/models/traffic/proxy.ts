import type { AgentInput } from "../../core/agent.js";

/**
 * The variables that send an outside agent's model calls through this trial's proxy, which counts their tokens and
 * records or replays them. `env` is what the agent would get without it. The proxy closes with the trial.
 */
export async function proxyVariables(_turn: AgentInput, _env: NodeJS.ProcessEnv): Promise<Record<string, string>> {
  return {};
}
