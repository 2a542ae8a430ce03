import { messageOf } from "../core/errors.js";
import type { GitHubApi } from "./github-api.js";
import type { GitHubEvent, PullRequest, User } from "./github-event.js";
import type { Approval, Variables } from "./host.js";

const LABEL = "trialgate-approved";

interface IssueEvent {
  event: string;
  label?: { name: string };
  actor: User | null;
  created_at: string;
}

type Ruling = Omit<Approval, "how">;

export async function githubApproval(api: GitHubApi, event: GitHubEvent, variables: Variables): Promise<Approval> {
  if (!event.pull_request) {
    // Only someone with write access can start a workflow by hand.
    const granted = variables.GITHUB_EVENT_NAME === "workflow_dispatch" && String(event.inputs?.approve) === "true";
    return {
      granted,
      remark: granted ? `Approved by ${variables.GITHUB_ACTOR}.` : undefined,
      how: 'To approve, start this workflow from the Actions tab with "approve" ticked.',
    };
  }
  // Both bind the label to this commit. Otherwise a push just before the labelling would be approved unseen.
  const isAskedFor = Number(variables.GITHUB_RUN_ATTEMPT) > 1;
  const isLabelling = event.action === "labeled" && event.label?.name === LABEL;
  const how = `To approve, someone with write access adds the label "${LABEL}" and re-runs this job. A later push needs the label to be added anew.`;
  if (!isAskedFor && !isLabelling) return { granted: false, how };
  const ruling = await ruleOnLabel(api, event.pull_request, isLabelling).catch((error) =>
    refused(`it cannot be checked (${messageOf(error)})`),
  );
  return { ...ruling, how };
}

async function ruleOnLabel(api: GitHubApi, pull: PullRequest, isLabelling: boolean): Promise<Ruling> {
  const events = await api.list<IssueEvent>(`issues/${pull.number}/events`);
  const last = events.findLast(({ label }) => label?.name === LABEL);
  if (last?.event !== "labeled" || !last.actor) return { granted: false };
  // Both times are GitHub's. A commit's own date is whatever its author says.
  const isAfterPush = Date.parse(last.created_at) > Date.parse(pull.updated_at);
  if (!isAfterPush && !isLabelling) return refused("it was added before the push that this job tests");

  // Anyone with the triage role may label. Maintainers are reported as "write".
  const { login } = last.actor;
  const { permission } = await api.request<{ permission: string }>(
    `collaborators/${encodeURIComponent(login)}/permission`,
  );
  if (!["admin", "write"].includes(permission)) return refused(`${login}, who added it, has no write access`);
  return { granted: true, remark: `Approved by ${login}.` };
}

function refused(reason: string): Ruling {
  return { granted: false, remark: `The label "${LABEL}" does not count: ${reason}.` };
}
