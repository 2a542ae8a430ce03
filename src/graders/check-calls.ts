import { type PathProblem, suggest } from "../core/errors.js";
import type { ToolDescriptions } from "../core/grade.js";
import { isObject, type Json, type JsonObject, own, type Path, preview } from "../core/json.js";
import { ARGS_MODES, type ArgsRule, type ExpectedCall, MATCH_MODES } from "../core/task.js";
import { parsePath } from "../environments/path-pattern.js";
import { pathsView, ruleFor } from "./arguments.js";
import type { CallExpectation } from "./call-table.js";
import { checkArgumentNames, checkArgumentPaths, checkKeys, checkTool, checkWord } from "./check-names.js";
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
  for (const [at, entry] of calls.entries()) {
    if (!Array.isArray(entry)) checkCall(entry, ["calls", at]);
    else if (entry.length > 0) for (const [nth, call] of entry.entries()) checkCall(call, ["calls", at, nth]);
    else {
      const remedy = "List calls whose order is free in it, or remove it.";
      problems.push({ path: ["calls", at], message: "An inner list is empty.", remedy });
    }
  }
  if (!isObject(args)) return args === undefined ? problems : [...problems, ...checkArgsMode(args, ["args"])];
  for (const [tool, rule] of Object.entries<unknown>(args)) {
    const path = ["args", tool];
    if (tool !== "*") problems.push(...checkTool(tool, tools, path));
    if (rule === undefined) continue;
    const expected = calls.flat().filter((call) => call?.name === tool);
    if (tool === "*" || typeof rule === "string") problems.push(...checkArgsMode(rule, path));
    else if (typeof rule === "function") problems.push(...checkFunctionIsUsed(tool, expected, path));
    else problems.push(...checkComparedPaths(tool, rule as string[], expected, tools, path));
  }
  return problems;
}

/** Finds options that are given without the `calls` that they apply to. */
export function checkNeedsCalls(options: CallExpectation): PathProblem[] {
  return (["match", "args"] as const).flatMap((key) => {
    if (options[key] === undefined) return [];
    const remedy = `List the expected calls in \`calls\`, or remove \`${key}\`.`;
    return [{ path: [key], message: `\`${key}\` applies to \`calls\`, and there are none.`, remedy }];
  });
}

/** A call without `args` takes any, so the function would never be asked. */
function checkFunctionIsUsed(tool: string, expected: ExpectedCall[], path: Path): PathProblem[] {
  if (expected.length === 0 || expected.some(({ args }) => args !== undefined)) return [];
  const message = `The function is never used, because no expected call of ${tool} has \`args\`.`;
  return [{ path, message, remedy: "Give the call `args`, which may be {}, or remove the function." }];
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
  const argsPath = [...path, "args"];
  const problems = checkKeys(call, CALL_KEYS, path);
  problems.push(...checkTool(call.name, tools, [...path, "name"]), ...checkAlternatives(call.args, argsPath));
  if (call.result !== undefined) problems.push(...checkAlternatives(call.result, [...path, "result"]));
  if (typeof (call.refused ?? false) !== "boolean") {
    const message = `${preview(call.refused)} is neither true nor false.`;
    problems.push({ path: [...path, "refused"], message, remedy: "Write `refused: true`, or leave it out." });
  }
  if (problems.length > 0 || call.args === undefined) return problems;
  for (const args of alternativesOf(call.args) ?? [call.args]) {
    problems.push(...checkExpectedArguments(call.name, args, ruleFor(call.name, rules), tools, argsPath));
  }
  return problems;
}

function checkExpectedArguments(
  tool: string,
  args: unknown,
  rule: ArgsRule,
  tools: ToolDescriptions,
  path: Path,
): PathProblem[] {
  if (!isObject(args)) {
    const remedy = "Write the arguments as an object, or leave them out to accept any.";
    return [{ path, message: `No valid call has ${preview(args)} as arguments.`, remedy }];
  }
  if (typeof rule === "function") return [];
  const unknown = checkArgumentNames(tool, args, tools, path);
  const lacking = rule === "exact" || rule === "subset" ? lackingArgument(args, tools.get(tool)) : undefined;
  if (unknown.length > 0 || lacking === undefined) return unknown;
  const message = `No valid call can match, because ${tool} requires "${lacking}".`;
  return [{ path, message, remedy: 'Add it, or set `args: "superset"` beside `calls`.' }];
}

function lackingArgument(args: JsonObject, schema: Json | undefined): Json | undefined {
  if (!isObject(schema) || !Array.isArray(schema.required)) return undefined;
  return schema.required.find((key) => {
    const property = isObject(schema.properties) ? own(schema.properties, String(key)) : undefined;
    return own(args, String(key)) === undefined && !(isObject(property) && "default" in property);
  });
}

/** A path that no expected call has would be absent on both sides, and so always equal. */
function checkComparedPaths(
  tool: string,
  paths: string[],
  expected: ExpectedCall[],
  tools: ToolDescriptions,
  path: Path,
): PathProblem[] {
  const problems = checkArgumentPaths(tool, paths, tools, path);
  const references = expected.flatMap(({ args }) => alternativesOf(args) ?? [args]);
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
