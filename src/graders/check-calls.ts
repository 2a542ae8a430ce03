import { type PathProblem, suggest } from "../core/errors.js";
import type { ToolDescriptions } from "../core/grade.js";
import { isObject, type Json, own, type Path, preview } from "../core/json.js";
import { ARGS_MODES, type ExpectedCall, MATCH_MODES } from "../core/task.js";
import { parsePath } from "../environments/path-pattern.js";
import { pathsView, ruleFor } from "./arguments.js";
import type { CallExpectation } from "./call-table.js";
import { checkArgumentName, checkArgumentPaths, checkKeys, checkTool, checkWord } from "./check-names.js";
import { alternativesOf, checkAlternatives } from "./pattern.js";

const CALL_KEYS = ["name", "args", "result", "refused"];

/** Finds what would make expected calls match nothing, or anything. */
export function checkCalls({ calls, match, args }: CallExpectation, tools: ToolDescriptions): PathProblem[] {
  if (!Array.isArray(calls)) {
    const remedy = "List the expected calls, or write `calls: []` for no call at all.";
    return [{ path: ["calls"], message: "There is no list of expected calls to compare with.", remedy }];
  }
  const problems = match === undefined ? [] : checkWord(match, MATCH_MODES, "a way to match calls", ["match"]);
  const checkCall = (call: ExpectedCall, path: Path): void => {
    problems.push(...checkExpectedCall(call, args, tools, path));
  };
  calls.forEach((entry, at) => {
    if (!Array.isArray(entry)) return checkCall(entry, ["calls", at]);
    for (const [nth, call] of entry.entries()) checkCall(call, ["calls", at, nth]);
    if (entry.length > 0) return;
    const remedy = "List calls whose order is free in it, or remove it.";
    problems.push({ path: ["calls", at], message: "An inner list is empty.", remedy });
  });
  if (!isObject(args)) return args === undefined ? problems : [...problems, ...checkArgsMode(args, ["args"])];
  for (const [tool, rule] of Object.entries<unknown>(args)) {
    const path = ["args", tool];
    if (tool !== "*") problems.push(...checkTool(tool, tools, path));
    if (rule === undefined || typeof rule === "function") continue;
    if (!Array.isArray(rule) || tool === "*") problems.push(...checkArgsMode(rule, path));
    else problems.push(...checkComparedPaths(tool, rule, calls.flat(), tools, path));
  }
  return problems;
}

function checkArgsMode(mode: unknown, path: Path): PathProblem[] {
  return checkWord(mode, ARGS_MODES, "a way to compare arguments", path);
}

function checkExpectedCall(
  call: ExpectedCall,
  rules: CallExpectation["args"],
  tools: ToolDescriptions,
  path: Path,
): PathProblem[] {
  if (typeof call !== "object" || call === null) {
    return [{ path, message: `${preview(call)} is not a call.`, remedy: 'Write { name: "tool", args: { … } }.' }];
  }
  const problems = [
    ...checkKeys(call, CALL_KEYS, path),
    ...checkTool(call.name, tools, [...path, "name"]),
    ...checkAlternatives(call.args, [...path, "args"]),
    ...checkAlternatives(call.result, [...path, "result"]),
  ];
  const rule = ruleFor(call.name, rules);
  if (problems.length > 0 || call.args === undefined || typeof rule === "function") return problems;
  const schema = tools.get(call.name);
  return (alternativesOf(call.args) ?? [call.args]).flatMap((args) => {
    const unknown = checkArgumentNames(call.name, args, tools, [...path, "args"]);
    const lacking = rule === "exact" || rule === "subset" ? lackingArgument(args, schema) : undefined;
    if (unknown.length > 0 || lacking === undefined) return unknown;
    const message = `No valid call can match, because ${call.name} requires "${lacking}".`;
    return [{ path: [...path, "args"], message, remedy: 'Add it, or set `args: "superset"` beside `calls`.' }];
  });
}

export function checkArgumentNames(tool: string, args: unknown, tools: ToolDescriptions, path: Path): PathProblem[] {
  return Object.keys(isObject(args) ? args : {}).flatMap((key) => checkArgumentName(tool, key, tools, [...path, key]));
}

function lackingArgument(args: unknown, schema: Json | undefined): Json | undefined {
  if (!isObject(args) || !isObject(schema) || !Array.isArray(schema.required)) return undefined;
  return schema.required.find((key) => {
    const property = isObject(schema.properties) ? own(schema.properties, String(key)) : undefined;
    return own(args, String(key)) === undefined && !(isObject(property) && "default" in property);
  });
}

/** A path that no expected call has would be absent on both sides, and so always equal. */
function checkComparedPaths(
  tool: string,
  paths: string[],
  calls: ExpectedCall[],
  tools: ToolDescriptions,
  path: Path,
): PathProblem[] {
  const problems = checkArgumentPaths(tool, paths, tools, path);
  const references = calls.filter((call) => call?.name === tool).flatMap(({ args }) => alternativesOf(args) ?? [args]);
  if (problems.length > 0 || references.length === 0) return problems;
  return paths.flatMap((text, at) => {
    const view = pathsView([text]);
    const [first = text, ...deeper] = parsePath(text) ?? [];
    const isNull = (args: unknown): boolean => deeper.length === 0 && isObject(args) && own(args, first) === null;
    if (references.some((args) => isNull(args) || Object.keys(view(args) as object).length > 0)) return [];
    const known = [...new Set(references.flatMap((args) => (isObject(args) ? Object.keys(args) : [])))];
    const remedy =
      known.length === 0 || known.includes(first)
        ? "Give it a value there, or remove the path."
        : suggest(first, known);
    return [{ path: [...path, at], message: `No expected call of ${tool} has "${text}".`, remedy }];
  });
}
