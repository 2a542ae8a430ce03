import { worstVerdict } from "../core/result.js";
import type { Trial } from "../core/trial.js";
import { comparisonFacts, figureFacts, leftOut, reasons, sentences, suiteTitle, totals } from "./facts.js";
import { failureContext, failureLines } from "./failure.js";
import { factsTable, fenced, inline, joinBlocks } from "./markdown-text.js";
import { plural } from "./numbers.js";
import type { Report } from "./report.js";
import { oneLine } from "./text.js";
import { whyOf } from "./why.js";

/** What a GitHub comment holds. */
export const MAX_COMMENT_LENGTH = 65_536;
const CODE_WIDTH = 100;
export const VERDICT_TITLES = { pass: "✅ Pass", block: "❌ Block", inconclusive: "⚠️ Inconclusive" };
const SHORTENED = "Shortened to fit; `npx trialgate report` prints the rest.";

/** For a pull-request comment or a job summary. To stay within `maxLength` UTF-8 bytes it drops whole parts. */
export function markdownReport(reports: Report[], maxLength = MAX_COMMENT_LENGTH): string {
  for (const blocks of versions(reports, maxLength)) {
    const text = joinBlocks(blocks);
    if (Buffer.byteLength(text) <= maxLength) return text;
  }
  return "";
}

/** The report with less and less detail: fewer failures, then no figures, then verdicts alone. */
function* versions(reports: Report[], maxLength: number): Generator<string[]> {
  const overall = `${VERDICT_TITLES[worstVerdict(reports.map(({ result }) => result.verdict))]}: ${plural(reports.length, "suite")}`;
  const top = reports.length > 1 ? [`# ${overall}`] : [];
  const parts = reports.map((report) => ({ report, failures: failuresWithin(report, maxLength) }));
  const most = Math.max(0, ...parts.map(({ failures }) => failures.length));
  for (let shown = most; shown >= 0; shown -= Math.ceil(shown / 10) || 1) {
    const sections = parts.flatMap(({ report, failures }) => [
      ...verdict(report),
      ...figures(report),
      ...causes(report),
      ...failures.slice(0, shown),
      ...rest(report, Math.min(shown, failures.length)),
    ]);
    yield [...top, ...sections];
  }
  yield [...top, ...reports.flatMap(verdict), SHORTENED];
  yield [...top, ...reports.flatMap((report) => verdict(report).slice(0, 2)), SHORTENED];
  yield [overall, SHORTENED];
  yield [overall];
}

function verdict({ result }: Report): string[] {
  return [
    `## ${VERDICT_TITLES[result.verdict]}: ${inline(suiteTitle(result))}`,
    `${totals(result)}.`,
    ...bullets(reasons(result)),
  ];
}

function figures({ result, run }: Report): string[] {
  const facts = [...comparisonFacts(result.comparison), ...figureFacts(result)];
  return [factsTable(run.id, facts), ...sentences(result.notes).map((text) => `**Note:** ${inline(text)}`)];
}

function causes(report: Report): string[] {
  const why = whyOf(report);
  if (!why) return [];
  const rows = why.groups.map(
    ({ label, trials, subjects, example }) =>
      `| ${trials} | **${label}** | ${subjects.map(inline).join("<br>")} | ${inline(example)} |`,
  );
  return [
    `**${why.title}:** ${why.scope}.`,
    ["| Trials | Cause | Where | Example |", "| --: | :-- | :-- | :-- |", ...rows].join("\n"),
  ];
}

function failuresWithin(report: Report, maxLength: number): string[] {
  const blocks: string[] = [];
  let length = 0;
  for (const trial of report.evidence) {
    const block = failure(report, trial, blocks.length === 0 && report.result.verdict !== "pass");
    length += block.length;
    if (length > maxLength) break;
    blocks.push(block);
  }
  return blocks;
}

function failure(report: Report, trial: Trial, open: boolean): string {
  // Markdown is not read inside <summary>, and mentions are not linked inside <code>.
  const task = oneLine(trial.task, 200).replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  const lines = failureLines(report, trial, { color: false, width: CODE_WIDTH }).map((line) => line.slice(2));
  return [
    `<details${open ? " open" : ""}><summary><code>${task}</code> ${failureContext(report, trial)}</summary>`,
    fenced(lines.join("\n")),
    "</details>",
  ].join("\n\n");
}

function rest(report: Report, shown: number): string[] {
  const left = leftOut(report, shown);
  return left ? [inline(left.text), ...(left.command ? [fenced(left.command)] : [])] : [];
}

function bullets(texts: string[]): string[] {
  // A text that begins like a list item would become one.
  const item = (text: string): string => `- ${inline(text).replace(/^(\d+(?=[.)])|(?=[-+/]))/, "$1\\")}`;
  return texts.length > 0 ? [texts.map(item).join("\n")] : [];
}
