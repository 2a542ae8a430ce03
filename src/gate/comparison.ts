import type { Comparison, TaskChange } from "../core/result.js";
import type { TallyPair } from "../stats/exact-test.js";
import { varianceOfRateChange } from "../stats/moments.js";
import { Z_95 } from "../stats/normal.js";
import { rateOf, type Tally } from "../stats/reliability.js";
import { clamp, meanOf, sumOf } from "../stats/sums.js";
import { type Extent, pairOf, type Results, ratesOf } from "./evidence.js";
import type { Layout } from "./layout.js";

/** The rates come from the trials within `extent`; the lists of tasks from all. */
export function comparisonOf(
  layout: Layout,
  results: Results,
  extent: Extent,
  detectableDrop: number | null,
): Comparison | null {
  const scored = ({ after }: TallyPair): boolean => after.trials > 0;
  const pairs = layout.paired.map((subject) => pairOf(results, subject, extent, "left out")).filter(scored);
  if (!layout.changes || pairs.length === 0) return null;
  const { before, after } = ratesOf(pairs);
  const variance = sumOf(pairs, varianceOfRateChange);
  // One more failure is always possible, which keeps the interval's width when no task ever varied.
  const margin = (Z_95 * Math.sqrt(variance + meanOf(pairs, (pair) => 1 / pair.after.trials) ** 2)) / pairs.length;

  const [broke, improved]: [TaskChange[], TaskChange[]] = [[], []];
  for (const subject of layout.paired) {
    const pair = pairOf(results, subject, () => Infinity, "left out");
    const list = turned(pair.before, pair.after)
      ? broke
      : turned(flip(pair.before), flip(pair.after))
        ? improved
        : undefined;
    list?.push({
      task: subject.task.id,
      baseline: { passed: pair.before.passed, trials: pair.before.trials },
      candidate: pair.after,
    });
  }
  const { newTasks, changedTasks, removedTasks } = layout.changes;
  return {
    pairedTasks: pairs.length,
    baselinePassRate: before,
    passRate: after,
    change: after - before,
    changeInterval: [clamp(after - before - margin, -1, 1), clamp(after - before + margin, -1, 1)],
    detectableDrop,
    broke: broke.sort(clearestFirst),
    improved: improved.sort(clearestFirst),
    newTasks,
    changedTasks,
    removedTasks,
  };
}

/** From passing at least three in four to passing less than half, and by 50 points or more. */
function turned(before: Tally, after: Tally): boolean {
  return rateOf(before) >= 0.75 && rateOf(after) < 0.5 && rateOf(before) - rateOf(after) >= 0.5;
}

function flip({ passed, trials }: Tally): Tally {
  return { passed: trials - passed, trials };
}

function clearestFirst(a: TaskChange, b: TaskChange): number {
  const clarity = ({ baseline, candidate }: TaskChange): number =>
    (rateOf(baseline) - rateOf(candidate)) ** 2 / (1 / baseline.trials + 1 / candidate.trials);
  return clarity(b) - clarity(a);
}
