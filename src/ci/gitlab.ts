import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Annotation } from "../reports/annotations.js";
import { plainText } from "../reports/plain-text.js";
import { approvalByVariable, type Change, type Host, type Variables } from "./host.js";

export function gitlab(variables: Variables): Host {
  return {
    change: changeOf(variables),
    branch: variables.CI_COMMIT_BRANCH,
    withheld: ["CI_JOB_TOKEN", "CI_REPOSITORY_URL"],
    approval: async (commit) => approvalByVariable(variables, commit, "among the project's CI/CD variables"),
    async publish({ annotations, folder }) {
      writeFileSync(join(folder, "code-quality.json"), JSON.stringify(annotations.flatMap(codeQualityIssue)));
    },
  };
}

function changeOf(variables: Variables): Change | undefined {
  const { CI_MERGE_REQUEST_DIFF_BASE_SHA: base, CI_COMMIT_SHA: built = "" } = variables;
  if (!base) return undefined;
  return {
    // Empty unless the pipeline runs on a merged result.
    head: variables.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || built,
    built,
    base: variables.CI_MERGE_REQUEST_TARGET_BRANCH_SHA || base,
    lacksSecrets: variables.CI_PROJECT_ID !== variables.CI_MERGE_REQUEST_PROJECT_ID,
  };
}

/** GitLab shows these in the merge request. It takes none without a file. */
function codeQualityIssue({ level, title, message, file, line = 1 }: Annotation): object[] {
  if (file === undefined) return [];
  const description = plainText(`${title}: ${message}`);
  return [
    {
      description,
      check_name: "trialgate",
      fingerprint: createHash("sha256").update(description).digest("hex"),
      severity: level === "error" ? "blocker" : "minor",
      location: { path: file, lines: { begin: line } },
    },
  ];
}
