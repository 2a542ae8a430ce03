import { junitReport } from "../../reports/junit.js";
import type { Report } from "../../reports/report.js";
import { terminalReport } from "../../reports/terminal.js";
import { findRun } from "../find-run.js";
import type { OutputOptions } from "../options.js";
import { jsonDocument, markdownDocument, overviewsText, reportOn } from "../outcome.js";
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
  if (options.out) writeOutput(options.out, await render(reports, options));
  if (options.json) printJson(await jsonDocument(reports));
  else if (!options.out) print(await render(reports, options));
  return 0;
}

async function render(reports: Report[], { format, out }: ReportOptions): Promise<string> {
  if (format === "markdown") return markdownDocument(reports);
  if (format === "junit") return junitReport(reports);
  const style = { ...terminalStyle(), ...(out !== undefined && { color: false }) };
  return reports.map((each) => terminalReport(each, style)).join("\n") + (await overviewsText(reports, style));
}
