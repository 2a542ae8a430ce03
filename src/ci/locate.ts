import { existsSync, readFileSync } from "node:fs";
import { isAbsolute, posix, relative, sep } from "node:path";
import escapeStringRegexp from "escape-string-regexp";
import type { Annotation } from "../reports/annotations.js";
import { lineOf } from "../suites/places.js";
import { tryGit } from "./git.js";

/** Gives each annotation its task's line, and a path from the repository's root, as CI systems want it. */
export function locate(annotations: Annotation[]): Annotation[] {
  const prefix = tryGit(["rev-parse", "--show-prefix"]);
  const located: Annotation[] = [];
  for (const annotation of annotations) {
    const { file, task } = annotation;
    if (file === undefined || !existsSync(file)) {
      located.push({ ...annotation, file: undefined, line: undefined });
      continue;
    }
    const path = (isAbsolute(file) ? relative(".", file) : file).replaceAll(sep, "/");
    const line = annotation.line ?? (task === undefined ? undefined : lineOfTask(file, task));
    located.push({ ...annotation, file: posix.join(prefix.ok ? prefix.text : "", path), line });
  }
  return located;
}

/** In an eval file. The lines of a task file come with the run, since only the suite knows how to read it. */
function lineOfTask(file: string, id: string): number | undefined {
  if (!/\.[cm]?[jt]sx?$/.test(file)) return undefined;
  const source = readFileSync(file, "utf8");
  // A tool or a tag may have the task's name, and a generated task stands nowhere.
  const declared = source.search(new RegExp(`\\bid["']?\\s*:\\s*["'\`]${escapeStringRegexp(id)}["'\`]`));
  if (declared >= 0) return source.slice(0, declared).split("\n").length;
  return lineOf(source, [id]) ?? lineOf(source, ["tasks"]);
}
