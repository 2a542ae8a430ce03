import type { ExpectedCall, Json, Message, Task } from "trialgate";

interface Schema {
  type?: string;
  properties?: Record<string, Schema>;
  items?: Schema;
}

export interface Question {
  id: string;
  /** The messages of each turn. */
  question: Message[][];
  function: { name: string; description: string; parameters: Schema }[];
}

/** For each field, the values that are right. `""` among them means that it may be left out. */
type Allowed = Record<string, Json[]>;

export interface Answer {
  id: string;
  /** One entry a call, under the tool's name. */
  ground_truth: Record<string, Allowed>[];
}

const JSON_TYPES: Record<string, string> = { dict: "object", float: "number", tuple: "array" };

export function taskOf({ id, question, function: functions }: Question, { ground_truth }: Answer): Task {
  const tools = functions.map(({ name, description, parameters }) => [
    toolName(name),
    { description, input: jsonSchema(parameters) },
  ]);
  const calls = ground_truth
    .flatMap((call) => Object.entries(call))
    .map(([name, allowed]): ExpectedCall => ({ name: toolName(name), args: fieldsPattern(allowed) }));
  return {
    id,
    step: true,
    messages: question.flat(),
    tools: Object.fromEntries(tools),
    expect: { calls, match: "unordered" },
  };
}

/** Model APIs refuse a dot in a tool's name. */
function toolName(name: string): string {
  return name.replaceAll(".", "_");
}

function jsonSchema({ type, properties, items, ...rest }: Schema): Schema {
  return {
    ...(type && type !== "any" && { type: JSON_TYPES[type] ?? type }),
    ...rest,
    ...(properties && { properties: mapValues(properties, jsonSchema) }),
    ...(items && { items: jsonSchema(items) }),
  };
}

function fieldsPattern(allowed: Allowed): Record<string, unknown> {
  return mapValues(allowed, (values) => {
    const given = values.filter((value) => value !== "").map(valuePattern);
    const pattern = given.length > 1 ? { $oneOf: given } : given[0];
    return pattern !== undefined && values.includes("") ? { $optional: pattern } : pattern;
  });
}

/** An object lists alternatives for its own fields, also inside a list. */
function valuePattern(value: Json): unknown {
  if (Array.isArray(value)) return value.map(valuePattern);
  return typeof value === "object" && value !== null ? fieldsPattern(value as Allowed) : value;
}

function mapValues<From, To>(record: Record<string, From>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}
