import type { Agent } from "../core/agent.js";
import type { PathProblem } from "../core/errors.js";
import type { PreparedSuite } from "./prepared.js";
import type { SuiteOptions } from "./suite.js";

/** The name of the suite's own agent beside its variants, unless it is one of them. */
const OWN_NAME = "agent";

export function checkAgents({ agent, variants = {} }: SuiteOptions): PathProblem[] {
  if (!agent && Object.keys(variants).length === 0) {
    return [
      { path: ["agent"], message: "It is missing.", remedy: "Give the agent, as a function or from toolLoop()." },
    ];
  }
  if (!agent || !Object.hasOwn(variants, OWN_NAME) || Object.values(variants).includes(agent)) return [];
  return [{ path: ["variants", OWN_NAME], message: "This name is for the suite's own agent.", remedy: "Rename it." }];
}

export function agentsOf(options: SuiteOptions): Pick<PreparedSuite, "agentNamed"> & { variants: string[] } {
  const variants = Object.entries(options.variants ?? {});
  const own = options.agent ?? (variants[0]?.[1] as Agent);
  const ownName = variants.find(([, agent]) => agent === own)?.[0] ?? OWN_NAME;
  const agents = new Map([[ownName, own], ...variants]);
  return {
    variants: variants.length > 0 ? [...agents.keys()] : [],
    agentNamed: (variant = ownName) => agents.get(variant) as Agent,
  };
}
