import type * as z from "zod";
import { type PathProblem, suggest } from "../core/errors.js";
import { type Path, preview } from "../core/json.js";

type Issue = z.core.$ZodIssue;

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

/** What keeps a value from fitting a schema, in the user's terms and each with a remedy. */
export function shapeProblems(schema: z.ZodType, value: unknown): PathProblem[] {
  if (schema.safeParse(value).success) return [];
  // Parsed again only on failure, because asking for details takes zod off its fast path.
  const { error } = schema.safeParse(value, { reportInput: true, error: listValidKeys });
  return (error?.issues ?? []).flatMap((issue) => explain(issue, []));
}

/** The valid keys are known only while parsing, so they travel in the issue's message. */
function listValidKeys(issue: z.core.$ZodRawIssue): string | undefined {
  return issue.code === "unrecognized_keys" ? Object.keys((issue.inst as z.ZodObject).shape).join() : undefined;
}

function explain(issue: Issue, parent: Path): PathProblem[] {
  const path = [...parent, ...(issue.path as Path)];
  const found = issue.input === undefined ? "It is missing." : `${preview(issue.input, 60)} is not valid here.`;

  switch (issue.code) {
    case "unrecognized_keys":
      return issue.keys.map((key) => ({
        path: [...path, key],
        message: `"${key}" is not a known option.`,
        remedy: suggest(key, issue.message.split(",")),
      }));
    case "invalid_value":
      return [{ path, message: found, remedy: suggest(String(issue.input), issue.values.map(String)) }];
    case "invalid_union": {
      const fitting = issue.errors.find((branch) => !branch.some((inner) => isOtherType(inner, issue.input)));
      if (fitting) return fitting.flatMap((inner) => explain(inner, path));
      return [{ path, message: found, remedy: `Give ${issue.errors.flat().map(wanted).join(", or ")}.` }];
    }
    case "custom":
      return [{ path, message: found, remedy: issue.message }];
    default:
      return [{ path, message: found, remedy: `Give ${wanted(issue)}.` }];
  }
}

/** Whether this branch of a union is for another type of value altogether. */
function isOtherType(issue: Issue, input: unknown): boolean {
  if (issue.path.length > 0) return false;
  return issue.code === "invalid_value" ? typeof input !== "string" : ["invalid_type", "custom"].includes(issue.code);
}

function wanted(issue: Issue): string {
  switch (issue.code) {
    case "invalid_type":
      return TYPE_NAMES[issue.expected] ?? issue.expected;
    case "invalid_value":
      return `one of ${issue.values.join(", ")}`;
    case "too_small":
      if (issue.origin !== "number") return "one that is not empty";
      return `a number ${issue.inclusive ? "of at least" : "above"} ${issue.minimum}`;
    case "too_big":
      return `a number ${issue.inclusive ? "of at most" : "below"} ${issue.maximum}`;
    case "custom":
      return "a function";
    default:
      return `a valid value (${issue.message})`;
  }
}
