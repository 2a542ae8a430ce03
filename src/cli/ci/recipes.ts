import { existsSync } from "node:fs";
import { tryGit } from "../../ci/git.js";
import { compileEval } from "../../suites/compile.js";
import { LIBRARY_FILE } from "../workers.js";

export type CiSystem = keyof typeof RECIPES;

/** `targets` maps each file to write to its template. `wildcard` matches all that is below a folder. */
const RECIPES = {
  github: {
    targets: {
      ".github/workflows/trialgate.yml": "gate.yml",
      ".github/workflows/trialgate-baseline.yml": "baseline.yml",
      ".github/workflows/trialgate-nightly.yml": "nightly.yml",
    },
    wildcard: "**",
    steps: ["Add your model's API key as a repository secret, and name it under env in each workflow."],
  },
  gitlab: {
    targets: { ".gitlab/trialgate.yml": "trialgate.yml", ".gitlab-ci.yml": "include.yml" },
    wildcard: "**/*",
    steps: [
      "See that .gitlab-ci.yml has: include: [{ local: .gitlab/trialgate.yml }]",
      "Add your model's API key as a masked CI/CD variable, and create a pipeline schedule.",
      'Under Job token permissions, turn on "Allow Git push requests to the repository".',
    ],
  },
  azure: {
    targets: { "azure-pipelines.trialgate.yml": "trialgate.yml" },
    wildcard: "**",
    steps: [
      "Create a pipeline from the file, with your model's API key as a secret variable.",
      "In Azure Repos, add it to the branch's build validation, and let the build service contribute.",
    ],
  },
};

const ALWAYS_WATCHED = ["src/", "prompts/", "package.json", "package-lock.json"];

export async function recipeFor(
  system: CiSystem,
  evalFiles: string[],
  template: (name: string) => string,
): Promise<{ files: [target: string, text: string][]; nextSteps: string[] }> {
  const { targets, wildcard, steps } = RECIPES[system];
  const watched = new Set([...(await Promise.all(evalFiles.map(sourcesOf))).flat().map(topLevel), ...ALWAYS_WATCHED]);
  const paths = [...watched].map((path) => (path.endsWith("/") ? path + wildcard : path));
  const branch = JSON.stringify(defaultBranch());
  const files = Object.entries(targets).map(([target, name]): [string, string] => [
    target,
    template(`${system}/${name}`)
      .replaceAll("DEFAULT-BRANCH", () => branch)
      .replace(/^( *- )WATCHED-PATHS$/gm, (_, item) => paths.map((path) => item + JSON.stringify(path)).join("\n")),
  ]);
  const folder = tryGit(["rev-parse", "--show-prefix"]);
  const nextSteps = [
    ...(folder.ok && folder.text
      ? [`Move the CI files to the repository's root, and have them run in ${folder.text}`]
      : []),
    ...(existsSync("package-lock.json") ? [] : ["The jobs run npm ci: commit a package-lock.json that has trialgate."]),
    "Run npx trialgate baseline, and commit the baselines with these files.",
    "See that the path filter covers all that the agent depends on.",
    ...steps,
    "The rest is in node_modules/trialgate/docs/ci.md",
  ];
  return { files, nextSteps };
}

function defaultBranch(): string {
  const remote = tryGit(["symbolic-ref", "--short", "refs/remotes/origin/HEAD"]);
  if (remote.ok) return remote.text.replace("origin/", "");
  const has = (branch: string): boolean => tryGit(["show-ref", branch]).ok;
  return has("master") && !has("main") ? "master" : "main";
}

/** The eval file and the project's modules that it imports, as far as it compiles. */
async function sourcesOf(file: string): Promise<string[]> {
  const compiled = await compileEval(file, LIBRARY_FILE).catch(() => undefined);
  const sourceMap = compiled?.code.match(/base64,([\w+/=]+)\s*$/)?.[1];
  const sources: string[] = sourceMap ? JSON.parse(Buffer.from(sourceMap, "base64").toString()).sources : [];
  return [file, ...sources.map(decodeURIComponent).filter((source) => !/^(?:\.\.|node_modules)\//.test(source))];
}

/** A file in the root stands for itself and its neighbours of that name, such as its baseline. */
function topLevel(file: string): string {
  return file.includes("/") ? file.replace(/\/.*/s, "/") : file.replace(/\.eval\.\w+$/, ".*");
}
