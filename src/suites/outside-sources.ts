import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { glob } from "tinyglobby";
import { SetupError } from "../core/errors.js";
import { isFile, isFolder } from "../core/is-file.js";
import { CODE_EXTENSIONS, languageOf } from "../core/languages.js";
import { OWN_FILES } from "./own-files.js";

/** More would hold up every run, so such an agent counts as one that cannot be seen. */
const MAX_FILES = 20_000;

const NOT_OWN = ["node_modules", "site-packages", "venv", "__pycache__", "target"].map((name) => `**/${name}/**`);
const RESULTS = ["**/*.eval.*", ...OWN_FILES];
const TEXT = "{md,txt,prompt,prompty,yaml,yml,toml,json,xml,j2,jinja,jinja2,hbs}";
const PROMPTS = [
  `**/*{prompt,instruction}*.${TEXT}`,
  `**/*{prompt,instruction}*/**/*.${TEXT}`,
  "**/*.{prompt,prompty}",
];
const PACKAGE_LISTS = [
  "**/requirements*.txt",
  "**/{pyproject.toml,package-lock.json,pnpm-lock.yaml,go.sum}",
  "**/*.lock",
];

export interface OutsideFiles {
  code: string[];
  prompts: string[];
  surroundings: string[];
}

/** What counts of an agent's `sources`: each file, and in each folder the code in those files' languages. */
export async function outsideFiles(sources: string[]): Promise<OutsideFiles | undefined> {
  const missing = sources.find((path) => !existsSync(path));
  if (missing !== undefined) {
    throw new SetupError({
      place: "agent, sources",
      message: `There is nothing at ${missing}.`,
      remedy: "Correct the path.",
    });
  }
  const files = sources.filter(isFile).map((path) => resolve(path));
  const folders = [...new Set(sources.filter(isFolder))];
  const named = files.flatMap((path) => languageOf(path) ?? []);
  const extensions = named.length > 0 ? [...new Set(named)] : CODE_EXTENSIONS;

  const find = async (patterns: string[]): Promise<string[]> => {
    const options = { ignore: [...NOT_OWN, ...RESULTS], absolute: true, caseSensitiveMatch: false };
    const found = await Promise.all(folders.map((cwd) => glob(patterns, { ...options, cwd })));
    return [...new Set(found.flat().map((path) => resolve(path)))];
  };
  const code = [...new Set([...files, ...(await find(extensions.map((extension) => `**/*.${extension}`)))])];
  if (code.length === 0 || code.length > MAX_FILES) return undefined;
  const settings = [...folders, ...files.map((path) => dirname(path))].map((folder) => join(folder, ".env"));
  return {
    code,
    prompts: await find(PROMPTS),
    surroundings: [...(await find(PACKAGE_LISTS)), ...settings.filter(isFile)],
  };
}
