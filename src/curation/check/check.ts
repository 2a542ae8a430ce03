import pLimit from "p-limit";
import type { CheckFinding, CheckResult, Mutation } from "../../core/check.js";
import { keepSecretsOf, redacted } from "../../privacy/secrets.js";

import { openStore } from "../../store/open.js";
import type { Store } from "../../store/store.js";
import type { PreparedSuite } from "../../suites/prepared.js";
import { healthFindings } from "../health.js";
import { lintSuite } from "../lint.js";
import { advice, masked, placer } from "./findings.js";
import { idleFindings } from "./idle.js";
import { impossibleFindings } from "./impossible.js";
import { type Fate, mutate } from "./mutation.js";
import { OtherValues } from "./other-values.js";
import { type Passing, refusalFindings, tryReference } from "./reference.js";
import { Rehearsal, type Supervisor } from "./rehearsal.js";
import { storedTrials } from "./stored.js";

interface TriedTask {
  findings: CheckFinding[];
  fates?: Fate[];
  isFromStore?: boolean;
}

/** Runs the part of a check that calls the user's tools and graders. */
export type Supervise = <T>(work: (supervisor: Supervisor) => Promise<T>) => Promise<T>;

/** Tests a suite that was prepared without its references. The store is only read, and need not exist. */
export async function checkSuite(suite: PreparedSuite, location: string, supervise: Supervise): Promise<CheckResult> {
  const store = await openStore(location, { create: false });
  try {
    const { info, warnings } = suite.outline;
    const linted = await lintSuite(suite);
    const health = await healthFindings(store, info);
    const tried = await supervise((supervisor) => tryTasks(suite, store, supervisor));
    const all = [
      ...tried.flatMap(({ findings }) => findings),
      ...warnings.map((message) => advice("setup", message)),
      ...health,
      ...linted.findings,
    ];
    const faults = all.filter(({ level }) => level === "fault");
    keepSecretsOf(process.env);
    return redacted({
      suite: info.suite,
      file: info.file,
      verdict: faults.length > 0 ? "block" : "pass",
      tasks: suite.tasks.size,
      findings: [...faults, ...all.filter(({ level }) => level !== "fault")].map(placer(suite)).map(masked),
      mutation: mutationOf(tried),
      coverage: linted.coverage,
    });
  } finally {
    await store.close();
  }
}

async function tryTasks(suite: PreparedSuite, store: Store, supervisor: Supervisor): Promise<TriedTask[]> {
  const findStored = await storedTrials(store, suite.outline.info);
  const others = new OtherValues(suite);
  const limit = pLimit(suite.outline.concurrency);
  const trying = Array.from(suite.tasks.values(), (prepared) =>
    limit(async () => {
      if (supervisor.isStopped()) throw new Error("The check was stopped.");
      const tried = await tryTask(new Rehearsal(suite, prepared, supervisor), findStored, others);
      return { ...tried, findings: tried.findings.map((finding) => ({ ...finding, task: prepared.task.id })) };
    }),
  );
  // If one rejects, the others still tear their worlds down.
  await Promise.allSettled(trying);
  return Promise.all(trying);
}

async function tryTask(
  rehearsal: Rehearsal,
  findStored: (rehearsal: Rehearsal) => Promise<Passing | undefined>,
  others: OtherValues,
): Promise<TriedTask> {
  const findings = await refusalFindings(rehearsal);
  // Without its reference's end state, nothing can be graded.
  if (findings.some(({ level }) => level === "fault")) return { findings };
  findings.push(...(await idleFindings(rehearsal)));
  if (findings.some(({ rule }) => rule === "world-breaks")) return { findings };

  const obstacles = await impossibleFindings(rehearsal);
  if (obstacles.some(({ level }) => level === "fault")) return { findings: [...findings, ...obstacles] };

  const reference = await tryReference(rehearsal);
  const stored = await findStored(rehearsal);
  const isSaid = (rule: string): boolean =>
    (rule === "reference-unproven" && stored !== undefined) ||
    (rule === "grader-breaks" && findings.some((earlier) => earlier.rule === rule));
  findings.push(...[...obstacles, ...reference.findings].filter(({ rule }) => !isSaid(rule)));

  const passing = stored ?? reference.passing;
  const fates = passing ? await mutate(rehearsal, passing, others) : [];
  return {
    findings: [...findings, ...fates.flatMap(({ finding }) => finding ?? [])],
    fates,
    isFromStore: Boolean(stored),
  };
}

function mutationOf(tried: TriedTask[]): Mutation {
  const mutated = tried.filter(({ fates }) => fates?.length);
  const counts = { caught: 0, survived: 0, undecided: 0, harmless: 0 };
  for (const { is } of mutated.flatMap(({ fates = [] }) => fates)) counts[is] += 1;
  const mutants = counts.caught + counts.survived + counts.undecided;
  return {
    tasks: mutated.length,
    fromStore: mutated.filter(({ isFromStore }) => isFromStore).length,
    mutants,
    ...counts,
    share: mutants > 0 ? counts.caught / mutants : null,
  };
}
