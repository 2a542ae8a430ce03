import { type PathProblem, suggest } from "../core/errors.js";
import type { ToolDescriptions } from "../core/grade.js";
import { isObject, type Path, preview } from "../core/json.js";
import { isWildcard, parsePath } from "../environments/path-pattern.js";

export function checkWord(word: unknown, valid: readonly string[], what: string, path: Path): PathProblem[] {
  if (valid.includes(word as string)) return [];
  return [{ path, message: `${preview(word)} is not ${what}.`, remedy: suggest(String(word), valid) }];
}

export function checkKeys(options: object, valid: readonly string[], path: Path = []): PathProblem[] {
  return checkOwnKeys(options, valid, "an option here", path);
}

function checkOwnKeys(record: object, valid: readonly string[], what: string, path: Path): PathProblem[] {
  const problems: PathProblem[] = [];
  for (const key of Object.keys(record)) {
    if (!valid.includes(key)) problems.push(...checkWord(key, valid, what, [...path, key]));
  }
  return problems;
}

export function checkTool(name: unknown, tools: ToolDescriptions, path: Path): PathProblem[] {
  if (tools.has(name as string)) return [];
  const message =
    typeof name === "string" ? `There is no tool "${name}".` : `Expected a tool's name, not ${preview(name)}.`;
  const remedy =
    tools.size === 0 ? "Give the suite an environment that has the tool." : suggest(String(name), [...tools.keys()]);
  return [{ path, message, remedy }];
}

export function checkFunction(value: unknown, path: Path): PathProblem[] {
  if (typeof value === "function") return [];
  return [
    {
      path,
      message: `Expected a function, not ${preview(value)}.`,
      remedy: "Pass a function that returns true or false.",
    },
  ];
}

const OPEN_KEYWORDS = ["additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "if", "$ref"];

/** The names of a tool's arguments, if its schema lists them all. */
function argumentNames(tool: string, tools: ToolDescriptions): string[] | undefined {
  const schema = tools.get(tool);
  if (!isObject(schema) || !isObject(schema.properties)) return undefined;
  const open = OPEN_KEYWORDS.some((key) => schema[key]);
  const names = Object.keys(schema.properties);
  return open || (names.length === 0 && schema.additionalProperties !== false) ? undefined : names;
}

export function checkArgumentName(tool: string, name: string, tools: ToolDescriptions, path: Path): PathProblem[] {
  const names = argumentNames(tool, tools);
  return names ? checkWord(name, names, `an argument of ${tool}`, path) : [];
}

export function checkArgumentNames(tool: string, args: unknown, tools: ToolDescriptions, path: Path): PathProblem[] {
  const names = argumentNames(tool, tools);
  return names && isObject(args) ? checkOwnKeys(args, names, `an argument of ${tool}`, path) : [];
}

/** Checks a list of paths into a tool's arguments. */
export function checkArgumentPaths(tool: string, paths: unknown, tools: ToolDescriptions, path: Path): PathProblem[] {
  const remedy = 'List paths into the arguments, such as ["orderId", "items.*.sku"].';
  if (!Array.isArray(paths) || paths.length === 0)
    return [{ path, message: `${preview(paths)} names no argument.`, remedy }];
  return paths.flatMap((text, at) => {
    const first = parsePath(text)?.[0];
    if (first === undefined) return [{ path: [...path, at], message: `${preview(text)} is not a path.`, remedy }];
    return isWildcard(first) ? [] : checkArgumentName(tool, first, tools, [...path, at]);
  });
}
