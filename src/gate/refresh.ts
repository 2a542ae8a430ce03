import type { Baseline, BaselineTask } from "../core/baseline.js";
import { own } from "../core/json.js";
import { DEFAULT_FALSE_BLOCK } from "../core/policy.js";
import type { Finding } from "../core/result.js";
import { atLastPass, evidenceOfCollapse } from "../stats/collapse.js";
import { chanceOfFall } from "../stats/exact-test.js";
import type { Tally } from "../stats/reliability.js";
import { sumOf } from "../stats/sums.js";
import { changeLimitsOf, measuredIn } from "./measures.js";
import { describeFall } from "./pass-rules.js";
import { count, percent } from "./words.js";

const ACCEPT = "Find what caused it, or accept the new level with `trialgate baseline --approve`.";
/** The reference follows an improvement only when it has less than this chance of being luck. */
const IMPROVED = 0.001;

interface Held {
  id: string;
  /** The previous baseline's record, and the level that it was held to. */
  previous: BaselineTask;
  before: Tally;
  after: BaselineTask;
}

/**
 * Holds a refreshed baseline to a reference level, which the file carries from one refresh to the next, so that
 * steps too small to notice one by one add up to a finding. A clear improvement, or approval, resets the reference.
 */
export function checkRefresh(
  previous: Baseline,
  next: Baseline,
  approved = false,
): { baseline: Baseline; findings: Finding[] } {
  const held = Object.entries(next.tasks).flatMap(([id, after]): Held[] => {
    const task = own(previous.tasks, id);
    if (approved || task?.fingerprint !== after.fingerprint) return [];
    const [passed, trials] = task.reference ?? [task.passed, task.trials];
    return [{ id, previous: task, before: { passed, trials }, after }];
  });
  const gated = held.filter(({ after }) => after.kind === "regression");
  const falseBlock = next.policy.falseBlock ?? DEFAULT_FALSE_BLOCK;
  const findings: Finding[] = [];
  if (chanceOfFall(gated) <= falseBlock / 2) {
    const message = `Since the level that the baseline is held to, the pass rate ${describeFall(gated)}. ${ACCEPT}`;
    findings.push({ verdict: "block", rule: "ratchet", message });
  }
  // Of a topped-up task, only the failures since its last pass can show a collapse.
  const latest = gated.map(({ id, before, after }) =>
    after.failing
      ? { id, before: atLastPass(after), after: { passed: 0, trials: after.failing } }
      : { id, before, after },
  );
  for (const { id, before, after } of latest.filter(
    (pair) => (evidenceOfCollapse(pair) * falseBlock) / 2 >= gated.length,
  )) {
    const message = `The task "${id}" passed ${after.passed} of ${count(after.trials, "trial")}, and is held to ${before.passed} of ${before.trials}. ${ACCEPT}`;
    findings.push({ verdict: "block", rule: "ratchet", message, task: id });
  }
  const improved =
    findings.length === 0 &&
    chanceOfFall(gated.map(({ before, after }) => ({ before: after, after: before }))) <= IMPROVED;
  const references = new Map(improved ? [] : gated.map(({ id, before }) => [id, before]));
  const rises = approved ? { multiples: [], findings: [] } : risesOf(previous, next, held);

  const { sinceReference: _, tasks, ...header } = next;
  const baseline: Baseline = {
    ...header,
    ...(rises.multiples.length > 0 && { sinceReference: Object.fromEntries(rises.multiples) }),
    tasks: Object.fromEntries(
      Object.entries(tasks).map(([id, task]) => [
        id,
        withReference(approved ? { ...task, failing: undefined } : task, references.get(id)),
      ]),
    ),
  };
  return { baseline, findings: [...findings, ...rises.findings] };
}

function withReference({ reference: _, ...task }: BaselineTask, level: Tally | undefined): BaselineTask {
  const differs = level && (level.passed !== task.passed || level.trials !== task.trials);
  return differs ? { ...task, reference: [level.passed, level.trials] } : task;
}

/** Each refresh multiplies the carried figure by its own step, so that the noise of those in between cancels. */
function risesOf(
  previous: Baseline,
  next: Baseline,
  held: Held[],
): { multiples: [string, number][]; findings: Finding[] } {
  const [multiples, findings]: [[string, number][], Finding[]] = [[], []];
  for (const { measure, option, value } of changeLimitsOf(next.policy).filter(
    (limit) => limit.measure.scale === "amount",
  )) {
    const known = held.filter((task) => measuredIn(task.previous, measure) && measuredIn(task.after, measure));
    const total = (side: "previous" | "after"): number =>
      sumOf(known, (task) => measuredIn(task[side], measure)?.mean ?? 0);
    const step = total("previous") > 0 ? total("after") / total("previous") : 1;
    const multiple = Number(((own(previous.sinceReference, measure.name) ?? 1) * step).toPrecision(4));
    multiples.push([measure.name, multiple]);
    const rise = (total("after") * (1 - 1 / multiple)) / known.length;
    if (multiple <= 1 + value || rise < (measure.leastRise ?? 0)) continue;
    const message = `Since the level that the baseline is held to, ${measure.label} rose by ${percent(multiple - 1)}, and ${option} allows ${percent(value)}. ${ACCEPT}`;
    findings.push({ verdict: "block", rule: "ratchet", message });
  }
  return { multiples, findings };
}
