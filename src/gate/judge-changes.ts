import type { Baseline, BaselineJudge } from "../core/baseline.js";
import type { Grade } from "../core/grade.js";
import { groupBy } from "../core/groups.js";
import { own } from "../core/json.js";
import type { SuiteInfo } from "../core/suite-info.js";
import type { TrialSummary } from "../core/trial.js";
import { gradesOf, isGradeOf, versionsIn } from "./judges.js";
import { named } from "./words.js";

type Judge = Omit<BaselineJudge, "versions">;
export type Judging = Pick<SuiteInfo, "fingerprints"> & { judges?: Judge[] };

export function regradeRemedy({ file = "FILE" }: Pick<SuiteInfo, "file">): string {
  return `Grade the baseline's trials again, without running the agent: \`npx trialgate grade --suite ${file} --update-baseline\`.`;
}

/** The names that are judges wherever they occur. `judgeChanges` speaks for these. */
export function judgeNames(before: Judging, after: Judging): Set<string> {
  const isJudgeOrAbsent = (name: string, { judges = [], fingerprints }: Judging): boolean =>
    judges.some((judge) => judge.name === name) || !Object.hasOwn(fingerprints.graders, name);
  const names = [...(before.judges ?? []), ...(after.judges ?? [])].map(({ name }) => name);
  return new Set(names.filter((name) => isJudgeOrAbsent(name, before) && isJudgeOrAbsent(name, after)));
}

/** How the judges that decide differ, each as a clause. What an advisory judge says alters no result. */
export function judgeChanges(before: Judging, after: Judging): string[] {
  const [earlier, later] = [byName(before), byName(after)];
  return [...judgeNames(before, after)].flatMap((name) => {
    const [was, is] = [earlier.get(name) ?? [], later.get(name) ?? []];
    const clause = (change: string): string[] => [`the judge "${name}" ${change}`];
    if (![...was, ...is].some(decides)) return [];
    const [old, now] = [before, after].map(({ fingerprints }) => own(fingerprints.graders, name));
    // One that only tasks have comes and goes with them, and they are listed as new or changed.
    if (was.length === 0) return now === undefined ? [] : clause("was added");
    if (is.length === 0) return old === undefined ? [] : clause("was removed");
    if (is.some((judge) => decides(judge) && formerOf(judge, was)?.standing === "advisory"))
      return clause("was advisory, and now decides");
    const lacks = (some: Judge[], others: Judge[]): boolean => some.some((judge) => !sameIn(judge, others));
    return old !== now || (lacks(was, is) && lacks(is, was)) ? clause("was changed") : [];
  });
}

/** Judges that were made advisory or trusted, each as a clause. */
export function judgeWeakenings(before: Judging, after: Judging): string[] {
  const earlier = byName(before);
  const clauses = (after.judges ?? []).flatMap((judge) => {
    const { name, standing } = judge;
    const was = formerOf(judge, earlier.get(name) ?? [])?.standing;
    const isWaived = standing === "advisory" || standing === "trusted";
    return isWaived && was && was !== standing && was !== "advisory" ? `the judge "${name}" was made ${standing}` : [];
  });
  return [...new Set(clauses)];
}

/** Whether a model version gave this grade that graded none of the baseline's trials. */
export function isByNewVersion({ judges = [] }: Baseline, grade: Grade): boolean {
  if (!grade.judged || grade.judged.standing === "advisory") return false;
  const known = judges.find((judge) => isGradeOf(judge, grade))?.versions ?? [];
  return known.length > 0 && grade.judged.versions.some((version) => !known.includes(version));
}

/** The judges behind whose alias another model answered than in the baseline, each as a clause. */
export function versionChanges(baseline: Baseline, trials: TrialSummary[]): string[] {
  const clauses = (baseline.judges ?? []).flatMap((judge) => {
    const grades = gradesOf(judge, trials).filter((grade) => isByNewVersion(baseline, grade));
    const now = versionsIn(grades).filter((version) => !judge.versions.includes(version));
    return now.length > 0
      ? `the judge "${judge.name}" was answered by the model version ${named(now)}, and in the baseline by ${named(judge.versions)}`
      : [];
  });
  return [...new Set(clauses)];
}

function decides({ standing }: Judge): boolean {
  return standing !== "advisory";
}

function byName({ judges = [] }: Judging): Map<string, Judge[]> {
  return groupBy(judges, ({ name }) => name);
}

function sameIn({ fingerprint }: Judge, others: Judge[]): Judge | undefined {
  return others.find((other) => other.fingerprint === fingerprint);
}

/** Rewording a judge must not hide a change in its standing. */
function formerOf(judge: Judge, namesakes: Judge[]): Judge | undefined {
  return sameIn(judge, namesakes) ?? namesakes.find(({ standing }) => standing === judge.standing) ?? namesakes[0];
}
