import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { azure } from "../../ci/azure.js";
import { github } from "../../ci/github.js";
import { gitlab } from "../../ci/gitlab.js";
import type { Host, Job } from "../../ci/host.js";
import { type JobReport, jobMarkdown, newJobReport, remarksOf } from "../../ci/job-report.js";
import { exportsIn } from "../../ci/kept-runs.js";
import { locate } from "../../ci/locate.js";
import { isSetupError, messageOf, type Problem, SetupError, suggest } from "../../core/errors.js";
import { redactedJson, redactText } from "../../privacy/secrets.js";
import { mostUrgent, problemAnnotation } from "../../reports/annotations.js";
import { sumOf } from "../../stats/sums.js";
import { type JobOptions, runJob } from "../ci/job.js";
import { EXIT_CODES, inform, print, writeOutput } from "../print.js";

interface CiOptions extends JobOptions {
  name: string;
  comment: boolean;
}

const JOBS = ["gate", "baseline", "nightly"];
const REPORT_FILES = ["report.md", "result.json", "junit.xml", "history.md", "code-quality.json"];
const WITHOUT_SECRETS =
  "This pull request gets none of the repository's secrets. If the agent needs one, a maintainer can read the change and push it to a branch of this repository, where the gate has them.";

export default async function ci(job: string, files: string[], options: CiOptions): Promise<number> {
  const host = hostOf(options);
  const output = resolve(options.folder, "reports");
  const report = newJobReport();
  try {
    // An earlier job on this machine must not lend its reports to this one.
    for (const file of [...REPORT_FILES.map((name) => join(output, name)), ...exportsIn(join(output, "runs"))]) {
      rmSync(file, { force: true });
    }
    const problem = host.refusal ?? problemWith(job, options, host);
    if (problem) throw new SetupError(problem);
    await runJob({ job: job as Job, files, options, host, output }, report);
  } catch (error) {
    noteFailure(error, report);
  }
  if (host.change?.lacksSecrets && report.verdict !== "pass") report.remarks.push(WITHOUT_SECRETS);
  await publish(report, host, output);
  return report.verdict === "bad-setup" ? EXIT_CODES.badSetup : EXIT_CODES[report.verdict];
}

function hostOf({ comment, name }: CiOptions): Host {
  const variables = process.env;
  if (variables.GITHUB_ACTIONS) return github(variables, comment ? name : undefined);
  if (variables.GITLAB_CI) return gitlab(variables);
  if (variables.TF_BUILD) return azure(variables);
  throw new SetupError({
    message: "This is not a job of GitHub Actions, GitLab CI or Azure Pipelines.",
    remedy: "Anywhere else, run: npx trialgate gate --baseline-ref origin/main --junit junit.xml",
  });
}

function problemWith(job: string, { tier, name, push }: CiOptions, host: Host): Problem | undefined {
  if (!JOBS.includes(job)) return { message: `There is no job "${job}".`, remedy: suggest(job, JOBS) };
  if (!/^\w[\w.-]*$/.test(name)) {
    return { message: `"${name}" cannot be a name.`, remedy: "Use letters, digits, dots and hyphens." };
  }
  if (tier !== undefined && (job !== "gate" || tier === "nightly")) {
    return {
      message: `The ${job} job cannot run the tier "${tier}".`,
      remedy: "Only the gate takes one: commit or merge.",
    };
  }
  if (job !== "gate" && host.change) {
    return { message: `The ${job} job cannot vouch for a pull request.`, remedy: "Run the gate job here." };
  }
  if (job === "baseline" && push && !host.branch) {
    return { message: "There is no branch to push the baselines to.", remedy: "Run this job on a branch." };
  }
  return undefined;
}

function noteFailure(error: unknown, report: JobReport): void {
  report.obstacle = redactText(messageOf(error));
  if (report.verdict !== "block") report.verdict = isSetupError(error) ? "bad-setup" : "inconclusive";
  if (isSetupError(error)) report.annotations.unshift(...error.problems.map(problemAnnotation));
  else report.annotations.unshift({ level: "error", title: "No verdict", message: report.obstacle });
}

async function publish(report: JobReport, host: Host, folder: string): Promise<void> {
  const { verdict, obstacle, alerts } = report;
  const results = report.reports.map(({ result }) => result);
  const isCostKnown = results.length > 0 && results.every(({ costUsd }) => costUsd !== null);
  const costUsd = isCostKnown ? sumOf(results, ({ knownCostUsd }) => knownCostUsd) : null;
  const markdown = (maxLength: number): string => jobMarkdown(report, maxLength);

  for (const text of [...(obstacle === undefined ? [] : [obstacle]), ...remarksOf(report)]) inform(text);
  writeOutput(join(folder, "report.md"), markdown(Infinity));
  writeOutput(join(folder, "result.json"), `${redactedJson({ verdict, error: obstacle, runs: results })}\n`);
  const annotations = locate(mostUrgent(report.annotations));
  await host.publish({ verdict, annotations, alerts, costUsd, folder, markdown }, (line) => print(redactText(line)));
}
