import { type PathProblem, suggest } from "../core/errors.js";
import type { Policy } from "../core/policy.js";
import { measureNamed } from "./measures.js";

const PLAIN_NAMES = ["passRate", "toolSelection", "argumentAccuracy"];

/** Checks the figures that `floors` and `maxDrops` name against the suite. Paths start inside the policy. */
export function checkPolicy(policy: Policy, suite: { graders: string[]; tags: string[] }): PathProblem[] {
  const graders = suite.graders.map((grader) => `grader:${grader}`);
  const tags = suite.tags.map((tag) => `tag:${tag}`);
  const problemWith = (name: string): Omit<PathProblem, "path"> | undefined => {
    for (const [noun, valid] of [
      ["grader", graders],
      ["tag", tags],
    ] as const) {
      if (!name.startsWith(`${noun}:`) || valid.includes(name)) continue;
      return { message: `The suite has no ${noun} "${name.slice(noun.length + 1)}".`, remedy: suggest(name, valid) };
    }
    if (measureNamed(name)) return undefined;
    const k = /[1-9]\d?/.exec(name)?.[0] ?? 3;
    const prefixed = [...graders, ...tags].filter((valid) => valid.endsWith(`:${name}`));
    const valid = prefixed.length > 0 ? prefixed : [...PLAIN_NAMES, `pass^${k}`, `pass@${k}`, ...graders, ...tags];
    return { message: `"${name}" is not a figure.`, remedy: suggest(name, valid) };
  };
  return (["floors", "maxDrops"] as const).flatMap((group) =>
    Object.keys(policy[group] ?? {}).flatMap((name) => {
      const problem = problemWith(name);
      return problem ? [{ path: [group, name], ...problem }] : [];
    }),
  );
}
