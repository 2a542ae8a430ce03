import { MAX_COMMENT_LENGTH } from "../reports/markdown.js";
import type { GitHubApi } from "./github-api.js";
import type { PullRequest, User } from "./github-event.js";
import type { Publication } from "./host.js";

interface Comment {
  id: number;
  body?: string;
  user: User | null;
}

/** Writes the pull request's one comment of this name, or rewrites it. */
export async function keepComment(
  api: GitHubApi,
  pull: PullRequest,
  name: string,
  report: Publication,
  runUrl: string,
): Promise<void> {
  // A slow or repeated job for an older commit must not replace a newer verdict.
  const { head } = await api.request<PullRequest>(`pulls/${pull.number}`);
  if (head.sha !== pull.head.sha) return;

  const marker = `<!-- trialgate:${name} -->\n`;
  const footer = `\nCommit ${head.sha} · [Log and reports](${runUrl})\n`;
  const body = marker + report.markdown(MAX_COMMENT_LENGTH - Buffer.byteLength(marker + footer)) + footer;

  // Anyone can post the marker. A workflow's own token belongs to a bot, and may not ask who it is.
  const self = await api.request<User>("/user").catch(() => undefined);
  const isOwn = ({ user }: Comment): boolean => (self ? user?.login === self.login : user?.type === "Bot");
  const comments = await api.list<Comment>(`issues/${pull.number}/comments`);
  const earlier = comments.find((comment) => comment.body?.startsWith(marker) && isOwn(comment));
  if (earlier) await api.request(`issues/comments/${earlier.id}`, "PATCH", { body });
  else await api.request(`issues/${pull.number}/comments`, "POST", { body });
}
