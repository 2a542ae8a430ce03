import type { CheckResult, Coverage, Mutation } from "../core/check.js";
import { findingSections } from "./check-findings.js";
import { createLayout, joinSections, type Layout, pack, type TerminalOptions } from "./layout.js";
import { count, percent, plural } from "./numbers.js";
import { firstOf, oneLine } from "./text.js";

const LABEL_WIDTH = 12;
const MAX_NAMES = 8;

/** Faults, then figures, then advice. Without `showsAll`, long lists are cut short. */
export function checkTerminal(result: CheckResult, options: TerminalOptions, showsAll = false): string {
  const layout = createLayout(options, LABEL_WIDTH);
  const { colors, width } = layout;
  const faults = result.findings.filter(({ level }) => level === "fault");
  const advice = result.findings.filter(({ level }) => level === "advice");
  const verdict = faults.length > 0 ? colors.red("BLOCK") : colors.green("PASS");
  const summary = [
    plural(result.tasks, "task"),
    faults.length > 0 ? plural(faults.length, "fault") : "no fault",
    ...(advice.length > 0 ? [plural(advice.length, "piece of advice", "pieces of advice")] : []),
  ];
  return joinSections([
    [`${colors.bold(`${verdict}  ${oneLine(result.suite, width - 20)}`)}  ${summary.join(" · ")}`],
    ...findingSections(faults, layout, showsAll),
    [...mutationRows(result.mutation, layout), ...coverageRows(result.coverage, layout)],
    ...findingSections(advice, layout, showsAll),
  ]);
}

function mutationRows(mutation: Mutation, { row, room }: Layout): string[] {
  const { tasks, fromStore, mutants, caught, survived, undecided, harmless, share } = mutation;
  if (tasks === 0) return row("Mutants", pack(["none: no task has a passing trial that changes the state"], room));
  const parts = [
    `${count(caught)} of ${count(mutants)} caught (${percent(share)})`,
    survived > 0 && `${count(survived)} survived`,
    undecided > 0 && `${count(undecided)} undecided`,
    harmless > 0 && `${count(harmless)} more were harmless`,
    `from ${plural(tasks, "task")}${fromStore > 0 ? `, ${count(fromStore)} with a stored trial` : ""}`,
  ];
  return row(
    "Mutants",
    pack(
      parts.filter((part) => part !== false),
      room,
    ),
  );
}

function coverageRows(coverage: Coverage, { row, room }: Layout): string[] {
  const { tasks, synthetic, makeUp, intents, languages, tools, faults } = coverage;
  const tally = (label: string, counts: Record<string, number>, shown: (size: number) => string = count): string[] => {
    const largestFirst = Object.entries(counts).sort(([, a], [, b]) => b - a);
    const parts = firstOf(largestFirst, MAX_NAMES, ([name, size]) => `${oneLine(name, 40)} ${shown(size)}`);
    return row(label, pack(parts, room));
  };
  const withShare = (size: number): string => `${count(size)} (${Math.round((100 * size) / tasks)}%)`;
  return [
    ...tally("Make-up", makeUp, withShare),
    ...row("Synthetic", synthetic > 0 ? [withShare(synthetic)] : []),
    ...tally("Intents", intents),
    ...tally("Languages", languages),
    ...tally("Tools", tools),
    ...tally("Tool faults", faults),
  ];
}
