import { readFileSync } from "node:fs";
import type { Change, Variables } from "./host.js";

export interface User {
  login: string;
  type?: string;
}

export interface PullRequest {
  number: number;
  updated_at: string;
  /** `repo` is null once a fork is deleted. */
  head: { sha: string; repo: { full_name: string } | null };
  base: { sha: string };
}

/** The parts that are used of the event that started the workflow. A re-run gets the same event again. */
export interface GitHubEvent {
  action?: string;
  label?: { name: string };
  inputs?: { approve?: string | boolean } | null;
  pull_request?: PullRequest;
  merge_group?: { head_sha: string; base_sha: string };
}

export function readEvent({ GITHUB_EVENT_PATH: file }: Variables): GitHubEvent {
  return file ? JSON.parse(readFileSync(file, "utf8")) : {};
}

export function changeOf(
  { pull_request: pull, merge_group: group }: GitHubEvent,
  variables: Variables,
): Change | undefined {
  const built = variables.GITHUB_SHA;
  if (!pull) return group && { head: group.head_sha, built, base: group.base_sha, lacksSecrets: false };
  const isFork = pull.head.repo?.full_name !== variables.GITHUB_REPOSITORY;
  const lacksSecrets = isFork || variables.GITHUB_ACTOR === "dependabot[bot]";
  return { head: pull.head.sha, built, base: pull.base.sha, lacksSecrets };
}
