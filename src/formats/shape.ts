import type { z } from "zod";
import { type Problem, SetupError } from "../core/errors.js";
import { formatPath, type Path } from "../core/json.js";

/** The value as the schema reads it, or a SetupError that names the first field at fault. */
export function readShape<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  where: Omit<Problem, "message" | "place">,
): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues as [z.core.$ZodIssue];
  throw new SetupError({ ...where, place: formatPath(path as Path), message: `${message}.` });
}
