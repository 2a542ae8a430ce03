import type { Run } from "../core/run.js";

/** In a gate, the judges whose own figure some rule reads. Undefined for any other run, which asks every judge. */
export function judgesThatRulesNeed({ kind, judges = [], policy }: Run): string[] | undefined {
  if (kind !== "gate") return undefined;
  const rules = JSON.stringify([policy.floors, policy.maxDrops]);
  return judges.map(({ name }) => name).filter((name) => rules.includes(name));
}
