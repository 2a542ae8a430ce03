import { relative, sep } from "node:path";
import { SetupError } from "../core/errors.js";
import { git, tryGit } from "./git.js";

/** One commit of the repository that the current folder is in. Paths start at the current folder. */
export class Commit {
  private readonly id: string;

  constructor(ref: string) {
    const { ok, text } = tryGit(["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`]);
    if (!ok) {
      throw new SetupError({
        message: `The git ref "${ref}" cannot be read (${text}).`,
        remedy: "Check its name, and fetch it first: CI checkouts are often shallow.",
      });
    }
    this.id = text;
  }

  /** The files at or below these paths. */
  files(paths: string[]): string[] {
    const listing = git([
      "--literal-pathspecs",
      "ls-tree",
      "-r",
      "-z",
      "--name-only",
      this.id,
      "--",
      ...paths.map(gitPath),
    ]);
    return listing.split("\0").filter(Boolean);
  }

  read(path: string): string | undefined {
    // trimStart also removes a byte order mark.
    return this.files([path]).length > 0
      ? git(["cat-file", "blob", `${this.id}:${gitPath(path)}`]).trimStart()
      : undefined;
  }
}

function gitPath(path: string): string {
  return `./${relative(".", path).replaceAll(sep, "/")}`;
}
