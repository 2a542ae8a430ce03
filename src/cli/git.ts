import { execFileSync } from "node:child_process";
import { relative, sep } from "node:path";
import { messageOf, SetupError } from "../core/errors.js";
import { MAX_TEXT_BYTES } from "../formats/text.js";

/** One commit of the repository that the current folder is in. Paths start at the current folder. */
export class Commit {
  private readonly id: string;

  constructor(readonly ref: string) {
    try {
      this.id = String(git("rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`)).trim();
    } catch (error) {
      const reason = String((error as { stderr?: Buffer }).stderr ?? messageOf(error)).trim();
      throw new SetupError({
        message: `The git ref "${ref}" cannot be read (${reason}).`,
        remedy: "Check its name, and fetch it first: CI checkouts are often shallow.",
      });
    }
  }

  /** The files at or below these paths. */
  files(paths: string[]): string[] {
    const listing = git(
      "--literal-pathspecs",
      "ls-tree",
      "-r",
      "-z",
      "--name-only",
      this.id,
      "--",
      ...paths.map(gitPath),
    );
    return String(listing).split("\0").filter(Boolean);
  }

  read(path: string): Buffer | undefined {
    return this.files([path]).length > 0 ? git("cat-file", "blob", `${this.id}:${gitPath(path)}`) : undefined;
  }
}

function gitPath(path: string): string {
  return `./${relative(".", path).replaceAll(sep, "/")}`;
}

function git(...args: string[]): Buffer {
  return execFileSync("git", args, { stdio: ["ignore", "pipe", "pipe"], maxBuffer: MAX_TEXT_BYTES });
}
