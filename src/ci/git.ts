import { spawnSync } from "node:child_process";
import { messageOf, SetupError } from "../core/errors.js";
import type { Change } from "./host.js";

const MAX_OUTPUT_BYTES = 256 * 2 ** 20;

export function tryGit(args: string[], variables: Record<string, string> = {}): { ok: boolean; text: string } {
  const env = { ...process.env, GIT_TERMINAL_PROMPT: "0", ...variables };
  const { status, stdout, stderr, error } = spawnSync("git", args, {
    env,
    encoding: "utf8",
    maxBuffer: MAX_OUTPUT_BYTES,
  });
  return status === 0
    ? { ok: true, text: stdout.trimEnd() }
    : { ok: false, text: error ? messageOf(error) : stderr.trim() };
}

export function git(args: string[], variables?: Record<string, string>): string {
  const { ok, text } = tryGit(args, variables);
  if (ok) return text;
  throw new SetupError({
    message: `git ${args[0]} failed: ${text}`,
    remedy: "Run the job in a clone of the repository.",
  });
}

/** Fetches a commit or ref from `origin`, and gives the commit. A full clone stays full. */
export function fetchCommit(ref: string): string {
  const depth = git(["rev-parse", "--is-shallow-repository"]) === "true" ? ["--depth=1"] : [];
  const { ok, text } = tryGit(["fetch", "--no-tags", ...depth, "origin", "--", ref]);
  if (ok) return git(["rev-parse", "FETCH_HEAD"]);
  throw new SetupError({
    message: `${ref} cannot be fetched: ${text}`,
    remedy: "Have the checkout fetch it (a depth of 2 is enough for a pull request), or keep its credentials.",
  });
}

/** The commit whose baselines a pull request is held to, which is fetched if the clone lacks it. */
export function baseCommitOf({ head, built, base }: Change): string {
  const current = git(["rev-parse", "HEAD"]);
  // From the commit itself, because a shallow clone hides its parents from every other command.
  const [header = ""] = git(["cat-file", "commit", current]).split("\n\n");
  const parents = Array.from(header.matchAll(/^parent (\w+)$/gm), ([, id]) => id as string);
  if (current !== built && ![current, ...parents].includes(head)) {
    throw new SetupError({
      message: `The pull request ends in ${head}, but ${current} is checked out, so its code would not be tested.`,
      remedy: "Leave the checkout at its default ref.",
    });
  }
  // The branch may have moved since the event; a merge commit knows what it was really merged with.
  const wanted = parents[1] === head ? (parents[0] as string) : base;
  return /^[\da-f]+$/.test(wanted) && tryGit(["cat-file", "-e", wanted]).ok ? wanted : fetchCommit(wanted);
}
