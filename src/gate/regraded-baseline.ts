import type { Baseline, BaselineTask } from "../core/baseline.js";
import { own } from "../core/json.js";
import type { Finding, Note } from "../core/result.js";
import type { Run } from "../core/run.js";
import type { SuiteInfo } from "../core/suite-info.js";
import { baselineOf, whyUnfit } from "./baseline.js";
import { measureChanges, weakenings } from "./changes.js";
import type { StoredRun } from "./compare.js";
import { checkRefresh } from "./refresh.js";
import { count, named } from "./words.js";

/** These shape what the agent does, and not only how it is graded. */
const CONDITIONS = ["(limits)", "(user)", "(own tools)"];

/** The changes for which the agent would have to run again, each as a clause. */
export function beyondRegrading(baseline: Baseline, suite: SuiteInfo): string[] {
  const graders = Object.keys({ ...baseline.fingerprints.graders, ...suite.fingerprints.graders });
  const regradable = new Set(graders.filter((name) => !CONDITIONS.includes(name)));
  return measureChanges(baseline.fingerprints, suite.fingerprints, regradable);
}

/** For each of the baseline's runs, in order, the tasks whose trials it counts and the suite has unchanged but for judges. */
export function countedTasks(baseline: Baseline, runs: Run[], suite: SuiteInfo): Set<string>[] {
  const present = withoutJudges(suite);
  const seen = new Set<string>();
  return runs.map((run) => {
    const { tasks, seed } = run;
    const then = withoutJudges(run);
    const counted = tasks.filter(({ id, fingerprint }) => {
      const isSame = own(baseline.tasks, id)?.fingerprint === fingerprint && present.get(id) === then.get(id);
      return isSame && (seed === null || !seen.has(`${seed}:${id}`));
    });
    for (const { id } of counted) seen.add(`${seed}:${id}`);
    return new Set(counted.map(({ id }) => id));
  });
}

/** Each task's fingerprint, less its judges. */
function withoutJudges({ tasks, judges = [] }: SuiteInfo): Map<string, string> {
  const all = [...tasks, ...judges.flatMap((judge) => judge.tasks ?? [])];
  return new Map(all.map(({ id, fingerprint }) => [id, fingerprint]));
}

/** `regraded` are the baseline's runs, graded by `suite`. Without `baseline` in the answer, the old one stays. */
export function regradedBaseline(
  previous: Baseline,
  suite: SuiteInfo & Pick<Run, "mustPassTrials">,
  regraded: StoredRun[],
  approved: boolean,
): { baseline?: Baseline; findings: Finding[]; notes: Note[] } {
  const trials = regraded.flatMap((stored) => stored.trials);
  const graded = new Set(trials.map(({ task }) => task));
  const { run: first } = regraded[0] as StoredRun;
  const whole = { ...first, ...suite, tasks: suite.tasks.filter(({ id }) => graded.has(id)), trialsPerTask: null };
  const frozen = baselineOf(whole, trials);
  const unfit = whyUnfit(frozen);
  if (unfit) return { findings: [{ verdict: "inconclusive", rule: "no-baseline", message: unfit }], notes: [] };

  const stale: string[] = [];
  const tasks = suite.tasks.flatMap(({ id }): [string, BaselineTask][] => {
    const [before, after] = [own(previous.tasks, id), own(frozen.tasks, id)];
    if (!before) return [];
    if (after)
      return [[id, { ...after, failing: Math.min(before.failing ?? 0, after.trials - after.passed) || undefined }]];
    stale.push(id);
    // It stays a changed task, even if the change is undone: its tally is that of the old graders.
    return [[id, { ...before, fingerprint: "not regraded" }]];
  });
  const next: Baseline = {
    ...frozen,
    runs: regraded.map(({ run }) => run.id),
    seeds: previous.seeds,
    // The trials are still those of the old agent.
    fingerprints: { ...suite.fingerprints, code: previous.fingerprints.code, agent: previous.fingerprints.agent },
    tasks: Object.fromEntries(tasks),
  };
  // A task's new judge changes its fingerprint, which must not free it from the level that it is held to.
  const held = Object.entries(frozen.tasks).map(([id, { fingerprint }]) => [
    id,
    { ...own(previous.tasks, id), fingerprint },
  ]);
  const { baseline, findings } = checkRefresh({ ...previous, tasks: Object.fromEntries(held) }, next, approved);
  if (findings.length > 0) {
    const reworded = findings.map((finding) => ({
      ...finding,
      message: finding.message.replace("`trialgate baseline --approve`", "--approve, which asks the judges again"),
    }));
    return { findings: reworded, notes: [] };
  }
  const notes = weakenings(previous, suite).map((change) => ({
    rule: "adopted",
    message: `The baseline adopts a weaker gate: ${change}.`,
  }));
  const message = `Left out: ${count(stale.length, "changed task")} (${named(stale)}), which the agent must run again with \`trialgate baseline\`.`;
  return { baseline, findings, notes: stale.length > 0 ? [...notes, { rule: "changed-tasks", message }] : notes };
}
