import type { Problem } from "../core/errors.js";
import { groupBy } from "../core/groups.js";
import type { JudgeInfo } from "../core/judge.js";
import { modelFamily } from "../core/model-family.js";
import type { Finding, Note } from "../core/result.js";
import type { Run } from "../core/run.js";
import type { SuiteInfo } from "../core/suite-info.js";
import type { Weighed } from "./doubt.js";
import { regradeRemedy, versionChanges } from "./judge-changes.js";
import { gradesOf, judgesIn, versionsIn } from "./judges.js";
import { count, named } from "./words.js";

/** What a verdict has to say of its judges. Any trial in doubt gives a finding. */
export function judgeRemarks(run: Run, trials: Weighed[]): { findings: Finding[]; notes: Note[] } {
  const [findings, notes]: [Finding[], Note[]] = [[], []];
  const judges = judgesIn(run, trials);
  if (judges.length === 0) return { findings, notes };

  for (const change of run.baseline ? versionChanges(run.baseline, trials) : []) {
    const message = `The run cannot be compared with the baseline: ${change}. ${regradeRemedy(run)}`;
    if (run.approved) notes.push({ rule: "approved", message: `Approved: ${change}.` });
    else findings.push({ verdict: "inconclusive", rule: "not-comparable", message });
  }

  const resting = trials.filter(({ doubt }) => doubt && (doubt.uncalibrated.length > 0 || !doubt.hasNewVersion));
  const doubted = [...new Set(resting.flatMap(({ doubt }) => doubt?.uncalibrated ?? []))];
  const reasons = uncalibratedJudges(judges, trials);
  const advice = ([name = "NAME"]: string[]): string => `${reasons.get(name) ?? ""}${calibrationRemedy(run, name)}`;
  if (resting.length > 0) {
    const message =
      `The verdict depends on the ${judgesThatAre(doubted)} not calibrated, in ${resting.length} of ${count(trials.length, "trial")}. ` +
      advice(doubted);
    findings.push({ verdict: "inconclusive", rule: "uncalibrated", message });
  }
  const others = [...reasons.keys()].filter((name) => !doubted.includes(name));
  for (const names of groupBy(others, (name) => reasons.get(name)).values()) {
    const lead =
      names.length > 1
        ? `The judges ${named(names)} are not calibrated. The figures count what they say, but no gate will. For each:`
        : `The judge ${named(names)} is not calibrated. The figures count what it says, but no gate will.`;
    const message = `${lead} ${advice(names)}`;
    notes.push({ rule: "uncalibrated", message });
  }
  return { findings, notes: [...notes, ...kinshipNotes(judges, trials)] };
}

function kinshipNotes(judges: JudgeInfo[], trials: Weighed[]): Note[] {
  const agents = [...new Set(trials.flatMap(({ model }) => model ?? []))].sort();
  const kin = judges.flatMap((judge) => {
    // An alias may hide the family that the version shows.
    const models = [...judge.models, ...versionsIn(gradesOf(judge, trials))];
    const agent = agents.find((model) => models.some((own) => modelFamily(own) === modelFamily(model)));
    return agent === undefined ? [] : { name: judge.name, agent };
  });
  return [...groupBy(kin, ({ agent }) => agent)].map(([agent, group]) => {
    const names = [...new Set(group.map(({ name }) => name))];
    const message =
      `The agent (${agent}) shares a model family with the judge${names.length > 1 ? "s" : ""} ${named(names)}. ` +
      "A model may favour its own family's work, so prefer a judge of another.";
    return { rule: "same-family", message };
  });
}

/** What a plan can say beforehand of the finding `uncalibrated`. */
export function uncalibratedProblem(suite: SuiteInfo): Problem | undefined {
  const judges = (suite.judges ?? []).filter(({ standing }) => standing === "uncalibrated");
  if (!judges[0]) return undefined;
  const subject = judgesThatAre([...new Set(judges.map(({ name }) => name))]);
  return {
    message:
      `The gate will be inconclusive once a trial rests on the ${subject} not calibrated. ${judges[0].why ?? ""}`.trim(),
    remedy: calibrationRemedy(suite, judges[0].name),
  };
}

function judgesThatAre(names: string[]): string {
  return names.length > 1 ? `judges ${named(names)}, which are` : `judge ${named(names)}, which is`;
}

function calibrationRemedy({ file = "FILE" }: SuiteInfo, name: string): string {
  return `Measure it against labels with \`npx trialgate calibrate --suite ${file}\`, or give the suite judges: { ${JSON.stringify(name)}: "advisory" } or "trusted".`;
}

/** By name, each with why as a sentence and a space, or nothing. */
function uncalibratedJudges(judges: JudgeInfo[], trials: Weighed[]): Map<string, string> {
  const reasons = new Map<string, string>();
  for (const judge of judges) {
    const grades = gradesOf(judge, trials).filter(({ judged }) => judged?.standing === "uncalibrated");
    if (judge.standing === "uncalibrated") reasons.set(judge.name, judge.why ? `${judge.why} ` : "");
    else if (grades.length > 0) {
      const measured = named(judge.calibration?.versions ?? []);
      reasons.set(
        judge.name,
        `It was measured on the model version ${measured}, and ${named(versionsIn(grades))} answered. `,
      );
    }
  }
  return reasons;
}
