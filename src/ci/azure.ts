import { join } from "node:path";
import { azureCommand } from "../reports/annotations.js";
import { approvalByVariable, type Change, type Host, type Variables } from "./host.js";

export function azure(variables: Variables): Host {
  // A variable that is not defined, or is kept from a fork, arrives as its own macro: `$(OPENAI_API_KEY)`.
  const unexpanded = Object.keys(variables).filter((name) => /^\$\([\w.]+\)$/.test(variables[name] ?? ""));
  return {
    change: changeOf(variables),
    branch: variables.BUILD_SOURCEBRANCH?.match(/^refs\/heads\/(.+)/)?.[1],
    withheld: ["SYSTEM_ACCESSTOKEN", ...unexpanded],
    approval: async (commit) => approvalByVariable(variables, commit, "among the pipeline's variables"),
    async publish({ annotations, verdict, folder }, print) {
      for (const annotation of annotations) print(azureCommand(annotation));
      print(`##vso[task.uploadsummary]${join(folder, "report.md")}`);
      print(`##vso[task.setvariable variable=verdict;isOutput=true;]${verdict}`);
    },
  };
}

function changeOf(variables: Variables): Change | undefined {
  const { SYSTEM_PULLREQUEST_TARGETBRANCH: base, BUILD_SOURCEVERSION: built = "" } = variables;
  if (!base) return undefined;
  return {
    head: variables.SYSTEM_PULLREQUEST_SOURCECOMMITID || built,
    built,
    // A full ref in Azure Repos, and a bare name for a repository on GitHub.
    base: base.startsWith("refs/") ? base : `refs/heads/${base}`,
    lacksSecrets: variables.SYSTEM_PULLREQUEST_ISFORK?.toLowerCase() === "true",
  };
}
