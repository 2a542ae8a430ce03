import type { Verdict } from "../core/result.js";
import type { Annotation } from "../reports/annotations.js";
import { markdownReport, VERDICT_TITLES } from "../reports/markdown.js";
import { fenced, inline } from "../reports/markdown-text.js";
import { plainText } from "../reports/plain-text.js";
import type { Report } from "../reports/report.js";
import { cut } from "../reports/text.js";
import type { Approval } from "./host.js";

/** All that a job has found out. It starts as inconclusive, so that only a finished run can make it a pass. */
export interface JobReport {
  verdict: Verdict | "bad-setup";
  /** Why the job stopped before it had run, or after. */
  obstacle?: string;
  reports: Report[];
  /** The commands' own Markdown, in order. */
  sections: string[];
  annotations: Annotation[];
  alerts: number;
  approval?: Approval;
  /** Sentences about the job rather than about a run. */
  remarks: string[];
}

const TITLES = { ...VERDICT_TITLES, "bad-setup": "🛑 Bad setup" };
const MAX_OBSTACLE_LENGTH = 4000;

export function newJobReport(): JobReport {
  return { verdict: "inconclusive", reports: [], sections: [], annotations: [], alerts: 0, remarks: [] };
}

/** The job's remarks, with who approved or, where the report asks for `--approve`, what stands for it in this system. */
export function remarksOf({ verdict, approval, obstacle, reports, remarks }: JobReport): string[] {
  const findings = reports.flatMap(({ result }) => result.findings);
  const isApprovable =
    (verdict === "block" && reports.length === 0) ||
    [obstacle, ...findings.map(({ message }) => message)].some((message) => message?.includes("--approve"));
  return [approval?.remark ?? [], approval?.granted === false && isApprovable ? approval.how : [], remarks].flat();
}

export function jobMarkdown(report: JobReport, maxLength: number): string {
  const { verdict, obstacle, reports, sections } = report;
  const title = `# ${TITLES[verdict]}${reports.length === 0 ? ": nothing was tested" : ""}`;
  const top = [
    ...(obstacle === undefined ? [] : [title, fenced(plainText(cut(obstacle, MAX_OBSTACLE_LENGTH)))]),
    ...remarksOf(report).map((remark) => `> ${inline(remark)}`),
  ]
    .map((block) => `${block}\n\n`)
    .join("");
  const whole = top + sections.join("\n");
  return Buffer.byteLength(whole) <= maxLength
    ? whole
    : top + markdownReport(reports, maxLength - Buffer.byteLength(top));
}
