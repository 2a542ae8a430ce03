import type { Verdict } from "../core/result.js";
import type { Annotation } from "../reports/annotations.js";
import { fenced, inline, markdownReport, VERDICT_TITLES } from "../reports/markdown.js";
import { plainText } from "../reports/plain-text.js";
import type { Report } from "../reports/report.js";
import { cut } from "../reports/text.js";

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
  /** Sentences about the job rather than about a run: approval, secrets, the push. */
  remarks: string[];
}

const TITLES = { ...VERDICT_TITLES, "bad-setup": "🛑 Bad setup" };
const MAX_OBSTACLE_LENGTH = 4000;

export function newJobReport(): JobReport {
  return { verdict: "inconclusive", reports: [], sections: [], annotations: [], alerts: 0, remarks: [] };
}

export function jobMarkdown({ verdict, obstacle, reports, sections, remarks }: JobReport, maxLength: number): string {
  const title = `# ${TITLES[verdict]}${reports.length === 0 ? ": nothing was tested" : ""}`;
  const top = [
    ...(obstacle === undefined ? [] : [title, fenced(plainText(cut(obstacle, MAX_OBSTACLE_LENGTH)))]),
    ...remarks.map((remark) => `> ${inline(remark)}`),
  ]
    .map((block) => `${block}\n\n`)
    .join("");
  const whole = top + sections.join("\n");
  return Buffer.byteLength(whole) <= maxLength
    ? whole
    : top + markdownReport(reports, maxLength - Buffer.byteLength(top));
}
