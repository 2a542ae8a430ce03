import { hash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import jsTokens from "js-tokens";
import { isSecretVariable } from "../privacy/secrets.js";
import type { CompiledEval } from "./compile.js";
import { fingerprint } from "./fingerprint.js";

// Runs are pooled into a baseline only if they are of the same agent. Taking two agents for one would spoil the
// baseline, and the opposite mistake only costs trials, so whatever might belong to the agent is counted.

const LOCK_FILES = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"];
const NAMED_FILE =
  /(?<!(?:write|append)File\w*\(\s*)["'`]([\w./@ -]+\.(?:md|txt|prompty?|ya?ml|toml|json|xml|j2|jinja2?|hbs|py))["'`]/g;
const VARIABLE_NAME = /\b[A-Z][A-Z\d_]*\b/g;

/** Options of `suite()` that say what is tested and how often, and nothing about the agent. */
const NOT_THE_AGENT = new Set(["tasks", "gate", "trials", "tiers", "concurrency"]);

/** `code` covers the project's modules. `agent` adds the variables and files that they name, and the packages. */
export function sourceFingerprints(compiled: CompiledEval, taskFile?: string): { code: string; agent: string } {
  const modules = compiled.sources.map((path) => {
    const text = readText(path) ?? "";
    return { path, text: resolve(path) === resolve(compiled.file) ? withoutTasks(text) : text };
  });
  const code = fingerprint(modules.map(({ text }) => digest(text)).sort());

  const scripts = modules.filter(({ path }) => /\.[cm]?[jt]sx?$/.test(path));
  const variables = new Set(scripts.flatMap(({ text }) => text.match(VARIABLE_NAME) ?? []));
  const settings = [...variables].filter((name) => process.env[name] !== undefined && !isSecretVariable(name));
  const files = scripts
    .flatMap(({ path, text }) =>
      [...text.matchAll(NAMED_FILE)].flatMap(([, name = ""]) => [resolve(dirname(path), name), resolve(name)]),
    )
    .filter((path) => path !== resolve(taskFile ?? ""));
  const contents = [...new Set([...files, ...LOCK_FILES])].flatMap((path) => readText(path) ?? []).map(digest);

  return {
    code,
    agent: fingerprint([code, settings.sort().map((name) => [name, process.env[name]]), contents.sort()]),
  };
}

/** The eval file's code, less `const tasks = […]` and those options of `suite()` that are not the agent's. */
function withoutTasks(source: string): string {
  const tokens = Array.from(jsTokens(source))
    .filter(({ type }) => !/Comment|WhiteSpace|LineTerminator/.test(type))
    .map(({ value }) => value);
  const kept: string[] = [];
  const openers: string[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] as string;
    const isOption = openers.at(-2) === "suite" && NOT_THE_AGENT.has(token) && tokens[at + 1] === ":";
    const isTaskList = token === "[" && /\bconst tasks (?::[^=]*)?=$/.test(kept.slice(-8).join(" "));
    if (isOption || isTaskList) at = endOfValue(tokens, at, isTaskList);
    else if (token !== ",") kept.push(token);

    if (isOption || isTaskList) continue;
    if (OPENING.has(token)) openers.push(token === "(" ? (tokens[at - 1] ?? token) : token);
    else if (CLOSING.has(token)) openers.pop();
  }
  return kept.join(" ");
}

const OPENING = new Set(["(", "[", "{"]);
const CLOSING = new Set([")", "]", "}"]);

/** The position of the last token of the list, or of the option, that begins at `start`. */
function endOfValue(tokens: string[], start: number, isList: boolean): number {
  let depth = 0;
  for (let at = start; at < tokens.length; at++) {
    const token = tokens[at] as string;
    if (depth === 0 && (token === "," || CLOSING.has(token))) return at - 1;
    depth += Number(OPENING.has(token)) - Number(CLOSING.has(token));
    if (isList && depth === 0) return at;
  }
  return tokens.length;
}

function readText(path: string): string | undefined {
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  return isFile ? readFileSync(path, "utf8").replaceAll("\r\n", "\n") : undefined;
}

function digest(text: string): string {
  return hash("sha256", text, "hex");
}
