import type { Problem } from "../core/errors.js";
import { own } from "../core/json.js";
import type { Finding } from "../core/result.js";
import type { Trial } from "../core/trial.js";
import { failureContext } from "./failure.js";
import { plainText } from "./plain-text.js";
import type { Report } from "./report.js";
import { rerunCommand } from "./rerun.js";
import { cut, oneLine } from "./text.js";
import { reasonsOf } from "./trial-parts.js";

/** A remark that a CI system shows beside a line of a file. Every text may be anyone's. */
export interface Annotation {
  level: "error" | "warning";
  title: string;
  message: string;
  file?: string;
  line?: number;
  /** The task whose line it belongs at. */
  task?: string;
}

/** GitHub drops whatever a step prints beyond ten of a level, and cuts a message at 4,096 characters. */
const MAX_PER_LEVEL = 10;
const MAX_MESSAGE_LENGTH = 4000;
const MAX_GRADES = 3;

/** One for each finding and alert, and then one for each other task that broke. A plain pass has none. */
export function annotationsOf(report: Report): Annotation[] {
  const { run, result, evidence } = report;
  const { findings, alerts = [] } = result;
  const annotation = (level: Annotation["level"], rule: string, message: string, task?: string): Annotation => {
    const trial = evidence.find((each) => each.task === task);
    return {
      level,
      title: `${result.suite}${task === undefined ? "" : ` › ${task}`} (${rule})`,
      message: [message, ...(trial ? evidenceLines(report, trial) : [])].join("\n"),
      file: task === undefined ? run.file : (run.taskFile ?? run.file),
      line: task === undefined ? undefined : own(run.taskLines, task),
      task,
    };
  };
  const at = (level: Annotation["level"]) => (finding: Finding) =>
    annotation(level, finding.rule, finding.message, finding.task);

  const named = new Set([...findings, ...alerts].map(({ task }) => task));
  const broke = named.size > 0 ? (result.comparison?.broke ?? []).filter(({ task }) => !named.has(task)) : [];
  return [
    ...findings.map(at("error")),
    ...alerts.map(at("warning")),
    ...broke.map(({ task, baseline, candidate }) => {
      const message = `Passed ${candidate.passed} of ${candidate.trials}; in the baseline, ${baseline.passed} of ${baseline.trials}.`;
      return annotation("warning", "broke", message, task);
    }),
  ];
}

function evidenceLines(report: Report, trial: Trial): string[] {
  return [
    failureContext(report, trial),
    ...reasonsOf(trial, MAX_GRADES).map((reason) => oneLine(reason, 500)),
    rerunCommand(report.run, trial, report),
  ];
}

export function problemAnnotation({ message, remedy, file, line, place }: Problem): Annotation {
  return {
    level: "error",
    title: "Bad setup",
    message: `${place ? `${place}: ` : ""}${message}\n${remedy}`,
    file,
    line,
  };
}

/** As many as a CI system shows, errors first. */
export function mostUrgent(annotations: Annotation[]): Annotation[] {
  return ["error", "warning"].flatMap((wanted) =>
    annotations.filter(({ level }) => level === wanted).slice(0, MAX_PER_LEVEL),
  );
}

/** One line of a GitHub Actions log. */
export function githubCommand({ level, title, message, file, line }: Annotation): string {
  const properties = defined({ file, line, title: oneLine(title, 200) }).map(
    ([name, value]) => `${name}=${encoded(value, /[%\n:,]/g)}`,
  );
  return `::${level} ${properties.join(",")}::${encoded(cut(message, MAX_MESSAGE_LENGTH), /[%\n]/g)}`;
}

/** One line of an Azure Pipelines log. */
export function azureCommand({ level, title, message, file, line }: Annotation): string {
  const properties = defined({ type: level, sourcepath: file, linenumber: line }).map(
    ([name, value]) => `${name}=${encoded(value, /[%\n\];]/g, "%AZP25")};`,
  );
  const text = cut(`${oneLine(title, 200)}: ${message}`, MAX_MESSAGE_LENGTH);
  return `##vso[task.logissue ${properties.join("")}]${encoded(text, /[%\n]/g, "%AZP25")}`;
}

function defined(values: Record<string, string | number | undefined>): [string, string][] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
}

/** No carriage return is left to encode, since `plainText` spells it out. */
function encoded(text: string, special: RegExp, percent = "%25"): string {
  return plainText(text).replace(special, (character) => (character === "%" ? percent : encodeURIComponent(character)));
}
