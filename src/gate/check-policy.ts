import { type PathProblem, SetupError, suggest } from "../core/errors.js";
import type { Policy } from "../core/policy.js";
import type { SuiteInfo } from "../core/suite-info.js";
import { changeLimitsOf, floorsOf, measureNamed } from "./measures.js";

const PLAIN_NAMES = ["passRate", "toolSelection", "argumentAccuracy"];

export function refuseRulesOnAdvisory({ policy, judges = [], file }: SuiteInfo): void {
  const problems = [...floorsOf(policy), ...changeLimitsOf(policy)]
    .filter(({ measure }) => judges.some(({ name, standing }) => name === measure.grader && standing === "advisory"))
    .map(({ measure, option }) => ({
      file,
      place: option,
      message: `The judge "${measure.grader}" is advisory, so it never decides, and no rule can name it.`,
      remedy: "Remove the rule, or take the judge out of `judges` and calibrate it.",
    }));
  if (problems.length > 0) throw new SetupError(problems);
}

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
