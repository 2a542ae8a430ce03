import { existsSync } from "node:fs";
import type { Baseline } from "../core/baseline.js";
import { parseJson } from "../formats/json-text.js";
import { parseBaseline } from "../gate/baseline.js";
import { checkRefresh } from "../gate/refresh.js";
import type { Annotation } from "../reports/annotations.js";
import { baselinePathOf, readBaseline } from "../suites/baseline-file.js";
import { git, tryGit } from "./git.js";

/**
 * The ways round the gate that no run can see: deleting a suite, and deleting or lowering a baseline file,
 * which would not help this pull request but would be the standard for every later one.
 */
export async function baselineEdits(base: string): Promise<Annotation[]> {
  const pathspecs = ["*.baseline.json", "*.eval.*"];
  const touched = git([
    "diff",
    "--name-only",
    "-z",
    "--relative",
    "--no-renames",
    "--diff-filter=a",
    base,
    "--",
    ...pathspecs,
  ]);
  const edits: Annotation[] = [];
  for (const file of touched.split("\0").filter(Boolean)) {
    const isBaseline = file.endsWith(".baseline.json");
    if (!isBaseline && existsSync(file)) continue;
    const before = baselineAt(base, isBaseline ? file : baselinePathOf(file));
    if (!before) continue;
    const messages = existsSync(file)
      ? checkRefresh(before, await readBaseline(file)).findings.map(({ message }) => `${file} was lowered. ${message}`)
      : [`${file} was removed, so the suite "${before.suite}" would no longer be gated.`];
    const title = `${before.suite} (weakened)`;
    for (const message of messages) edits.push({ level: "error", title, message, file });
  }
  return edits;
}

function baselineAt(commit: string, file: string): Baseline | undefined {
  const { ok, text } = tryGit(["cat-file", "blob", `${commit}:./${file}`]);
  // Other tools have files of the same name.
  return ok && text.includes('"trialgate-baseline"') ? parseBaseline(parseJson(text, file), file) : undefined;
}
