import type { PathProblem } from "../../core/errors.js";
import type { ToolDescriptions } from "../../core/grade.js";
import { isObject, type Json, own, type Path } from "../../core/json.js";
import { parsePath } from "../../environments/path-pattern.js";
import { checkArgumentName, checkArgumentPaths } from "../check-names.js";

const SCALARS: readonly unknown[] = ["string", "number", "integer", "boolean"];

/** Follows each path as far as the tool's schema goes, since a rule about a path that leads nowhere is always kept. */
export function checkPaths(tool: string, paths: unknown, tools: ToolDescriptions, path: Path): PathProblem[] {
  const problems = checkArgumentPaths(tool, paths, tools, path);
  if (problems.length > 0) return problems;
  return (paths as string[]).flatMap((text, at) => follow(parsePath(text) ?? [], tools.get(tool), tool, [...path, at]));
}

function follow([key, ...rest]: string[], schema: Json | undefined, owner: string, path: Path): PathProblem[] {
  if (key === undefined || key === "**" || !isObject(schema)) return [];
  if (SCALARS.includes(schema.type)) {
    return [{ path, message: `${owner} has nothing inside it.`, remedy: `End the path before "${key}".` }];
  }
  if (schema.type === "array") {
    if (/^(\d+|\*)$/.test(key)) return follow(rest, schema.items, `${owner}.${key}`, path);
    return [{ path, message: `${owner} is a list.`, remedy: `Write "*.${key}" to reach into each item.` }];
  }
  if (key === "*") return [];
  const field = isObject(schema.properties) ? own(schema.properties, key) : undefined;
  if (field === undefined) return checkArgumentName(owner, key, new Map([[owner, schema]]), path);
  return follow(rest, field, `${owner}.${key}`, path);
}
