import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SetupError } from "../core/errors.js";
import { fetchCommit, git, tryGit } from "./git.js";

const AUTHOR = { name: "Trialgate", email: "trialgate@noreply.invalid" };
/** The branch may move between the fetch and the push. */
const ATTEMPTS = 2;

/**
 * Commits these files on top of what `branch` has become during the run, and says what came of it.
 * If the branch is protected, the commit goes to a branch of its own and the job fails, so that someone merges it.
 */
export function pushBaselines(files: string[], branch: string, approved: boolean): string {
  if (files.length === 0 || git(["status", "--porcelain", "--", ...literal(files)]) === "") {
    return "No baseline has changed.";
  }
  const measured = git(["rev-parse", "HEAD"]);
  const message = `Refresh the agent's baselines\n\nMeasured at ${measured}.${approved ? " The new level was approved." : ""}`;
  for (let attempt = 1; ; attempt++) {
    const tip = fetchCommit(`refs/heads/${branch}`);
    if (git(["diff", "--name-only", measured, tip, "--", ...literal(files)]) !== "") {
      return `The baselines on ${branch} changed during this run, so they were left alone.`;
    }
    const push = tryGit([
      "push",
      "--no-verify",
      "origin",
      `${commitOn(tip, files, `${message} [skip ci]`)}:refs/heads/${branch}`,
    ]);
    if (push.ok) return `Pushed the refreshed baselines to ${branch}.`;
    if (attempt < ATTEMPTS) continue;

    const side = `trialgate/baseline-${branch}`;
    const isProposed = tryGit([
      "push",
      "--no-verify",
      "origin",
      `+${commitOn(tip, files, message)}:refs/heads/${side}`,
    ]).ok;
    throw new SetupError({
      message: `The refreshed baselines cannot be pushed to ${branch}: ${push.text}`,
      remedy: `${isProposed ? `They are on the branch ${side}; open a pull request from it, or let` : "Let"} this job push to ${branch}.`,
    });
  }
}

/** Through an index of its own, so that the checkout stays as it is and nothing else that the run wrote is committed. */
function commitOn(parent: string, files: string[], message: string): string {
  const folder = mkdtempSync(join(tmpdir(), "trialgate-"));
  const index = { GIT_INDEX_FILE: join(folder, "index") };
  try {
    git(["read-tree", parent], index);
    git(["update-index", "--add", "--", ...files], index);
    return git(["commit-tree", git(["write-tree"], index), "-p", parent, "-m", message], {
      GIT_AUTHOR_NAME: AUTHOR.name,
      GIT_AUTHOR_EMAIL: AUTHOR.email,
      GIT_COMMITTER_NAME: AUTHOR.name,
      GIT_COMMITTER_EMAIL: AUTHOR.email,
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function literal(files: string[]): string[] {
  return files.map((file) => `:(literal)${file}`);
}
