import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { isFile, isFolder } from "../../core/is-file.js";
import { languageOf } from "../../core/languages.js";
import type { Command } from "./command.js";
import { INTERPRETER, variablesOf, wordsOf } from "./command-line.js";

/** These find the code by themselves, in the project that they are run in. */
const RUNNER = /^(?:uv|poetry|pdm|pipenv|hatch|pixi|npm|npx|pnpm|yarn|go|cargo|dotnet|mvnw?|gradlew?|bundle|mix|make)$/;
/** These run code that lies elsewhere. */
const REMOTE = /^(?:docker|podman|ssh|kubectl|curl|wget)$/;
const CHANGES_FOLDER = /^(?:cd|-C|--directory|--project|--prefix)$/;
const MANIFESTS = ["pyproject.toml", "setup.py", "requirements.txt", "package.json", "go.mod", "Cargo.toml", "Gemfile"];

/**
 * The files that a command names, and the projects that they lie in. Following imports would miss those that are
 * made at run time or through a changed search path. Empty if the code cannot be seen.
 */
export function sourcesOf(command: Command): string[] {
  const { cwd } = command;
  const words = wordsOf(command);
  const has = (program: RegExp): boolean => words.some((word) => program.test(basename(word)));
  if (has(REMOTE)) return [];

  const folders = [
    cwd,
    ...words.filter((_, at) => CHANGES_FOLDER.test(words[at - 1] ?? "")).map((word) => resolve(cwd, word)),
  ];
  const files = words
    .filter((word) => !INTERPRETER.test(basename(word)))
    .flatMap((word) => folders.map((folder) => resolve(folder, word.replace(/^[\w-]+=/, ""))))
    .filter(isFile);
  const code = files.filter((path) => languageOf(path) !== undefined || path === resolve(cwd, words[0] ?? ""));
  if (code.length === 0 && !has(RUNNER) && !has(INTERPRETER)) return [];

  const searched = (variablesOf(command).PYTHONPATH ?? "").split(delimiter).filter(Boolean);
  const projects = (code.length > 0 ? code.map((path) => dirname(path)) : folders).map(projectOf);
  return [...files, ...projects, ...searched.map((path) => resolve(cwd, path))].filter(
    (path) => isFile(path) || isFolder(path),
  );
}

/** The repository around a folder, or else the nearest package, or else the folder itself. */
function projectOf(folder: string): string {
  const around: string[] = [];
  for (let path = folder; path !== homedir() && path !== dirname(path); path = dirname(path)) around.push(path);
  const holding = (names: string[]): string | undefined =>
    around.find((path) => names.some((name) => existsSync(join(path, name))));
  return holding([".git"]) ?? holding(MANIFESTS) ?? folder;
}
