import { junitReport } from "../../reports/junit.js";
import { markdownReport } from "../../reports/markdown.js";
import type { Report } from "../../reports/report.js";
import { terminalReport } from "../../reports/terminal.js";
import { findRun } from "../find-run.js";
import type { OutputOptions } from "../options.js";
import { jsonDocument, reportOn } from "../outcome.js";
import { print, printJson, terminalStyle, writeOutput } from "../print.js";

interface ReportOptions extends OutputOptions {
  format: "markdown" | "junit" | "terminal";
  out?: string;
}

export default async function report(names: string[], options: ReportOptions): Promise<number> {
  const reports: Report[] = [];
  for (const name of names.length > 0 ? names : ["latest"]) {
    reports.push(await reportOn(await findRun(name, options), options));
  }
  if (options.out) writeOutput(options.out, render(reports, options));
  if (options.json) printJson(jsonDocument(reports));
  else if (!options.out) print(render(reports, options));
  return 0;
}

function render(reports: Report[], { format, out }: ReportOptions): string {
  if (format === "markdown") return markdownReport(reports);
  if (format === "junit") return junitReport(reports);
  const style = terminalStyle();
  return reports.map((each) => terminalReport(each, { ...style, color: style.color && !out })).join("\n");
}
