import { isObject, own } from "../core/json.js";
import type { Untyped } from "../core/transcript.js";
import { typed } from "./task-arguments.js";
import { flagOf, plainValue, refuse, textOf, Written } from "./task-cells.js";
import { callIn } from "./task-messages.js";

/** The JSON Schema of a tool's arguments. */
export type SchemaOf = (tool: string) => unknown;

/** One part of `expect`, with its placeholders filled, as a task in code would have it. */
export function expectedPart(key: string, value: Untyped, schemaOf: SchemaOf): unknown {
  if (key === "answer") return value instanceof Written ? String(plainValue(value)) : textOf(value);
  if (key === "says") return Array.isArray(value) && value.length === 1 ? textOf(value[0]) : textOf(value);
  if (key === "unchanged") return flagOf(value) || undefined;
  if (key !== "calls" && key !== "actions") return typed(value);
  const typedCall = (call: Untyped): unknown => {
    if (Array.isArray(call)) return call.map(typedCall);
    if (!isObject(call as unknown)) return call;
    const { name, args, ...rest } = call;
    // A call that is to be refused may have the wrong types on purpose.
    const schema = call.refused ? undefined : schemaOf(String(name));
    const others = Object.keys(rest).length > 0 ? (typed(rest) as object) : undefined;
    return { name: textOf(name), ...(args != null && { args: typed(args, schema) }), ...others };
  };
  return (Array.isArray(value) ? value : [value]).map((call) => typedCall(callIn(call)));
}

/** The calls that a column of tools and the columns of arguments describe together. */
export function callsOf(names: Untyped, args: unknown, schemaOf: SchemaOf): unknown[] {
  if (names === undefined) refuse("There are arguments, but no tool.", "Name the tool in the column `expected_tool`.");
  const tools: Untyped[] = [names].flat();
  if (args === undefined) return tools.length === 1 && /^(?:none|keine?s?)$/i.test(tools[0]) ? [] : tools;
  const each = [args].flat();
  if (each.length !== tools.length || tools.some((name) => typeof name !== "string")) {
    const remedy = "Give a JSON list with one object for each tool, or use the column `expected_calls`.";
    refuse(`The arguments do not pair up with the tools: ${each.length} for ${tools.length}.`, remedy);
  }
  return tools.map((name, at) => ({ name, args: inSpellingOf(schemaOf(name), each[at]) }));
}

/** A heading such as `ARGS.ORDERID` has lost its letter case. */
function inSpellingOf(schema: Untyped, args: unknown): unknown {
  const properties = schema?.properties;
  if (!isObject(args) || !properties || Object.keys(args).every((key) => own(properties, key))) return args;
  const spelt = (key: string): string =>
    own(properties, key)
      ? key
      : (Object.keys(properties).find((name) => name.toLowerCase() === key.toLowerCase()) ?? key);
  return Object.fromEntries(Object.entries(args).map(([key, value]) => [spelt(key), value]));
}
