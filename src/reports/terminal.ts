import type { Trial } from "../core/trial.js";
import {
  comparisonFacts,
  type Fact,
  figureFacts,
  leftOut,
  reasons,
  sentences,
  suiteTitle,
  taskTitle,
  totals,
} from "./facts.js";
import { failureContext, failureLines } from "./failure.js";
import { createLayout, joinSections, type Layout, type Paint, pack, type TerminalOptions } from "./layout.js";
import type { Report } from "./report.js";
import { excerpt, oneLine, wrap } from "./text.js";
import { hanging } from "./trial-parts.js";
import { whyOf } from "./why.js";

const LABEL_WIDTH = 14;
const COUNT_WIDTH = 5;
const VERDICT_COLORS = { pass: "green", block: "red", inconclusive: "yellow" } as const;

/** The verdict, its reasons, the figures, and the evidence for each failure. */
export function terminalReport(report: Report, options: TerminalOptions): string {
  const layout = createLayout(options, LABEL_WIDTH);
  const { evidence } = report;
  return joinSections([
    ...summarySections(report, options),
    whyLines(report, options),
    ...evidence.map((trial) => [...failureHeading(report, trial, layout), ...failureLines(report, trial, options)]),
    leftOutLines(report, layout),
    // By now the first line has scrolled away.
    evidence.length > 0 ? headline(report, layout) : [],
  ]);
}

/** All that comes before the failures. */
export function summarySections(report: Report, options: TerminalOptions): string[][] {
  const layout = createLayout(options, LABEL_WIDTH);
  const { colors, width, room, row } = layout;
  const { result } = report;
  const rows = (facts: Fact[]): string[] => facts.flatMap(({ label, parts }) => row(label, pack(parts, room)));
  const bullet = `  ${(result.verdict === "block" ? colors.red : colors.yellow)("•")} `;
  return [
    [...headline(report, layout), ...reasons(result).flatMap((text) => hanging(bullet, wrap(text, width - 4), 4))],
    rows(comparisonFacts(result.comparison)),
    [
      ...rows([...figureFacts(result), { label: "Run", parts: [report.run.id] }]),
      ...sentences(result.notes).flatMap((text) => row("Note", wrap(text, room))),
    ],
  ];
}

function whyLines(report: Report, options: TerminalOptions): string[] {
  const why = whyOf(report);
  if (!why) return [];
  const { colors, width, room, row } = createLayout(options, COUNT_WIDTH);
  return [
    ...beside(colors.bold(why.title), why.title.length, why.scope, width, colors.dim),
    ...why.groups.flatMap(({ label, trials, subjects, example }) => {
      const heading = pack([label, ...subjects], room).map((line, at) =>
        at === 0 ? line.replace(label, colors.bold) : line,
      );
      return row(trials.padStart(3), [...heading, ...excerpt(example, room, 4).map(colors.dim)], colors.bold);
    }),
  ];
}

function headline({ result }: Report, { colors, width }: Layout): string[] {
  const word = result.verdict.toUpperCase();
  const suite = oneLine(suiteTitle(result), width - word.length - 2);
  const title = colors.bold(`${colors[VERDICT_COLORS[result.verdict]](word)}  ${suite}`);
  return beside(title, word.length + 2 + suite.length, totals(result), width, String);
}

function failureHeading(report: Report, trial: Trial, { colors, width }: Layout): string[] {
  const task = oneLine(taskTitle(trial.task), width - 2);
  const mark = trial.status === "failed" ? colors.red("✗") : colors.yellow("!");
  return beside(`${mark} ${colors.bold(task)}`, task.length + 2, failureContext(report, trial), width, colors.dim);
}

/** A title with its remark on the same line, or on the next where that is too short. */
function beside(title: string, titleWidth: number, remark: string, width: number, paint: Paint): string[] {
  if (titleWidth + 2 + remark.length <= width) return [`${title}  ${paint(remark)}`];
  return [title, ...wrap(remark, width - 2).map((line) => `  ${paint(line)}`)];
}

function leftOutLines(report: Report, { colors, width }: Layout): string[] {
  const rest = leftOut(report, report.evidence.length);
  return rest ? [...wrap(rest.text, width), ...(rest.command ? [`  ${colors.cyan(rest.command)}`] : [])] : [];
}
