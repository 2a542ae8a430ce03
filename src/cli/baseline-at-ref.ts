import { Commit } from "../ci/commit.js";
import type { Baseline } from "../core/baseline.js";
import { SetupError } from "../core/errors.js";
import { isFolder } from "../core/is-file.js";
import { isObject } from "../core/json.js";
import { parseJson, structureOrText } from "../formats/json-text.js";
import { parseBaseline } from "../gate/parse-baseline.js";
import { baselinePathOf } from "../suites/baseline-file.js";

/** The baseline as it is at a git ref, where a pull request cannot rewrite it. */
export function baselineAtRef(ref: string, path: string): Baseline | undefined {
  const text = new Commit(ref).read(path);
  const name = `${ref}:${path}`;
  return text === undefined ? undefined : parseBaseline(parseJson(text, name), name);
}

/** Deleting or renaming an eval file would otherwise be a way round its baseline. */
export function refuseVanishedSuites(ref: string, paths: string[], evalFiles: string[]): void {
  const commit = new Commit(ref);
  const folders = (paths.length > 0 ? paths : ["."]).filter(isFolder);
  if (folders.length === 0) return;

  const covered = new Set(evalFiles.map(baselinePathOf));
  const vanished = commit
    .files(folders)
    .filter((file) => file.endsWith(".baseline.json") && !covered.has(file))
    .filter((file) => isBaseline(commit.read(file)));
  if (vanished.length === 0) return;
  throw new SetupError(
    vanished.map((file) => ({
      file,
      message: `At ${ref} this is the baseline of a suite whose eval file is gone, which weakens the gate.`,
      remedy: "Restore the eval file, or run again with --approve.",
    })),
  );
}

function isBaseline(text = ""): boolean {
  const content = structureOrText(text);
  return isObject(content) && content.format === "trialgate-baseline";
}
