// Gathers `expect` from the columns that hold its parts.
import { isObject, own } from "../core/json.js";
import type { CannedTool } from "../core/task.js";
import type { Untyped } from "../core/transcript.js";
import { looseName } from "./table-grid.js";
import { argumentsIn, typed } from "./task-arguments.js";
import { flagOf, jsonIn, listIn, looksLikeJson, plainValue, refuse, textOf, Written } from "./task-cells.js";
import { type Column, isExpectation } from "./task-columns.js";
import { callIn } from "./task-messages.js";
import { objectIn, type RowCells, structureIn } from "./task-row-cells.js";

const DASH = /^[-–—]$/;
const DASH_IS_EMPTY = ["expect.answer", "expect.says", "args"];

export function expectationOf(cells: RowCells, ownTools: Record<string, CannedTool> | undefined): object | undefined {
  const { tools, decimal } = cells.source.options;
  let usual = cells.source.options.expect;
  const schemaOf = (name: string): unknown => own(ownTools, name)?.input ?? tools?.get(name);
  const expect: Untyped = {};
  const add = (key: string, value: unknown): void => {
    if (key in expect) refuse(`\`expect.${key}\` cannot be given here.`, "Give each part of `expect` once.");
    expect[key] = value === null ? null : finished(key, cells.filled(value), schemaOf);
  };
  const call: { names?: unknown; args?: unknown; each?: object; headings: string[] } = { headings: [] };

  let heading: string | undefined;
  try {
    for (const column of cells.columns) {
      const value = isExpectation(column) ? cells.valueIn(column) : undefined;
      const { field, key } = column;
      heading = column.heading;
      if (field === "expect" && cells.raw[column.name] === null)
        refuse("It is empty.", "Indent its parts below it, or remove it.");
      // Under a tool, a dash may also mean that none is called.
      if (value === undefined || (typeof value === "string" && DASH.test(value) && DASH_IS_EMPTY.includes(field)))
        continue;
      if (field === "args") call.headings.push(heading);
      if (field === "tool") call.names = callsIn(cells.filled(value));
      else if (key !== undefined) call.each = { ...call.each, [key]: cells.written(value, heading) };
      else if (field === "args") call.args = argumentsIn(value, decimal);
      else if (field === "expect") for (const [part, given] of Object.entries(objectIn(value))) add(part, given);
      else if (field === "expect.unchanged" && !flagOf(value)) usual = { ...usual, unchanged: undefined };
      else add(field.slice("expect.".length), partIn(column, value, cells));
    }
    if (call.names || call.headings.length > 0) {
      heading = call.headings.join('" or "') || cells.columns.find(({ field }) => field === "tool")?.heading;
      if (call.each && Array.isArray(call.args))
        refuse("A list of arguments has no room for more.", "Keep one column.");
      const args = call.each ? { ...(call.args as object), ...call.each } : call.args;
      add("calls", paired(call.names, args, tools));
    }
    heading = undefined;
    for (const [key, value] of Object.entries(usual ?? {}))
      if (value !== undefined && !(key in expect)) add(key, value);
  } catch (error) {
    cells.note(error, heading);
  }
  return Object.keys(expect).length > 0 ? expect : undefined;
}

/** A part that has a column of its own. */
function partIn({ field }: Column, value: unknown, cells: RowCells): unknown {
  if (field === "expect.answer") return cells.written(value);
  if (field === "expect.state") return structureIn(value);
  if (field === "expect.calls" || field === "expect.actions") return callsIn(value);
  if (field === "expect.says") {
    const phrases = listIn(value, /[|\n]/);
    return Array.isArray(phrases) && phrases.length === 1 ? phrases[0] : phrases;
  }
  if (looksLikeJson(value)) return jsonIn(value);
  return typeof value === "string" ? value.toLowerCase() : value;
}

/** Names of tools, whole calls, or "none". */
function callsIn(given: unknown): unknown {
  const value = textOf(given);
  if (looksLikeJson(value)) return jsonIn(value);
  return typeof value === "string" && /^(?:none|keine?s?)$/i.test(value) ? [] : listIn(value, /[,;|\n]/);
}

/** A spreadsheet changes the letter case of names by itself, so the tools' own spelling counts. */
function paired(given: unknown, args: unknown, tools: ReadonlyMap<string, Untyped> = new Map()): unknown[] {
  if (given === undefined) refuse("There are arguments, but no tool.", "Name the tool in the column `expected_tool`.");
  const names = listOf(given).map((name) =>
    typeof name !== "string" || tools.has(name) ? name : spelt(name, tools.keys()),
  );
  if (args === undefined) return names;
  const each = listOf(args);
  if (each.length !== names.length || names.some((name) => typeof name !== "string")) {
    const remedy = "Give a JSON list with one object for each tool, or use the column `expected_calls`.";
    refuse(`The arguments do not pair up with the tools: ${each.length} for ${names.length}.`, remedy);
  }
  return names.map((name, at) => {
    const [values, properties] = [each[at], tools.get(name)?.properties];
    if (!isObject(values) || !properties || Object.keys(values).every((key) => own(properties, key)))
      return { name, args: values };
    const entries = Object.entries(values).map(([key, value]) => [spelt(key, Object.keys(properties)), value]);
    const respelt = Object.fromEntries(entries);
    return { name, args: Object.keys(respelt).length === entries.length ? respelt : values };
  });
}

function spelt(name: string, known: Iterable<string>): string {
  const [only, other] = [...known].filter((each) => looseName(each) === looseName(name));
  return only !== undefined && other === undefined ? only : name;
}

const listOf = (value: unknown): Untyped[] => (Array.isArray(value) ? value : [value]);

/** One part of `expect`, with its placeholders filled, as a task in code would have it. */
function finished(key: string, value: unknown, schemaOf: (tool: string) => unknown): unknown {
  const spelling = (part: unknown): unknown => textOf(part instanceof Written ? plainValue(part) : part);
  if (key === "answer" || key === "says") return Array.isArray(value) ? value.map(spelling) : spelling(value);
  if (key === "unchanged") return flagOf(value);
  if (key !== "calls" && key !== "actions") return typed(value);
  const typedCall = (call: Untyped): unknown => {
    if (Array.isArray(call)) return call.map(typedCall);
    if (!isObject(call as unknown)) return call;
    const done: Untyped = { name: textOf(call.name) };
    for (const part of Object.keys(call)) {
      // A call that is to be refused may have the wrong types on purpose.
      const schema = part === "args" && !call.refused ? schemaOf(done.name) : undefined;
      if (part !== "name") done[part] = typed(call[part], schema);
    }
    return done;
  };
  return listOf(value).map((call) => typedCall(callIn(call)));
}
