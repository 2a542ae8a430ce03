import { SetupError, suggest } from "./errors.js";
import { isObject, own, preview } from "./json.js";

export type Rule = [wanted: string, holds: (value: unknown) => boolean];

/** Checks the options of a public function, which is `place`, without loading a schema library. */
export function checkByRules(place: string, options: unknown, rules: Record<string, Rule>): void {
  if (!isObject(options)) {
    throw new SetupError({ place, message: `The options are ${preview(options)}.`, remedy: "Give an object." });
  }
  const problems = Object.entries(options).flatMap(([name, value]) => {
    const rule = own(rules, name);
    if (!rule) return { place, message: `There is no option "${name}".`, remedy: suggest(name, Object.keys(rules)) };
    const [wanted, holds] = rule;
    if (value === undefined || holds(value)) return [];
    // Headers and variables may hold secrets that nothing knows of yet.
    const shown = /^(?:headers|env|apiKey)$/.test(name) ? "not valid" : preview(value);
    return { place, message: `${name} is ${shown}.`, remedy: `Make it ${wanted}.` };
  });
  if (problems.length > 0) throw new SetupError(problems);
}
