import { appendFileSync } from "node:fs";
import { messageOf } from "../core/errors.js";
import { githubCommand } from "../reports/annotations.js";
import { GitHubApi, TOKEN_VARIABLE } from "./github-api.js";
import { githubApproval } from "./github-approval.js";
import { keepComment } from "./github-comment.js";
import { changeOf, readEvent } from "./github-event.js";
import type { Host, Publication, Variables } from "./host.js";

/** A longer summary is dropped whole. */
const MAX_SUMMARY_LENGTH = 2 ** 20;

const TARGET_REFUSAL = {
  message: "Under pull_request_target a job tests either the wrong code, or a stranger's code with your secrets.",
  remedy: "Start the workflow on pull_request.",
};

/** `comment` names the pull request's comment; without it, none is written. */
export function github(variables: Variables, comment: string | undefined): Host {
  const event = readEvent(variables);
  const api = new GitHubApi(variables);
  const change = changeOf(event, variables);
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, GITHUB_RUN_ID: runId } = variables;
  return {
    change,
    branch: change ? undefined : variables.GITHUB_REF?.match(/^refs\/heads\/(.+)/)?.[1],
    withheld: [TOKEN_VARIABLE, "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"],
    refusal: variables.GITHUB_EVENT_NAME === "pull_request_target" ? TARGET_REFUSAL : undefined,
    approval: () => githubApproval(api, event, variables),
    async publish(publication, print) {
      writeStepFiles(publication, variables);
      for (const annotation of publication.annotations) print(githubCommand(annotation));
      if (!event.pull_request || comment === undefined) return;
      try {
        await keepComment(
          api,
          event.pull_request,
          comment,
          publication,
          `${server}/${repository}/actions/runs/${runId}`,
        );
      } catch (error) {
        const remedy = change?.lacksSecrets
          ? "The token of this pull request is read-only; the report is in the job summary."
          : 'The job needs the permission "pull-requests: write".';
        const message = `${messageOf(error)}. ${remedy}`;
        print(githubCommand({ level: "warning", title: "The comment was not written", message }));
      }
    },
  };
}

function writeStepFiles({ verdict, alerts, costUsd, folder, markdown }: Publication, variables: Variables): void {
  const { GITHUB_OUTPUT: outputs, GITHUB_STEP_SUMMARY: summary } = variables;
  if (outputs)
    appendFileSync(outputs, `verdict=${verdict}\nalerts=${alerts}\ncost-usd=${costUsd ?? ""}\nreports=${folder}\n`);
  if (summary) appendFileSync(summary, markdown(MAX_SUMMARY_LENGTH));
}
